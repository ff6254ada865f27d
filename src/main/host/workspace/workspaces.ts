import type { Workspace } from './workspace.ts'

/** One reading of the files, for every folder that has a caller. */
export interface Workspaces extends Pick<Workspace, 'paths' | 'folders' | 'excerpts'> {
  /** For the folder of the window, of `serve`, or of the one command that this host serves. */
  own: Workspace
  others: ReadonlyMap<string, Workspace>
}

/** All folders are read in one round, so that two callers of one server never disagree on its settings. */
export async function loadWorkspaces(
  load: (folder?: string) => Promise<Workspace>,
  folders: Iterable<string>,
): Promise<Workspaces> {
  const own = await load()
  const others = new Map<string, Workspace>()
  for (const folder of new Set(folders))
    if (folder !== own.project?.folder) others.set(folder, await load(folder))
  const all = [own, ...others.values()]
  return {
    own,
    others,
    paths: new Set(all.flatMap((workspace) => [...workspace.paths])),
    folders: new Set(all.flatMap((workspace) => [...workspace.folders])),
    excerpts: all.flatMap((workspace) => workspace.excerpts),
  }
}

export function workspaceFor({ own, others }: Workspaces, folder: string | undefined): Workspace | undefined {
  return folder === undefined || folder === own.project?.folder ? own : others.get(folder)
}
