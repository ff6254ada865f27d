import { existsSync, realpathSync } from 'node:fs'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { projectWord, type Right } from '#shared/rights.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { packageRoot } from '../storage/installation.ts'
import { checkPath } from './check-rights.ts'
import { type Confinement, fileErrors } from './confinement.ts'
import type { ProtectedPlaces } from './protected-places.ts'
import { findRuntimes, systemFolders } from './runtimes.ts'

const longestError = 4000

/** The paths that one sandbox opens. All else is hidden. */
export interface FileAccess {
  read: string[]
  write: string[]
  /** Those of `write` that the user gave. */
  given: string[]
  /** Folders of the PATH that are reached through a hidden link. */
  links: { name: string; real: string }[]
  /** Hidden even where one of the system's folders holds them. */
  hidden: string[]
  /** Programs that are run outside the sandbox, and lie where it may write. */
  programs: string[]
}

export async function planFileAccess(
  { rights, project, own, program, path }: Confinement,
  homes: Homes,
  places: ProtectedPlaces,
): Promise<FileAccess> {
  const resolve = async (access: 'read' | 'write'): Promise<string[]> => {
    const paths = rights[access].flatMap((each) => (each === projectWord ? (project ?? []) : each))
    for (const each of paths) {
      // The code itself may have put a link there, in a folder that it can write to.
      if ((await checkPath(access, each, places)) !== each) throw hasBecomeLink(each)
    }
    return paths
  }
  const [read, given] = [await resolve('read'), await resolve('write')]
  const write = [...given, own.home, ...own.write]
  const pathFolders = path.split(delimiter).filter((folder) => isAbsolute(folder))
  const closed = [...write, ...places.secret, ...(project === undefined ? [] : [project])]
  const isOffLimits = (place: string): boolean =>
    closed.some((each) => isWithin(each, place) || isWithin(place, each))
  const realFolders = pathFolders
    .filter(existsSync)
    .map((name) => ({ name, real: realpathSync.native(name) }))
  const runtimes = findRuntimes({
    program,
    path: realFolders.map(({ real }) => real),
    home: homes.user,
    isOffLimits,
  })
  const isInSystem = (place: string): boolean => systemFolders.some((folder) => isWithin(folder, place))
  const hidden = [homes.user, homes.grok, ...places.secret, ...(project === undefined ? [] : [project])]
  const isShown = (place: string): boolean =>
    isInSystem(place) && !hidden.some((each) => isWithin(each, place))
  return {
    read: [...systemFolders, ...runtimes.filter((each) => !isShown(each)), ...own.read, ...read].filter(
      existsSync,
    ),
    write,
    given,
    links: realFolders.filter(({ name, real }) => name !== real && !isShown(name) && !isOffLimits(name)),
    hidden: hidden.filter((place) => isInSystem(place) && !systemFolders.includes(place)),
    programs: [...realFolders.map(({ real }) => real), packageRoot, process.execPath].filter(
      (place) => given.some((root) => isWithin(root, place)) && existsSync(place),
    ),
  }
}

function hasBecomeLink(path: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('{path} now leads elsewhere than when its right was given.', { path }),
    'Give the right again, if that is meant.',
  )
}

/** The rights whose lack would explain an error that a sandboxed program has reported. */
export function rightsLacking(error: string, access: FileAccess, project: string | undefined): Right[] {
  const isIn = (roots: readonly string[], path: string): boolean => roots.some((root) => isWithin(root, path))
  const lines = error.slice(0, longestError).split('\n')
  return lines.flatMap((line) =>
    (fileErrors.test(line) ? pathsIn(line) : []).flatMap((path): Right | [] => {
      const isMissing = /ENOENT|No such file/i.test(line)
      const nearest = existsSync(path) ? path : dirname(path)
      const isReadOnly = /EROFS|Read-only/i.test(line)
      const isShown = isIn(access.read, path) || isIn(access.write, path)
      if ((isShown && !isReadOnly) || isIn(access.write, path)) return []
      if (!existsSync(nearest) || (isMissing && nearest !== path)) return []
      const target = project !== undefined && isWithin(project, path) ? projectWord : nearest
      return { access: isMissing ? 'read' : 'write', target }
    }),
  )
}

/** A shell names itself and its script first, so only the last path of a line counts. */
function pathsIn(line: string): string[] {
  const pieces = line
    .split(/['"`‘’]|: /)
    .flatMap((piece) => (piece.startsWith('/') ? piece : piece.split(' ')))
  const path = pieces.findLast((piece) => piece.startsWith('/'))
  return path ? [join(path.trim())] : []
}
