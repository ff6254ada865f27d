import { settingsStore } from '../../config/settings.ts'
import type { Handlers } from '../call.ts'

export const settingsHandlers: Handlers<'settings.'> = {
  'settings.update': async ({ homes }, { settings }) => {
    await settingsStore(homes).update((data) => void Object.assign(data.settings, settings))
  },
}
