import type { Handlers } from '../call.ts'
import { createProfile, editProfile, removeProfile, useProfile } from '../workflows/profiles.ts'

export const profileHandlers: Handlers<'profiles.' | 'setup.'> = {
  'profiles.create': createProfile,
  'profiles.remove': removeProfile,
  'profiles.edit': editProfile,
  'profiles.use': useProfile,
  'setup.save': async (context, input) => (await import('../setup/save.ts')).saveSetup(context, input),
  'setup.check': async (context, input) => (await import('../setup/review.ts')).checkSetup(context, input),
  'setup.review': async (...all) => (await import('../setup/review.ts')).reviewSetup(...all),
  'setup.apply': async (...all) => (await import('../setup/apply.ts')).applySetup(...all),
  'setup.discard': async ({ homes }) => (await import('../setup/checkouts.ts')).discardCheckouts(homes),
}
