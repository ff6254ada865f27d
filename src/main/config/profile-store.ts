import { isAbsolute, join, resolve } from 'node:path'
import { z } from 'zod'
import { agentIdSchema } from '#shared/agents.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { profileItemSchema, profileNamePattern, type Profiles } from '#shared/profiles.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { Store } from '../storage/store.ts'

const nameSchema = z.string().regex(profileNamePattern, 'cannot be the name of a profile')
const folderSchema = z
  .string()
  .refine((path) => path === resolve(path), 'should be a full path, without a slash at its end')

// Strict, since a slip in a key, an agent or a folder would give someone everything.
const schema = z.strictObject({
  profiles: z
    .array(z.strictObject({ name: nameSchema, items: z.array(profileItemSchema) }))
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'has a name twice')
    .default([]),
  uses: z
    .array(
      z.strictObject({
        profile: nameSchema,
        agent: agentIdSchema.optional(),
        project: folderSchema.optional(),
      }),
    )
    .default([]),
})

export function profileStore(homes: Homes): Store<Profiles> {
  return new Store(join(homes.gatehouse, 'profiles.json'), schema)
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
