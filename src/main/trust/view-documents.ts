import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import type { Component } from '#shared/components.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { signature } from '../manifest/digest.ts'
import { joinDocument, splitDocument } from '../manifest/header.ts'
import { hookEventsOf } from '../manifest/hooks.ts'
import { generatedFolders, isDocumentKind, knownHeaderKeys } from '../manifest/load-table.ts'
import { namedCommandOf } from '../manifest/named-commands.ts'
import type { Part } from '../manifest/part.ts'
import { type RelativePath, relativePath } from '../manifest/relative-path.ts'
import type { TreeFile } from '../manifest/tree.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'
import { commonHooks, hooksInView } from './view-hooks.ts'
import type { Loadable } from './view-loadable.ts'
import { withOptions } from './view-options.ts'

interface PlacedDocument {
  component: Component
  path: RelativePath
  /** Its text, where that is in no file of its own. */
  content?: string
}

export function changedSinceTrusted({ plugin }: Permit, path: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('{path} of `{name}` changed after it was trusted.', { path, name: plugin.name }),
    'Review it again.',
  )
}

/**
 * Where each allowed document is written. Components that share a file through a link have separate switches, and
 * so do the hooks in its header, so each gets a file of its own in place of the link.
 */
export function placeDocuments({ files, allowed }: Permit, loadable: readonly Loadable[]): PlacedDocument[] {
  const documentsOf = (parts: readonly Part[]): Component[] =>
    parts
      .filter((part) => !namedCommandOf(part))
      .map(({ component }) => component)
      .filter(({ kind }) => isDocumentKind(kind))
  const byFile = groupBy(documentsOf(files.parts), ({ file }) => file)
  const found = groupBy(loadable, ({ kind, real }) => `${kind} ${real}`)
  return documentsOf(allowed).flatMap((component) => {
    const { kind, file } = component
    const isShared = (byFile.get(file)?.length ?? 0) > 1
    const paths = (found.get(`${kind} ${file}`) ?? []).map(({ entry, real }) => (isShared ? entry : real))
    return [...new Set(paths)].map((path) => ({ component, path }))
  })
}

/** Only Claude Code reads commands from an object, so each becomes a file that every agent loads under that name. */
export function placeNamedCommands({ allowed }: Permit): PlacedDocument[] {
  return allowed.flatMap((part) => {
    const named = namedCommandOf(part)
    if (!named) return []
    const path = relativePath(`${generatedFolders.commands}/${named.path}`)
    return { component: part.component, path, content: named.content }
  })
}

/** Gives the text of one of the plugin's files, unless it differs from what was approved. */
export function approvedReader(permit: Permit): (path: string) => Promise<string> {
  const { tree, contentDigest } = permit.files
  const sources = new Map<string, TreeFile>(tree.files.map((file) => [file.path, file]))
  return async (path) => {
    const file = sources.get(path)
    const bytes = await readFile(join(tree.root, path))
    if (!file || signature(file, bytes) !== contentDigest?.contents[path])
      throw changedSinceTrusted(permit, path)
    return new TextDecoder().decode(bytes)
  }
}

/** Each document gets a header written from what was reviewed, so that no other parser can find more in it. */
export async function writeDocuments(
  homes: Homes,
  permit: Permit,
  placed: readonly PlacedDocument[],
): Promise<Map<RelativePath, string>> {
  const inHeaders = groupBy(permit.allowed, ({ component }) => component.within ?? [])
  const atPath = groupBy(placed, ({ path }) => path)
  const documents = new Map<RelativePath, string>()
  const readApproved = approvedReader(permit)
  for (const { component, path, content } of placed) {
    const text = content ?? (await readApproved(component.file))
    // Where two kinds load the very same path, a hook is written only if it is on for both.
    const shared = (atPath.get(path) ?? []).map((sharer) => inHeaders.get(sharer.component.id) ?? [])
    const hooks = hooksInView(homes, permit, shared.reduce(commonHooks))
    const fields = Object.entries(component.header ?? {}).filter(
      ([key]) => !permit.scriptsOff || knownHeaderKeys.has(key),
    )
    const header = { ...Object.fromEntries(fields), ...(hooks.length > 0 && { hooks: hookEventsOf(hooks) }) }
    documents.set(path, joinDocument(header, withOptions(splitDocument(text).body, permit.options)))
  }
  return documents
}
