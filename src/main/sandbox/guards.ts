import { type Dirent, existsSync, lstatSync, readdirSync, watch } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { inEnglish, msg } from '#shared/i18n/translatable.ts'
import { isFolder, isWithin, readText } from '../storage/files.ts'
import { holdPlaceholder } from '../storage/placeholders.ts'
import { isProtectedName } from './check-rights.ts'
import { commandSources } from './protected-places.ts'

const deepestSearch = 3
const mostFolders = 20_000

/** What stays read-only inside the folders that a sandbox may write to. */
export interface Guards {
  paths: string[]
  release: () => void
}

/**
 * `roots` are the writable folders. Agents and git work in the project and in any repository, so there the names that
 * they would obey cannot be created either. `onLost` is called when one of those is replaced from outside, as an editor
 * does with a file that it saves, since the new one is not read-only.
 */
export async function guard(
  roots: readonly string[],
  project: string | undefined,
  onLost: (reason: string) => void,
): Promise<Guards> {
  const undo: (() => void)[] = []
  const release = (): void => undo.splice(0).forEach((step) => step())
  try {
    const paths: string[] = []
    const workplaces = new Set(roots.filter((root) => existsSync(join(root, '.git'))))
    if (project !== undefined && roots.some((root) => isWithin(root, project))) workplaces.add(project)
    for (const folder of workplaces) {
      const sources = commandSources.map((name) => join(folder, name))
      for (const source of sources) {
        refuseLink(source)
        const giveUp = holdPlaceholder(source)
        if (giveUp) undo.push(giveUp)
      }
      undo.unshift(watchForReplacement(sources, onLost))
      paths.push(...sources, ...(await hooksFolderOf(folder)))
    }
    for (const root of roots) if (await isFolder(root)) paths.push(...findProtected(root))
    return { paths: [...new Set(paths)], release }
  } catch (error) {
    release()
    throw error
  }
}

function refuseLink(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return
  throw new GatehouseError(
    'refused',
    msg('{path} is a link, which a sandbox that may write beside it cannot protect.', { path }),
    'Replace the link with what it points at, or take away the right to write there.',
  )
}

function watchForReplacement(siblings: readonly string[], onLost: (reason: string) => void): () => void {
  const inodeOf = (path: string): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.ino
  const inodes = siblings.map(inodeOf)
  const check = (): void => {
    const path = siblings.find((each, at) => inodeOf(each) !== inodes[at])
    if (path) onLost(inEnglish(msg('{path} was replaced, and is no longer protected.', { path })))
  }
  const watcher = watch(dirname(siblings[0] as string), check).on('error', check)
  return () => watcher.close()
}

/** A repository may keep its hooks under any name. */
async function hooksFolderOf(repository: string): Promise<string[]> {
  const config = await attempt(() => readText(join(repository, '.git', 'config')))
  const line = (config.ok ? config.value : undefined)
    ?.split('\n')
    .findLast((each) => /^\s*hookspath\b/i.test(each))
  const written = line
    ?.slice(line.indexOf('=') + 1)
    .replaceAll('"', '')
    .trim()
  const folder = written && resolve(repository, written)
  return folder && existsSync(folder) ? [folder] : []
}

function findProtected(root: string): string[] {
  const found: string[] = []
  let [level, searched] = [[root], 0]
  for (let depth = 0; depth <= deepestSearch && searched + level.length <= mostFolders; depth++) {
    searched += level.length
    level = level.flatMap((folder) =>
      entriesOf(folder).flatMap((entry) => {
        const path = join(folder, entry.name)
        if (!isProtectedName(entry.name))
          return entry.isDirectory() && entry.name !== 'node_modules' ? path : []
        if (existsSync(path)) found.push(path)
        return []
      }),
    )
  }
  return found
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    // It has gone, or is closed to this user and so to the sandbox.
    return []
  }
}
