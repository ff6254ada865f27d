import { resolve } from 'node:path'
import { workFolder } from '../registry/installs.ts'
import { type Command, type Confinement, privateHomeOf } from '../sandbox/confinement.ts'
import { isScript, packageOf } from '../sandbox/runtimes.ts'
import type { LaunchSpec } from '../scope/server-spec.ts'
import type { Homes } from '../storage/homes.ts'
import type { Place } from '../trust/views.ts'

interface Surroundings {
  homes: Homes
  /** Its plugin's, if it has one. */
  place: Place | undefined
  /** Its locked install or its bundle, if it has one. */
  install: string | undefined
  /** Where it runs, unless its definition says otherwise. */
  folder: string
  /** The user's PATH, which its definition cannot change. */
  path: string
}

/** What a sandboxed server may do: its rights, and the files that are its own. */
export function confinementOf(
  { permit, location, root }: LaunchSpec,
  { holder, rights, definedByUser }: NonNullable<LaunchSpec['sandbox']>,
  { command, args, cwd }: Command,
  { homes, place, install, folder, path }: Surroundings,
): Confinement {
  // Anyone else's definition could call any file of the user's its script.
  const script = definedByUser ? args.find(isScript) : undefined
  const scriptFiles = script === undefined ? [] : [packageOf(resolve(cwd, script))]
  return {
    holder,
    rights,
    project: root,
    own: {
      home: privateHomeOf(homes.gatehouse, holder.kind === 'server' ? holder.key : `${permit?.plugin.key}`),
      read: [...(place ? [place.root] : scriptFiles), ...(install ? [install] : [])],
      write: [
        ...(place ? [place.data] : []),
        ...(install ? [workFolder(install)] : []),
        ...(location.kind === 'private-folder' ? [folder] : []),
      ],
    },
    program: command,
    path,
    cwd,
  }
}
