import { existsSync, realpathSync } from 'node:fs'
import { delimiter, dirname, isAbsolute, resolve } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { projectWord, type Right } from '#shared/rights.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { packageRoot } from '../storage/installation.ts'
import { checkPath } from './check-rights.ts'
import { type Confinement, fileErrors } from './confinement.ts'
import { liesIn } from './paths.ts'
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
  { rights, project, folder, own, program, path }: Confinement,
  homes: Homes,
  places: ProtectedPlaces,
): Promise<FileAccess> {
  const pathsFor = async (access: 'read' | 'write'): Promise<string[]> => {
    const paths = rights[access].flatMap((each) => (each === projectWord ? (project ?? []) : each))
    for (const each of paths) {
      // The code itself may have put a link there, in a folder that it can write to.
      if ((await checkPath(access, each, places)) !== each) throw hasBecomeLink(each)
    }
    return paths
  }
  const [read, given] = [await pathsFor('read'), await pathsFor('write')]
  const write = [...given, own.home, ...own.write]
  const projects = [project, folder].filter(
    (each) => each !== undefined && !isWithin(each, homes.user),
  ) as string[]
  const closed = [...write, ...places.secret, ...projects]
  const isOffLimits = (place: string): boolean =>
    liesIn(place, closed) || closed.some((each) => liesIn(each, [place]))
  const hidden = [homes.user, homes.grok, ...places.secret, ...projects].filter(
    (place) => liesIn(place, systemFolders) && !systemFolders.includes(place),
  )
  const isShown = (place: string): boolean => liesIn(place, systemFolders) && !liesIn(place, hidden)
  const pathFolders = [...new Set(path.split(delimiter))]
    .filter((name) => isAbsolute(name) && existsSync(name))
    .map((name) => ({ name: resolve(name), real: realpathSync.native(name) }))
  const realFolders = pathFolders.map(({ real }) => real)
  const runtimes = findRuntimes({ program, path: realFolders, home: homes.user, isOffLimits, isShown })
  return {
    read: [...systemFolders, ...runtimes, ...own.read, ...read].filter(existsSync),
    write: write.filter(existsSync),
    given,
    links: pathFolders.filter(({ name, real }) => name !== real && !isShown(name) && !isOffLimits(name)),
    hidden,
    programs: [...realFolders, packageRoot, process.execPath].filter((place) => liesIn(place, given)),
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
  const lines = error.slice(0, longestError).split('\n')
  return lines.flatMap((line) =>
    (fileErrors.test(line) ? pathsIn(line) : []).flatMap((path): Right | [] => {
      const isMissing = /ENOENT|No such file|Cannot find module/i.test(line)
      const nearest = existsSync(path) ? path : dirname(path)
      const isReadOnly = /EROFS|Read-only/i.test(line)
      const isShown = liesIn(path, access.read) || liesIn(path, access.write)
      if ((isShown && !isReadOnly) || liesIn(path, access.write)) return []
      if (!existsSync(nearest) || (isMissing && nearest !== path)) return []
      const target = project !== undefined && isWithin(project, path) ? projectWord : nearest
      return { access: isMissing ? 'read' : 'write', target }
    }),
  )
}

/** A shell names itself and its script first, so only the last path of a line counts. Node names the script last. */
function pathsIn(line: string): string[] {
  const pieces = (line.split(' imported from ')[0] as string)
    .split(/['"`‘’]|: /)
    .flatMap((piece) => (piece.startsWith('/') ? piece : piece.split(' ')))
  const path = pieces.findLast((piece) => piece.startsWith('/'))
  return path ? [resolve(path.trim())] : []
}
