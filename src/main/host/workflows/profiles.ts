import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { joined, msg, type Translatable } from '#shared/i18n/translatable.ts'
import { isSamePlace, type ProfilePlace } from '#shared/profile-uses.ts'
import {
  pluginNameIn,
  type Profile,
  profileItemPattern,
  profileNamePattern,
  type Profiles,
} from '#shared/profiles.ts'
import { isTooWide } from '../../config/folder-trust.ts'
import { noSuchProfile, profileStore } from '../../config/profile-store.ts'
import { locateProject } from '../../config/project.ts'
import type { Homes } from '../../storage/homes.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { checkPattern } from '../../tools/policy.ts'
import type { Uses } from '../call.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { findPluginState } from './plugin-lookup.ts'
import { checkAgent } from './tool-rules.ts'

export function checkProfileName(name: string): void {
  if (profileNamePattern.test(name)) return
  throw new GatehouseError(
    'usage',
    msg('`{name}` cannot be the name of a profile.', { name: name.slice(0, 80) }),
    'Use up to 64 letters, digits, `-`, `_` and `.`, and not the word `none`.',
  )
}

export async function createProfile(
  { homes }: Uses<'homes'>,
  { profile: name }: Input<'profiles.create'>,
): Promise<void> {
  checkProfileName(name)
  await profileStore(homes).update(({ profiles }) => {
    if (profiles.some((other) => other.name === name))
      throw new GatehouseError('conflict', msg('There is already a profile `{name}`.', { name }))
    profiles.push({ name, items: [] })
  })
}

export async function removeProfile(
  { homes }: Uses<'homes'>,
  { profile: name }: Input<'profiles.remove'>,
): Promise<void> {
  await profileStore(homes).update((data) => {
    const profile = findProfile(data, name)
    const places = data.uses.filter((use) => use.profile === name).map(describeUse)
    if (places.length > 0)
      throw new GatehouseError(
        'conflict',
        joined([msg('The profile `{name}` is in use.', { name }), ...places], ' '),
        'Choose another profile there first, or `none`.',
      )
    data.profiles = data.profiles.filter((other) => other !== profile)
  })
}

export async function editProfile(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { profile: name, add = [], drop = [] }: Input<'profiles.edit'>,
): Promise<string[]> {
  return profileStore(homes).update(async (data) => {
    const profile = findProfile(data, name)
    const items = new Set(profile.items)
    for (const written of drop) {
      checkItem(written)
      // What it names may be gone, and can still be dropped.
      if (items.delete(written)) continue
      const item = await attempt(() => itemFor(workspace, written))
      if (!item.ok || !items.delete(item.value))
        throw new GatehouseError(
          'not-found',
          msg('The profile `{name}` has no `{item}`.', { name, item: written }),
        )
    }
    for (const written of add) items.add(await itemFor(workspace, written))
    return (profile.items = [...items].toSorted())
  })
}

export async function useProfile(
  { homes }: Uses<'homes'>,
  { profile, agent, project: folder }: Input<'profiles.use'>,
): Promise<void> {
  checkAgent(agent)
  await profileStore(homes).update(async (data) => {
    if (profile !== null) findProfile(data, profile)
    // A project that has been deleted can still be taken off the list.
    const isListed = data.uses.some(({ project }) => project === folder)
    const place = {
      agent,
      project: folder === undefined || isListed ? folder : await projectOf(homes, folder),
    }
    const others = data.uses.filter((use) => !isSamePlace(use, place))
    data.uses = profile === null ? others : [...others, { profile, ...place }]
  })
}

/** The top of the checkout that holds the folder. */
export async function projectOf(homes: Homes, folder: string): Promise<string> {
  const located = await locateProject(folder, homes)
  const top = located.chain.at(-1) ?? located.folder
  if (!isTooWide(top, homes)) return top
  throw new GatehouseError(
    'usage',
    msg('{folder} is not a project.', { folder: top }),
    'Choose the profile for everyone instead.',
  )
}

function findProfile({ profiles }: Profiles, name: string): Profile {
  const profile = profiles.find((each) => each.name === name)
  if (profile) return profile
  throw noSuchProfile(name)
}

function checkItem(item: string): { kind: string; wanted: string } {
  const [, kind, wanted] = profileItemPattern.exec(item) ?? []
  if (kind && wanted) return { kind, wanted }
  throw new GatehouseError(
    'usage',
    msg('`{item}` is not an item of a profile.', { item }),
    'Write `server:NAME`, `plugin:NAME` or `tool:PATTERN`.',
  )
}

/** The item as it is stored. A name that means nothing here is most likely a slip, and is refused. */
async function itemFor(workspace: Workspace, written: string): Promise<string> {
  const { kind, wanted } = checkItem(written)
  if (kind === 'server') return `server:${findServer(workspace.servers, wanted).identity.id}`
  if (kind === 'tool') {
    checkPattern(wanted)
    return written
  }
  const { id, install } = (await findPluginState(workspace, wanted)).plugin
  // The id of any other plugin depends on its path, and would mean nothing on another computer.
  return `plugin:${install ? id : pluginNameIn(id)}`
}

function describeUse({ agent, project }: ProfilePlace): Translatable {
  if (project !== undefined) return msg('The project {project} uses it.', { project })
  return agent === undefined ? msg('It is the default.') : msg('The agent `{agent}` uses it.', { agent })
}
