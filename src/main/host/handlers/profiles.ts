import type { Handlers } from '../call.ts'
import { createProfile, editProfile, removeProfile, useProfile } from '../workflows/profiles.ts'

export const profilesHandlers: Handlers<'profiles.'> = {
  'profiles.create': createProfile,
  'profiles.remove': removeProfile,
  'profiles.edit': editProfile,
  'profiles.use': useProfile,
}
