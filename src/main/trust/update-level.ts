import { posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Component } from '#shared/components.ts'
import type { FileChange, UpdateLevel } from '#shared/plugins.ts'
import { isDocumentKind } from '../manifest/load-table.ts'
import type { Part } from '../manifest/part.ts'
import type { PluginFiles } from '../plugins/plugin.ts'

const textFile = /\.(md|markdown|txt|rst)$|^(LICEN[CS]E|NOTICE|README|CHANGELOG|AUTHORS)$/i
/** The keys of a manifest or a header that only describe. */
const describingKeys = new Set('version description author homepage repository license keywords'.split(' '))

/** A component that differs. A new one has no `was`, and a removed one no `is`. */
export type PartChange = { is: Part; was?: Part } | { is?: undefined; was: Part }

/** How far an update reaches. Whatever is not known to be text counts as code. */
export function levelOf(
  changes: readonly PartChange[],
  files: readonly FileChange[],
  current: PluginFiles | undefined,
  staged: PluginFiles,
): UpdateLevel {
  if (changes.some(widens)) return 'rights'
  const isTextOnly =
    changes.every(({ was, is }) => [was, is].every((part) => !part || isDocumentKind(part.component.kind))) &&
    files.every((file) => isText(file, current, staged))
  return isTextOnly ? 'text' : 'code'
}

function widens({ was, is }: PartChange): boolean {
  if (!is || is.component.kind === 'scripts') return false
  if (!was) return true
  // An entry of a config file is its command, with its variables and its event.
  if (!isDocumentKind(is.component.kind)) return is.definition !== undefined
  return !isDeepStrictEqual(powersOf(was.component), powersOf(is.component))
}

function powersOf({ kind, runs, preApproves, header }: Component): unknown {
  return [kind, runs, preApproves, withoutDescriptions(header)]
}

function isText(
  { path, change }: FileChange,
  current: PluginFiles | undefined,
  staged: PluginFiles,
): boolean {
  if (change === 'mode' || staged.contentDigest?.contents[path]?.startsWith('link:')) return false
  if (path === staged.manifest?.file)
    return isDeepStrictEqual(withoutDescriptions(current?.manifest), withoutDescriptions(staged.manifest))
  const name = posix.basename(path)
  // `sh notes.txt` runs a text file.
  return textFile.test(name) && !staged.parts.some(({ component }) => component.runs?.includes(name))
}

function withoutDescriptions(fields: object = {}): object {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !describingKeys.has(key)))
}
