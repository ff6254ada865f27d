import { z } from 'zod'
import { agentModeSchema } from './agents.ts'
import { type Label, reasonSchema } from './i18n/translatable.ts'

const charactersPerToken = 4

export function estimateTokens(text: string): number {
  return Math.ceil(text.length / charactersPerToken)
}

export const howEstimated: Label =
  'These are estimates, at four characters to a token. They count what a model is offered before any work: tool definitions, servers’ instructions, and the names and descriptions of skills, commands and agents. An agent with a tool search of its own may load less.'

const usageSchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('used'), count: z.number(), lastAt: z.number() }),
  /** Activity would have seen any use of it from then on, and has none. */
  z.object({ state: z.literal('unused'), since: z.number() }),
  z.object({ state: z.literal('unknown'), ...reasonSchema.shape }),
  z.object({ state: z.literal('off') }),
])
export type Usage = z.infer<typeof usageSchema>

const costSchema = z.object({
  id: z.string(),
  name: z.string(),
  tokens: z.number(),
  /** The ids of the servers that are missing from `tokens`, since their tools are not known. */
  uncounted: z.array(z.string()),
})
export type Cost = z.infer<typeof costSchema>

const switchableSchema = costSchema.extend({ enabled: z.boolean(), usage: usageSchema })

export const costsSchema = z.object({
  /** The start of the time that `usage` speaks of. Absent while Activity is empty. */
  since: z.number().optional(),
  /** Each with all its tools listed, under the rules for every agent. */
  servers: z.array(
    switchableSchema.extend({
      plugin: z.string().optional(),
      toolCount: z.number(),
      unusedTools: z.array(z.object({ id: z.string(), tokens: z.number() })),
    }),
  ),
  /** Each with its servers. */
  plugins: z.array(switchableSchema),
  /** `tokens` is with every tool listed, and `searchTokens` in search mode. */
  profiles: z.array(costSchema.extend({ searchTokens: z.number() })),
  /** Those that are connected, each under its own mode, rules and profile. */
  agents: z.array(costSchema.extend({ mode: agentModeSchema, profile: z.string().optional() })),
})
export type Costs = z.infer<typeof costsSchema>

export const usualDays = 30
