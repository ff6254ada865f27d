import { z } from 'zod'
import { command, server } from './command.ts'
import { jsonObjectSchema, toolResultSchema } from './tools.ts'

export const appsCommands = {
  /** A call by a server's interface, which reaches only the tools that this server offers to it. */
  'apps.call': command({ server, name: z.string(), input: jsonObjectSchema }, toolResultSchema),
  /** Serves a tool's interface at an address of its own, in place of any other. */
  'desktop.openApp': command(
    { tool: z.string() },
    z.object({
      url: z.string(),
      /** The origins that it may reach, and those that it asked for in vain. */
      origins: z.array(z.string()),
      withheld: z.array(z.string()),
    }),
  ),
}
