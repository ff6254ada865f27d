import { execFile } from 'node:child_process'
import { type Dirent, existsSync, lstatSync, readdirSync, watch } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { groupBy } from '#shared/collections.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { inEnglish, msg } from '#shared/i18n/translatable.ts'
import { canonicalOrResolved } from '../storage/files.ts'
import { holdPlaceholder, isPlaceholder } from '../storage/placeholders.ts'
import { isProtectedName } from './check-rights.ts'
import { liesIn } from './paths.ts'
import { commandSources } from './protected-places.ts'

const deepestSearch = 3
const mostFolders = 20_000
/** Each costs ten mounts, and the command that makes them has a limit. */
const mostRepositories = 50
const run = promisify(execFile)

/** What stays read-only inside the folders that a sandbox may write to. */
export interface Guards {
  paths: string[]
  release: () => void
}

/**
 * `roots` are the writable folders. Agents and git work in the project and in any repository, so there the names that
 * they would obey cannot be created either. `onLost` is called when a guarded path is replaced from outside, as an
 * editor does with a file that it saves, since the new one is not read-only.
 */
export async function guard(
  roots: readonly string[],
  project: string | undefined,
  onLost: (reason: string) => void,
): Promise<Guards> {
  if (roots.length === 0) return { paths: [], release: () => undefined }
  const found = roots.flatMap(findProtected)
  const repositories = found.filter((path) => basename(path) === '.git' && !isPlaceholder(path)).map(dirname)
  const workplaces = new Set(repositories)
  if (project !== undefined && liesIn(project, roots)) workplaces.add(project)
  if (workplaces.size > mostRepositories)
    throw new GatehouseError(
      'too-large',
      msg('A sandbox may write to at most {mostRepositories} repositories.', { mostRepositories }),
      'Choose a narrower folder.',
    )
  const hooks = await findHookFolders([...workplaces])
  const reserved = new Set([
    ...[...workplaces].flatMap((folder) => commandSources.map((name) => join(folder, name))),
    ...hooks.filter((folder) => liesIn(folder, roots) && !liesIn(folder, found)),
  ])

  const undo: (() => void)[] = []
  const release = (): void => undo.splice(0).forEach((step) => step())
  try {
    for (const path of reserved) {
      refuseLink(path)
      const giveUp = holdPlaceholder(path)
      if (giveUp) undo.push(giveUp)
    }
    const paths = [...new Set([...reserved, ...found])]
    for (const siblings of groupBy(paths, dirname).values())
      undo.unshift(watchForReplacement(siblings, onLost))
    return { paths, release }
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

/** The user, and each repository, may keep hooks under any name. Where that is free, gives its first free part. */
async function findHookFolders(repositories: readonly string[]): Promise<string[]> {
  const ask = async (cwd: string, ...args: string[]): Promise<string[]> => {
    // It fails where there is no such setting, no repository or no git.
    const answer = await attempt(() => run('git', args, { cwd }))
    if (!answer.ok) return []
    let folder = resolve(cwd, answer.value.stdout.trimEnd())
    while (!existsSync(dirname(folder))) folder = dirname(folder)
    return [await canonicalOrResolved(folder)]
  }
  const answers = await Promise.all([
    ask('/', 'config', '--path', 'core.hooksPath'),
    ...repositories.map((folder) => ask(folder, 'rev-parse', '--git-path', 'hooks')),
  ])
  return answers.flat()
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
    // It is a file, has gone, or is closed to this user and so to the sandbox.
    return []
  }
}
