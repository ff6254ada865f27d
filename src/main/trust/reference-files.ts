import { join, posix } from 'node:path'
import { unescape } from 'node:querystring'
import { groupBy } from '#shared/collections.ts'
import { attempt } from '#shared/errors.ts'
import { referenceFolders } from '../manifest/load-table.ts'
import type { Tree, TreeFile } from '../manifest/tree.ts'
import { readText } from '../storage/files.ts'

/** An agent that comes across one of these may load what is in it. */
const agentFolder = /(?:^|\/)\.(?:claude|grok|codex|cursor|agents)(?:-plugin)?\//i
const pathSeparators = [
  // Words, with any character in their names.
  /[\s`"'()<>[\]*,;|@#]/,
  // Phrases, for names with spaces.
  /[\n`"()<>[\]]/,
]
const prose = /\.(?:mdx?|txt)$/i

/**
 * What documents need in order to be of use: themselves, the files in their folders, those that they name, and
 * the links on the way to any of these.
 */
export async function withReferenceFiles(
  { root, files }: Tree,
  documents: readonly string[],
): Promise<Set<string>> {
  const byPath = new Map<string, TreeFile>(files.map((file) => [file.path, file]))
  const byFolder = groupBy<string>(byPath.keys(), foldersAbove)
  const needed = new Set<string>()
  const links = new Map<string, string>()
  const visited = new Set<string>()
  const unread: string[] = []

  /** Gives where `path` really is, and keeps the links on the way. */
  function follow(path: string): string {
    let at = ''
    for (const segment of path.split('/')) {
      const next = posix.join(at, segment)
      const target = byPath.get(next)?.target
      if (target !== undefined && !links.has(next)) {
        // Set twice, so that a circle of links ends.
        links.set(next, next)
        links.set(next, follow(posix.join(at, target)))
      }
      at = links.get(next) ?? next
      if (!byPath.has(at) && !byFolder.has(at) && at !== '.') return path
    }
    return at
  }

  function add(path: string): void {
    const real = follow(path)
    if (visited.has(real)) return
    visited.add(real)
    if (byPath.has(real)) needed.add(real)
    if (byPath.has(real) && prose.test(real)) unread.push(real)
    for (const inside of byFolder.get(real) ?? [])
      if (!agentFolder.test(inside.slice(real.length))) add(inside)
  }

  for (const document of documents) {
    add(document)
    const folder = posix.dirname(document)
    // A skill at the root shares its folder with all the rest of the plugin, so it gets only these unnamed.
    for (const each of folder === '.' ? referenceFolders : [folder]) add(each)
  }
  // Reading one file may add more to this list.
  for (const file of unread) {
    const text = await attempt(() => readText(join(root, file)))
    for (const name of pathsIn((text.ok && text.value) || '')) {
      for (const path of [posix.join(posix.dirname(file), name), posix.normalize(name)]) {
        if (!agentFolder.test(path) && (name.includes('/') || byPath.has(path))) add(path.replace(/\/$/, ''))
      }
    }
  }
  return new Set([...needed, ...links.keys()])
}

/** All but the root. */
function foldersAbove(path: string): string[] {
  const segments = path.split('/').slice(0, -1)
  return segments.map((_segment, at) => segments.slice(0, at + 1).join('/'))
}

/** Every word, and every phrase in quotes or brackets, as the path that it may be. */
function pathsIn(text: string): Set<string> {
  const rooted = text.replace(/\$\{?(?:(?:CLAUDE|GROK)_PLUGIN_ROOT|(?:CLAUDE_)?SKILL_DIR)\}?\//g, ' ./')
  // Other scripts have their own quotes and stops, and Chinese puts no space around a name.
  const spaced = [
    rooted.replace(/(?!\p{ASCII})[\p{P}\p{S}]/gu, '"'),
    rooted.replace(/\P{ASCII}+/gu, (run, at: number) => (rooted[at - 1] === '/' ? run : '"')),
  ]
  const candidates = [...new Set([rooted, ...spaced])].flatMap((each) =>
    pathSeparators.flatMap((separator) => each.split(separator)),
  )
  return new Set(
    candidates
      .filter((candidate) => candidate.length < 256 && /[./]/.test(candidate))
      .map((candidate) => unescape(candidate.trim()).replace(/(?<=\w)[.:!?]$/, '')),
  )
}
