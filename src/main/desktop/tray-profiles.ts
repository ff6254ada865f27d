import { basename } from 'node:path'
import type { Input, WorkspaceStatus } from '#shared/contract.ts'
import { isSamePlace, type ProfilePlace } from '#shared/profile-uses.ts'
import { label } from './label.ts'
import type { Say } from './texts.ts'

/** One place that can have a profile, with a choice for each. */
export interface ProfileMenu {
  label: string
  choices: { label: string; checked: boolean; use: Input<'profiles.use'> }[]
}

/** For everyone, each connected agent and the open project. Someone who has no profile sees none of this. */
export function profileMenus(
  {
    profiles: { profiles, uses },
    agents,
    projectTop: project,
  }: Pick<WorkspaceStatus, 'profiles' | 'agents' | 'projectTop'>,
  say: Say,
): ProfileMenu[] {
  if (profiles.length === 0) return []
  const menu = (name: string, place: ProfilePlace): ProfileMenu => {
    const chosen = uses.find((use) => isSamePlace(use, place))?.profile ?? null
    return {
      label: `${label(name, 40)}: ${chosen ?? say('No profile')}`,
      choices: [null, ...profiles.map((each) => each.name)].map((profile) => ({
        label: profile ?? say('No profile'),
        checked: profile === chosen,
        use: { profile, ...place },
      })),
    }
  }
  return [
    menu(say('Everyone'), {}),
    ...agents.filter(({ connected }) => connected).map(({ id, name }) => menu(name, { agent: id })),
    ...(project === undefined ? [] : [menu(basename(project), { project })]),
  ]
}
