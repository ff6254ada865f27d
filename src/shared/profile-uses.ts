// The hook runner imports this, so it may import no library.

/** Puts a profile in use: for one agent, in one project, for both at once, or with neither for everyone. */
export interface ProfileUse {
  profile: string
  agent?: string
  /** The project's folder. It covers every folder inside. */
  project?: string
}

export type ProfilePlace = Omit<ProfileUse, 'profile'>

/** The use that decides for a caller: the nearest project's, then the agent's, then the default. */
export function decidingUse<Use extends ProfilePlace>(
  uses: readonly Use[],
  { agent, folder }: { agent?: string; folder?: string },
): Use | undefined {
  const rank = (use: Use): number => 2 * (use.project?.length ?? 0) + Number(use.agent !== undefined)
  return uses
    .filter(
      (use) => (use.agent ?? agent) === agent && (use.project === undefined || covers(use.project, folder)),
    )
    .toSorted((a, b) => rank(b) - rank(a))[0]
}

export function isSamePlace(a: ProfilePlace, b: ProfilePlace): boolean {
  return a.agent === b.agent && a.project === b.project
}

function covers(project: string, folder: string | undefined): boolean {
  return (
    folder !== undefined && folder.startsWith(project) && /^(?:[/\\]|$)/.test(folder.slice(project.length))
  )
}
