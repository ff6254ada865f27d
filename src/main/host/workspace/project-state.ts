import { join } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import type { Problem } from '#shared/errors.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import { folderTrustFile, readFolderTrust } from '../../config/folder-trust.ts'
import { maskForReview, writtenSecretsOf } from '../../config/masking.ts'
import { type Approval, projectStore } from '../../config/project-store.ts'
import { findProject, type Project } from '../../config/project.ts'
import { approvedPart, describeEndpoint } from '../../config/server-definition.ts'
import { statIfPresent } from '../../storage/files.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import { type Claim, gateHold } from './holds.ts'

export type OpenProject = Project & { trusted: boolean; recorded: boolean; decidedAt?: number }

/** Opens `folder`, or else the project that the window last had open. `missing` is a folder that is not there. */
export async function openProject(
  homes: Homes,
  folder: string | undefined,
  tracker: ReadTracker,
): Promise<{ project?: OpenProject; missing?: string }> {
  const path = folder ?? (await tracker.stored(projectStore(homes)))?.open
  if (path === undefined) return {}
  const project = await tracker.read([], () => findProject(path, homes, tracker))
  if (!project) {
    // It may come back, as a worktree or a disk does.
    tracker.watch(path)
    return { missing: path }
  }
  const trust = await tracker.read(folderTrustFile(homes), () => readFolderTrust(homes, project.root))
  return { project: { ...project, trusted: false, recorded: false, ...trust } }
}

/**
 * Says of each command that the project wants to run whether the user has seen it as it is now, and which server
 * gets its name once it is approved. `claims` come highest first.
 */
export async function reviewProject(
  homes: Homes,
  project: OpenProject,
  claims: readonly Claim[],
  tracker: ReadTracker,
): Promise<{ status: ProjectStatus; saveApprovals: (() => Promise<void>) | undefined }> {
  const { folder, root, trusted } = project
  const contenders = groupBy(
    claims.filter((claim) => claim.source.kind === 'project' || !gateHold(claim, undefined)),
    ({ name }) => name,
  )
  const commands = claims.flatMap((claim) => {
    const { name, source, definition } = claim
    if (source.kind !== 'project' || !definition.ok) return []
    const { endpoint, setup } = definition.value
    const [winner, ...losers] = contenders.get(name) ?? []
    return {
      name,
      file: source.file,
      runs: maskForReview(describeEndpoint(endpoint), writtenSecretsOf(endpoint)),
      fingerprint: fingerprint([source.file, name, approvedPart(endpoint), setup]),
      overriddenBy: winner === claim ? undefined : winner?.source,
      overrides: winner === claim ? losers.map((loser) => loser.source) : [],
    }
  })
  const store = projectStore(homes)
  const stored = await tracker.stored(store)
  const recorded = stored?.approved[root]
  const inherited = stored && !recorded ? await inheritApprovals(project, commands) : undefined
  const byName = groupBy(recorded ?? inherited ?? [], ({ name }) => name)
  const servers = commands.map((command) => {
    const seen = byName.get(command.name)?.find(({ file }) => file === command.file)
    const review = seen?.fingerprint === command.fingerprint ? 'approved' : seen ? 'changed' : 'new'
    return { ...command, review, was: review === 'changed' ? seen?.runs : undefined } as const
  })
  return {
    status: { folder, root, trusted, servers, problems: problemsOf(project, claims, tracker) },
    saveApprovals: inherited && (() => store.update(({ approved }) => void (approved[root] ??= inherited))),
  }
}

/** Without these, a project whose files cannot be read would look like one that has no servers. */
function problemsOf({ chain }: Project, claims: readonly Claim[], tracker: ReadTracker): Problem[] {
  const files = chain.flatMap((folder) => [join(folder, '.mcp.json'), join(folder, '.grok', 'config.toml')])
  return [
    ...files.flatMap((file) => tracker.failures.get(file) ?? []),
    ...claims.flatMap(({ source, definition }) =>
      source.kind === 'project' && !definition.ok ? definition.problem : [],
    ),
  ]
}

/** Someone who trusted the folder in Grok has approved what stood in its files at the time, and nothing later. */
async function inheritApprovals(
  { decidedAt }: OpenProject,
  commands: readonly Approval[],
): Promise<Approval[] | undefined> {
  if (decidedAt === undefined || commands.length === 0) return undefined
  const inherited: Approval[] = []
  for (const { file, name, fingerprint: print, runs } of commands) {
    if (((await statIfPresent(file))?.ctimeMs ?? Infinity) <= decidedAt)
      inherited.push({ file, name, fingerprint: print, runs })
  }
  return inherited
}
