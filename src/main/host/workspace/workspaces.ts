import { agentsTrusting } from '../../agents/folder-trust.ts'
import type { Variables } from '../../config/variables.ts'
import type { Scope } from '../../scope/resolve.ts'
import type { Homes } from '../../storage/homes.ts'
import { ReadTracker } from '../../storage/read-tracker.ts'
import type { Workspace } from './workspace.ts'

/** What the files say for one caller. */
export interface CallerFiles {
  workspace: Workspace
  /** The agents in whose own records its folder is trusted. */
  trustedBy: string[]
}

/** One reading of the files, for every caller. */
export interface Workspaces extends Pick<Workspace, 'paths' | 'folders' | 'excerpts'> {
  /** For the folder of the window, of `serve`, or of the one command that this host serves. */
  own: Workspace
  others: Workspace[]
  callers: ReadonlyMap<Scope, CallerFiles>
}

/** All folders are read in one round, so that two callers of one server never disagree on its settings. */
export async function loadWorkspaces(
  load: (folder?: string) => Promise<Workspace>,
  scopes: readonly Scope[],
  { homes, baseEnv }: { homes: Homes; baseEnv: Variables },
): Promise<Workspaces> {
  const own = await load()
  const byFolder = new Map<string | undefined, Workspace>([
    [undefined, own],
    [own.project?.folder, own],
  ])
  const callers = new Map<Scope, CallerFiles>()
  const trust = new ReadTracker()
  const trusting = new Map<string, string[]>()
  for (const scope of scopes) {
    const { folder, env } = scope
    const workspace = byFolder.get(folder) ?? (await load(folder))
    byFolder.set(folder, workspace)
    const { project } = workspace
    const key = JSON.stringify([folder, env])
    const trustedBy =
      trusting.get(key) ??
      (project && !project.recorded
        ? await agentsTrusting(project, homes, { ...baseEnv, ...env }, trust)
        : [])
    trusting.set(key, trustedBy)
    callers.set(scope, { workspace, trustedBy })
  }
  const all = [...new Set(byFolder.values())]
  return {
    own,
    others: all.slice(1),
    callers,
    paths: new Set(all.flatMap((workspace) => [...workspace.paths])),
    folders: new Set(all.flatMap((workspace) => [...workspace.folders])),
    excerpts: [...all, trust].flatMap(({ excerpts }) => excerpts),
  }
}
