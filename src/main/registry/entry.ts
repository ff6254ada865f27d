import { z } from 'zod'

// Publishers write these, and registries accept more than their schema does. So a wrong field costs only itself.
const text = z.string().optional().catch(undefined)
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String)
const flag = z.boolean().optional().catch(undefined)
const mostItems = 500

function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodPipe<z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>>, z.ZodType<z.output<Item>[]>> {
  return z
    .array(item)
    .max(mostItems)
    .nullish()
    .transform((items) => items ?? [])
}

const variableSchema = z.object({
  description: text,
  isRequired: flag,
  isSecret: flag,
  format: text,
  value: scalar.optional().catch(undefined),
  default: scalar.optional().catch(undefined),
  placeholder: text,
  choices: z.array(scalar).optional().catch(undefined),
})
const variables = z.record(z.string(), variableSchema).optional().catch(undefined)

/** An argument, a variable or a header. */
const declaredSchema = variableSchema.extend({
  type: text,
  name: text,
  valueHint: text,
  isRepeated: flag,
  variables,
})
export type Declared = z.infer<typeof declaredSchema>

export const remoteSchema = z.object({
  type: z.string(),
  url: text,
  headers: listOf(declaredSchema),
  variables,
})
export type Remote = z.infer<typeof remoteSchema>

export const packageSchema = z.object({
  registryType: z.string(),
  registryBaseUrl: text,
  identifier: z.string(),
  version: text,
  fileSha256: text,
  runtimeHint: text,
  transport: remoteSchema.prefault({ type: 'stdio' }),
  runtimeArguments: listOf(declaredSchema),
  packageArguments: listOf(declaredSchema),
  environmentVariables: listOf(declaredSchema),
})
export type Package = z.infer<typeof packageSchema>

const officialKey = 'io.modelcontextprotocol.registry/official'
const stateSchema = z.object({
  status: z.enum(['active', 'deprecated', 'deleted']).optional().catch(undefined),
  updatedAt: text,
  isLatest: flag,
})

/** One item of `GET /v0.1/servers`. Its ways are read only when they are wanted. */
export const entrySchema = z
  .object({
    server: z.object({
      name: z.string().regex(/^[^\s@\p{C}]{1,200}$/u),
      title: text,
      version: scalar,
      description: text,
      websiteUrl: text,
      repository: z.object({ url: text }).optional().catch(undefined),
      remotes: listOf(z.unknown()).catch([]),
      packages: listOf(z.unknown()).catch([]),
    }),
    _meta: z
      .object({ [officialKey]: stateSchema })
      .optional()
      .catch(undefined),
  })
  .transform(({ server, _meta }) => ({ ...server, ..._meta?.[officialKey] }))
export type Entry = z.infer<typeof entrySchema>
