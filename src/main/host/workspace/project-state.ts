import { groupBy } from '#shared/collections.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import { folderTrustFile, readFolderTrust } from '../../config/folder-trust.ts'
import { maskForReview, writtenSecretsOf } from '../../config/masking.ts'
import { type Approval, projectStore } from '../../config/project-store.ts'
import { findProject, type Project } from '../../config/project.ts'
import { describeEndpoint } from '../../config/server-definition.ts'
import type { ServerEntry } from '../../config/server-sources.ts'
import { statIfPresent } from '../../storage/files.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'

export type OpenProject = Project & { trusted: boolean; recorded: boolean; decidedAt?: number }

/** Opens `folder`, or else the project that the window last had open. */
export async function openProject(
  homes: Homes,
  folder: string | undefined,
  tracker: ReadTracker,
): Promise<OpenProject | undefined> {
  const path = folder ?? (await tracker.stored(projectStore(homes)))?.open
  const project =
    path === undefined ? undefined : await tracker.read([], () => findProject(path, homes, tracker))
  if (!project) return undefined
  const trust = await tracker.read(folderTrustFile(homes), () => readFolderTrust(homes, project.root))
  return { ...project, trusted: false, recorded: false, ...trust }
}

/** Says of each command that the project wants to run whether the user has seen it as it is now. */
export async function reviewProject(
  homes: Homes,
  project: OpenProject,
  entries: readonly ServerEntry[],
  tracker: ReadTracker,
): Promise<ProjectStatus> {
  const { folder, root, trusted } = project
  const commands = entries.flatMap(({ name, source: { kind, file }, definition }) => {
    if (kind !== 'project' || !definition.ok) return []
    const { endpoint, setup } = definition.value
    const runs = maskForReview(describeEndpoint(endpoint), writtenSecretsOf(endpoint))
    return { name, file, runs, fingerprint: fingerprint([file, name, endpoint, setup]) }
  })
  const approved =
    (await tracker.read(projectStore(homes).file, () => approvalsOf(homes, project, commands))) ?? []
  const byName = groupBy(approved, ({ name }) => name)
  const servers = commands.map((command) => {
    const seen = byName.get(command.name)?.find(({ file }) => file === command.file)
    const review = seen?.fingerprint === command.fingerprint ? 'approved' : seen ? 'changed' : 'new'
    return { ...command, review } as const
  })
  return { folder, root, trusted, servers }
}

/** Someone who trusted the folder in Grok has approved what stood in its files at the time, and nothing later. */
async function approvalsOf(
  homes: Homes,
  { root, decidedAt }: OpenProject,
  commands: readonly Approval[],
): Promise<Approval[]> {
  const store = projectStore(homes)
  const recorded = (await store.read()).approved[root]
  if (recorded || decidedAt === undefined || commands.length === 0) return recorded ?? []
  const inherited: Approval[] = []
  for (const { file, name, fingerprint: print } of commands) {
    if (((await statIfPresent(file))?.ctimeMs ?? Infinity) <= decidedAt)
      inherited.push({ file, name, fingerprint: print })
  }
  return store.update(({ approved }) => (approved[root] ??= inherited))
}
