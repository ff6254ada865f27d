import { z } from 'zod'
import { change, command, done } from './command.ts'
import { profilePlaceSchema } from './profiles.ts'
import { appliedSchema, comparisonSchema, savedSchema } from './setup.ts'

const profile = z.string()
/** A full path. Without one, the project's `gatehouse.json`. */
const file = z.string().optional()
const items = z.array(z.string())

export const profilesCommands = {
  'profiles.create': change({ profile }, done),
  /** Refuses one that is in use, whose callers would else get more than before. */
  'profiles.remove': change({ profile }, done),
  /** Returns the profile's items. */
  'profiles.edit': change({ profile, add: items.optional(), drop: items.optional() }, items),
  /** With `null`, that place has no profile of its own. `project` is any folder of the project. */
  'profiles.use': change({ profile: profile.nullable(), ...profilePlaceSchema.shape }, done),

  'setup.save': change({ file }, savedSchema),
  /** Fetches nothing, and starts nothing. */
  'setup.check': command({ file }, comparisonSchema),
  /** The same, after fetching the plugins that differ and checking their digests. It installs nothing. */
  'setup.review': command({ file }, comparisonSchema),
  /** Applies the differences with these fingerprints, and no others. */
  'setup.apply': change(
    { file, fingerprints: z.array(z.string()), allowScripts: z.boolean().optional() },
    appliedSchema,
  ),
  /** Throws away what a review has fetched. */
  'setup.discard': command({}, done),
}
