import { isAbsolute, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type Profiles, profilesSchema } from '#shared/profiles.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { Store } from '../storage/store.ts'

export function profileStore(homes: Homes): Store<Profiles> {
  return new Store(join(homes.gatehouse, 'profiles.json'), profilesSchema)
}

/** A file that cannot be read may narrow anyone, so everyone then has a profile that is missing, named for the file. */
export async function readProfiles(homes: Homes, tracker: ReadTracker): Promise<Profiles> {
  const store = profileStore(homes)
  return (await tracker.stored(store)) ?? { profiles: [], uses: [{ profile: store.file }] }
}

export function noSuchProfile(name: string): GatehouseError {
  if (isAbsolute(name))
    return new GatehouseError(
      'invalid-file',
      msg('{unreadable} cannot be read, and may switch it off.', { unreadable: name }),
    )
  return new GatehouseError(
    'not-found',
    msg('There is no profile `{name}`.', { name }),
    'Create it, or choose another.',
  )
}
