import { z } from 'zod'
import { problemSchema } from './errors.ts'
import { translatableSchema, warningsSchema } from './i18n/translatable.ts'

/** For files that people also edit, where `Claude` would be a rule for nobody. */
export const agentIdSchema = z
  .string()
  .regex(/^[a-z][a-z\d-]*$/, 'should be the id of an agent, such as `claude`')

/** How the aggregate endpoint offers tools: through `search_tool` and `use_tool`, or all by id. */
export const toolModeSchema = z.enum(['search', 'all'])
export type ToolMode = z.infer<typeof toolModeSchema>

/** How an agent gets its servers: through the aggregate endpoint, or by an entry for each under its own name. */
export const agentModeSchema = z.enum([...toolModeSchema.options, 'each'])
export type AgentMode = z.infer<typeof agentModeSchema>

export const agentStatusSchema = z.object({
  id: z.string(),
  name: z.string(),
  detected: z.boolean(),
  connected: z.boolean(),
  tools: agentModeSchema.optional(),
  /** The ways in which it can be given servers. */
  modes: z.array(agentModeSchema),
  /** Whether it has permission rules and hooks of its own, which go by the names of tools. */
  hasRules: z.boolean(),
  /** The config file that holds, or would hold, our entry. */
  file: z.string(),
  /** Whether it can be given plugins as well as servers. */
  takesPlugins: z.boolean(),
  /** The plugins whose views are registered with it. */
  delivered: z.array(z.string()),
  /** The ids of our servers that it loads by itself, and so is not offered again. */
  direct: z.array(z.string()),
  /** Servers in its own files. `taken` is set where we have one of that name, and `id` adds its project or profile. */
  importable: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      target: z.string(),
      taken: z.boolean(),
      imported: z.boolean(),
    }),
  ),
  /** The names of its own entries that could point at the gateway instead, and of those that now do. */
  movable: z.array(z.string()),
  moved: z.array(z.string()),
  /** What has changed that a running copy of it will not notice, and how to make it. */
  reload: z.string().optional(),
  translatableReload: translatableSchema.optional(),
  ...warningsSchema.shape,
  problem: problemSchema.optional(),
})
export type AgentStatus = z.infer<typeof agentStatusSchema>

/** One file that would change, as a unified diff with secrets masked. */
export const fileEditSchema = z.object({ file: z.string(), diff: z.string() })
export type FileEdit = z.infer<typeof fileEditSchema>

export const gatewayStatusSchema = z.object({
  /** Absent while no host listens. */
  url: z.string().optional(),
  /** The file that holds the bearer token. */
  tokenFile: z.string(),
  problem: problemSchema.optional(),
})
export type GatewayStatus = z.infer<typeof gatewayStatusSchema>
