import { GatehouseError } from '#shared/errors.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import { setFolderTrust } from '../../config/folder-trust.ts'
import { projectStore, untrustProject } from '../../config/project-store.ts'
import { findProject } from '../../config/project.ts'
import { ReadTracker } from '../../storage/read-tracker.ts'
import type { Handlers } from '../call.ts'
import type { Workspace } from '../workspace/workspace.ts'

function currentProject({ status: { project } }: Workspace): ProjectStatus {
  if (!project) throw new GatehouseError('not-found', 'No project is open.')
  return project
}

export const projectHandlers = (onChosen: () => void): Handlers<'project.'> => ({
  'project.open': async ({ homes }, { folder }) => {
    const project = folder === null ? undefined : await findProject(folder, homes, new ReadTracker())
    await projectStore(homes).update((data) => void (data.open = project?.folder))
    onChosen()
  },
  'project.trust': async ({ homes, workspace }, { root, fingerprints }) => {
    const project = currentProject(workspace)
    if (
      project.root !== root ||
      project.servers.some(({ fingerprint }) => !fingerprints.includes(fingerprint))
    ) {
      throw new GatehouseError(
        'refused',
        "The project's commands changed while you were looking at them.",
        'Review them again.',
      )
    }
    await projectStore(homes).update(({ approved }) => {
      // Other folders of the same repository have files of their own.
      const elsewhere = (approved[root] ?? []).filter(
        (old) => !project.servers.some(({ file }) => file === old.file),
      )
      approved[root] = [
        ...elsewhere,
        ...project.servers.map(({ file, name, fingerprint, runs }) => ({ file, name, fingerprint, runs })),
      ]
    })
    await setFolderTrust(homes, root, true)
  },
  'project.untrust': ({ homes, workspace }) => untrustProject(homes, currentProject(workspace).root),
})
