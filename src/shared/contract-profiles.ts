import { z } from 'zod'
import { change, done } from './command.ts'
import { profilePlaceSchema } from './profiles.ts'

const profile = z.string()
const items = z.array(z.string())

export const profilesCommands = {
  'profiles.create': change({ profile }, done),
  /** Refuses one that is in use, whose callers would else get more than before. */
  'profiles.remove': change({ profile }, done),
  /** Returns the profile's items. */
  'profiles.edit': change({ profile, add: items.optional(), drop: items.optional() }, items),
  /** With `null`, that place has no profile of its own. `project` is any folder of the project. */
  'profiles.use': change({ profile: profile.nullable(), ...profilePlaceSchema.shape }, done),
}
