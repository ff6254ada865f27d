import { z } from 'zod'
import { change, command, digest, plugin, switches } from './command.ts'
import { translatableSchema } from './i18n/translatable.ts'
import { pluginStatusSchema } from './plugins.ts'
import { rightsSchema } from './rights.ts'

export const adoptionCommands = {
  'adoption.preview': command(
    { plugin },
    z.object({
      plugin: pluginStatusSchema,
      /** The name of the agent that installed it. */
      agent: z.string(),
      /** Whether that agent is running it, and so keeps it until it is trusted here. */
      needsReview: z.boolean(),
      /** What comes along, and what does not. */
      notes: z.array(translatableSchema),
    }),
  ),
  /** With the digest of a review, also trusts those files, with these changes to the switches and these rights. */
  'plugins.adopt': change(
    {
      plugin,
      digest: digest.optional(),
      switches: switches.optional(),
      rights: rightsSchema.nullable().optional(),
    },
    pluginStatusSchema,
  ),
  /** Takes Gatehouse out of every agent's files, and says what it did. */
  'adoption.eject': change({}, z.array(translatableSchema)),
  /** The same in English, as the command line prints it. */
  'agents.eject': change({}, z.array(z.string())),
  /** The names of the clients that are at the gateway now. */
  'gateway.clients': command({}, z.array(z.string())),
}
