import { z } from 'zod'
import { toolRuleSchema } from './tool-policy.ts'

export const jsonObjectSchema = z.record(z.string(), z.unknown())
export type JsonObject = z.infer<typeof jsonObjectSchema>

export const toolSchema = z.object({
  id: z.string(),
  /** Those that it has when plugins with a server of the same name come or go. */
  otherIds: z.array(z.string()).optional(),
  server: z.string(),
  name: z.string(),
  title: z.string().optional(),
  description: z.string(),
  inputSchema: jsonObjectSchema,
  enabled: z.boolean(),
  modelVisible: z.boolean(),
  /** Set if it is enabled, and offered only to agents that host MCP Apps. */
  appOnly: z.boolean().optional(),
  /** Set if its server's own interface may not call it. */
  hiddenFromApps: z.boolean().optional(),
  /** Set while it differs from what was last accepted. */
  change: z.enum(['added', 'changed']).optional(),
  /** Whether that change keeps it from being called. */
  held: z.boolean().optional(),
  /** The rule that decides it for this caller. Without one it is allowed. */
  rule: toolRuleSchema.optional(),
  /** Set if its server says that it changes nothing. */
  readOnly: z.boolean().optional(),
  uiResourceUri: z.string().optional(),
  /** A rough count of what its definition adds to a model's context. */
  tokens: z.number(),
})
export type Tool = z.infer<typeof toolSchema>

export const toolChangeSchema = z.object({
  name: z.string(),
  /** Set for the server's own instructions, which belong to no tool. */
  ofServer: z.boolean().optional(),
  change: z.enum(['added', 'changed', 'removed']),
  /** Of its whole definition, in unified form. */
  diff: z.string(),
  fingerprint: z.string(),
})
export type ToolChange = z.infer<typeof toolChangeSchema>

export const resourceContentsSchema = z.looseObject({
  uri: z.string(),
  mimeType: z.string().nullish(),
  text: z.string().nullish(),
  blob: z.string().nullish(),
})
export type ResourceContents = z.infer<typeof resourceContentsSchema>

const contentSchema = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('text'), text: z.string() }),
  z.looseObject({ type: z.enum(['image', 'audio']), data: z.string(), mimeType: z.string() }),
  z.looseObject({ type: z.literal('resource_link'), uri: z.string(), name: z.string() }),
  z.looseObject({ type: z.literal('resource'), resource: resourceContentsSchema }),
])
export type Content = z.infer<typeof contentSchema>

export const toolResultSchema = z.looseObject({
  content: z.array(contentSchema),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
})
export type ToolResult = z.infer<typeof toolResultSchema>

export const resourceSchema = z.object({
  uri: z.string(),
  name: z.string(),
  description: z.string().optional(),
})

export const promptSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  arguments: z
    .array(
      z.object({ name: z.string(), description: z.string().optional(), required: z.boolean().optional() }),
    )
    .optional(),
})
export type Prompt = z.infer<typeof promptSchema>

export const promptMessageSchema = z.object({ role: z.string(), content: contentSchema })

/** Something a server asks of the person while their call is running. */
export const questionSchema = z.discriminatedUnion('mode', [
  z.object({ mode: z.literal('form'), server: z.string(), message: z.string(), schema: jsonObjectSchema }),
  z.object({ mode: z.literal('url'), server: z.string(), message: z.string(), url: z.string() }),
])
export type Question = z.infer<typeof questionSchema>

export const answerSchema = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
    .optional(),
})
export type Answer = z.infer<typeof answerSchema>
