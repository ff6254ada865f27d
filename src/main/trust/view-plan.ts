import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import type { Component, Kind } from '#shared/components.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { connectEntry } from '../config/launcher.ts'
import { serverId } from '../config/names.ts'
import { codexSettingsPath, readCodexSettings } from '../manifest/codex-settings.ts'
import { type Command, listCommands } from '../manifest/commands.ts'
import { configFormats } from '../manifest/config-entries.ts'
import { signature } from '../manifest/digest.ts'
import { findLoadedFiles, type LoadedFile } from '../manifest/find-files.ts'
import { joinDocument, splitDocument } from '../manifest/header.ts'
import { hookEventsOf, hooksFileOf } from '../manifest/hooks.ts'
import {
  claudeManifest,
  type ConfigKind,
  configKinds,
  controlPaths,
  type FolderKind,
  folderKinds,
  generatedFolders,
  grokManifest,
  isDocumentKind,
  knownHeaderKeys,
  loadTable,
  placesInView,
} from '../manifest/load-table.ts'
import { slug } from '../manifest/manifest.ts'
import { namedCommandOf } from '../manifest/named-commands.ts'
import type { Part } from '../manifest/part.ts'
import { isAtOrUnder, type RelativePath, relativePath } from '../manifest/relative-path.ts'
import type { TreeFile } from '../manifest/tree.ts'
import type { Table } from '../storage/documents.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'
import { withReferenceFiles } from './reference-files.ts'
import { commonHooks, entryInView, hooksInView } from './view-hooks.ts'
import { withOptions } from './view-options.ts'

export interface ViewPlan {
  copied: TreeFile[]
  generated: Map<RelativePath, string>
  /** As `KIND PATH`, the documents that are written elsewhere than in their own file, as in place of a link. */
  relocated: Set<string>
}

/** For the copy of an agent that loads no commands: the skills that stand for them. */
export type CommandsAsSkills = (commands: readonly Command[]) => { path: RelativePath; text: string }[]

type Loadable = LoadedFile & { kind: FolderKind; allowed: boolean }

export const stampFile = relativePath('.gatehouse-view.json')
const viewFormat = 4

/** A permit never changes, and each reload asks for the id of every one several times. */
const planIds = new WeakMap<Permit, string>()

/** Changes whenever the view would. */
export function planId(permit: Permit): string {
  const { files, allowed, plugin, scriptsOff, rights, options } = permit
  const id =
    planIds.get(permit) ??
    fingerprint([
      viewFormat,
      files.contentDigest?.digest,
      plugin.name,
      scriptsOff,
      allowed.map(({ component }) => component.id),
      ...(rights ? ['sandboxed'] : []),
      ...Object.entries(options),
    ])
  planIds.set(permit, id)
  return id
}

export function changedSinceTrusted({ plugin }: Permit, path: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('{path} of `{name}` changed after it was trusted.', { path, name: plugin.name }),
    'Review it again.',
  )
}

/** Every file in `root`, the plugin's own or a view of it, that an agent could load, and whether it may. */
export async function findLoadable(root: string, { files, allowed }: Permit): Promise<Loadable[]> {
  const approved = new Set(
    allowed.filter((part) => !namedCommandOf(part)).map(({ component: { kind, file } }) => `${kind} ${file}`),
  )
  const lists = folderKinds.map(async (kind) => {
    const paths = placesInView(kind, files.folders[kind])
    return (await findLoadedFiles(root, kind, paths, { everywhere: true })).map((file) => ({
      ...file,
      kind,
      allowed: approved.has(`${kind} ${isDocumentKind(kind) ? file.real : file.path}`),
    }))
  })
  return (await Promise.all(lists)).flat()
}

/** Where an agent looks for more beside these documents. In a view, each such file is written by us or absent. */
export function companionsOf(documents: readonly { kind: Kind; path: string }[]): RelativePath[] {
  return documents.filter(({ kind }) => kind === 'skills').map(({ path }) => codexSettingsPath(path))
}

/** Decides what a view holds: the allowed components, the files they may need, and nothing else that loads. */
export async function planView(homes: Homes, permit: Permit, asSkills?: CommandsAsSkills): Promise<ViewPlan> {
  const loadable = await findLoadable(permit.files.tree.root, permit)
  const files = await filesOfView(permit, loadable)
  const inView = new Set<string>(files.map(({ path }) => path))
  const placed = [
    ...placeDocuments(permit, loadable).filter(({ path }) => inView.has(path)),
    ...placeNamedCommands(permit),
  ]
  const documents = new Map([
    ...(await writeDocuments(homes, permit, placed)),
    ...(await writeCodexSettings(permit, loadable, inView)),
  ])
  const skills = asSkills?.(await listCommands(permit.files, permit.allowed, approvedReader(permit))) ?? []
  const configs = Object.entries({
    ...manifestsOf(permit, loadable, [...inView, ...documents.keys()]),
    ...configFiles(homes, permit),
    [stampFile]: { version: viewFormat, id: planId(permit) },
  })
  return {
    copied: files.filter(({ path }) => !documents.has(path)),
    generated: new Map([
      ...documents,
      ...skills.map(({ path, text }) => [path, text] as const),
      ...configs.map(([path, value]) => [relativePath(path), asJson(value)] as const),
    ]),
    relocated: new Set([
      ...placed
        .filter(({ component, path }) => path !== component.file)
        .map(({ component, path }) => `${component.kind} ${path}`),
      // Every kind whose folder holds such a skill would find it.
      ...skills.flatMap(({ path }) => folderKinds.map((kind) => `${kind} ${path}`)),
    ]),
  }
}

/**
 * With scripts on, a plugin's code may need any of its files, so only what would load is left out. With scripts
 * off, a file must be needed by something allowed, which keeps out whatever agents learn to load later.
 */
async function filesOfView(permit: Permit, loadable: readonly Loadable[]): Promise<TreeFile[]> {
  const { files, allowed, scriptsOff } = permit
  const isAllowed = new Set(allowed)
  const allowedDocuments = new Set(
    loadable.filter((file) => file.allowed && isDocumentKind(file.kind)).map(({ real }) => real as string),
  )
  const blocked = new Set<string>([
    ...loadable.filter((file) => !file.allowed).map(({ entry }) => entry),
    ...files.parts
      .filter((part) => {
        const { kind, file } = part.component
        return (
          !isAllowed.has(part) &&
          (kind === 'scripts' || (isDocumentKind(kind) && !allowedDocuments.has(file)))
        )
      })
      .map(({ component }) => component.file),
  ])
  // Compared without case, as macOS and Windows would open them.
  const reserved = [...controlPaths, ...Object.values(generatedFolders), stampFile, ...files.configFiles].map(
    (path) => path.toLowerCase(),
  )
  const candidates = files.tree.files.filter(
    ({ path }) => !blocked.has(path) && !reserved.some((place) => isAtOrUnder(path.toLowerCase(), place)),
  )
  if (!scriptsOff) return candidates
  const sources = allowed.flatMap((part) => {
    const named = namedCommandOf(part)
    return named && named.content === undefined ? part.component.file : []
  })
  const wanted = [...loadable.filter((file) => file.allowed).map(({ path }) => path), ...sources]
  // The file of a named command may have to stay out, and still name others that it needs.
  const readable = new Set([...candidates, ...files.tree.files.filter(({ path }) => sources.includes(path))])
  const needed = await withReferenceFiles({ ...files.tree, files: [...readable] }, wanted)
  return candidates.filter(({ path }) => needed.has(path))
}

interface PlacedDocument {
  component: Component
  path: RelativePath
  /** Its text, where that is in no file of its own. */
  content?: string
}

/**
 * Where each allowed document is written. Components that share a file through a link have separate switches, and
 * so do the hooks in its header, so each gets a file of its own in place of the link.
 */
function placeDocuments({ files, allowed }: Permit, loadable: readonly Loadable[]): PlacedDocument[] {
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
function placeNamedCommands({ allowed }: Permit): PlacedDocument[] {
  return allowed.flatMap((part) => {
    const named = namedCommandOf(part)
    if (!named) return []
    const path = relativePath(`${generatedFolders.commands}/${named.path}`)
    return { component: part.component, path, content: named.content }
  })
}

/** Gives the text of one of the plugin's files, unless it differs from what was approved. */
function approvedReader(permit: Permit): (path: string) => Promise<string> {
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
async function writeDocuments(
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

async function writeCodexSettings(
  { files }: Permit,
  loadable: readonly Loadable[],
  inView: ReadonlySet<string>,
): Promise<Map<RelativePath, string>> {
  const written = new Map<RelativePath, string>()
  for (const { kind, path, allowed } of loadable) {
    const settings = kind === 'skills' && allowed ? await readCodexSettings(files.tree.root, path) : undefined
    if (settings && inView.has(settings.file)) written.set(settings.file, asJson(settings.kept))
  }
  return written
}

/** `paths` are those of the view's files. Claude Code reports a declared place that is not among them as an error. */
function manifestsOf(
  { plugin, files }: Permit,
  loadable: readonly Loadable[],
  paths: readonly string[],
): Table {
  const asDeclared = (places: readonly string[]): string[] => [...new Set(places)].map((path) => `./${path}`)
  const moved = folderKinds.flatMap((kind) => {
    const places = [
      ...files.folders[kind],
      ...(kind === 'commands' ? [generatedFolders.commands] : []),
    ].filter(
      // A place may also be reached through a link.
      (place) => paths.some((path) => isAtOrUnder(path, place) || isAtOrUnder(place, path)),
    )
    return places.every((place) => place === loadTable[kind].path)
      ? []
      : [[kind, asDeclared(places)] as const]
  })
  const manifest: Table = {
    name: slug(plugin.name),
    version: plugin.version,
    description: plugin.description,
    ...Object.fromEntries(moved),
  }
  if (!manifest.agents) return { [claudeManifest]: manifest }
  // Claude Code takes only `.md` files for `agents`, and refuses the plugin for all else. Grok takes only folders.
  const agents = loadable
    .filter(({ kind, allowed }) => kind === 'agents' && allowed)
    .map(({ entry }) => entry)
  return {
    [grokManifest]: manifest,
    [claudeManifest]: { ...manifest, agents: asDeclared(agents.filter((path) => path.endsWith('.md'))) },
  }
}

function configFiles(homes: Homes, permit: Permit): Table {
  const configs = configKinds.map((kind) => [loadTable[kind].path, configOf(homes, kind, permit)])
  return Object.fromEntries(configs.filter(([, config]) => config))
}

/** Nothing where no component of the kind is allowed. */
function configOf(homes: Homes, kind: ConfigKind, permit: Permit): unknown {
  const { plugin, allowed } = permit
  const parts = allowed.filter(({ component }) => component.kind === kind && !component.within)
  if (parts.length === 0) return undefined
  if (kind === 'hooks') return hooksFileOf(hooksInView(homes, permit, parts))
  return configFormats[kind].write(
    parts.map((part) => [
      part.component.name,
      // The supervisor owns the processes of MCP servers, so an agent is given only the way to the gateway.
      kind === 'mcpServers'
        ? connectEntry(homes, '--server', serverId(part.component.name), '--plugin', plugin.key)
        : entryInView(homes, permit, part),
    ]),
  )
}

function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}
