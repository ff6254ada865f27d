import { GatehouseError } from '#shared/errors.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import { setFolderTrust } from '../../config/folder-trust.ts'
import { projectStore } from '../../config/project-store.ts'
import { findProject } from '../../config/project.ts'
import { ReadTracker } from '../../storage/read-tracker.ts'
import type { Handlers } from '../call.ts'
import type { Host } from '../host.ts'

function currentProject(host: Host): ProjectStatus {
  const { project } = host.workspace.status
  if (!project) throw new GatehouseError('not-found', 'No project is open.')
  return project
}

export const projectHandlers: Handlers<'project.'> = {
  'project.open': async (host, { folder }) => {
    const project = folder === null ? undefined : await findProject(folder, host.homes, new ReadTracker())
    await projectStore(host.homes).update((data) => void (data.open = project?.folder))
    // The user's choice replaces a project that was named at start.
    host.options.project = undefined
    await host.refresh()
  },
  'project.trust': async (host, { root, fingerprints }) => {
    await host.refresh()
    const project = currentProject(host)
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
    await projectStore(host.homes).update(({ approved }) => {
      // Other folders of the same repository have files of their own.
      const elsewhere = (approved[root] ?? []).filter(
        (old) => !project.servers.some(({ file }) => file === old.file),
      )
      approved[root] = [
        ...elsewhere,
        ...project.servers.map(({ file, name, fingerprint }) => ({ file, name, fingerprint })),
      ]
    })
    await setFolderTrust(host.homes, root, true)
    await host.refresh()
  },
  'project.untrust': async (host) => {
    const { root } = currentProject(host)
    await setFolderTrust(host.homes, root, false)
    await projectStore(host.homes).update(({ approved }) => delete approved[root])
    await host.refresh()
  },
}
