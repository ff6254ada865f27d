import { z } from 'zod'
import { change, plugin } from './command.ts'
import { pluginStatusSchema } from './plugins.ts'

export const adoptionCommands = {
  'plugins.adopt': change({ plugin }, pluginStatusSchema),
  /** Takes Gatehouse out of every agent's files, and says what it did. */
  'agents.eject': change({}, z.array(z.string())),
}
