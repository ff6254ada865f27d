import { z } from 'zod'
import { kinds } from '#shared/components.ts'
import { lockedPackageSchema } from '#shared/packages.ts'
import { profileItemSchema } from '#shared/profiles.ts'
import { serverModeSchema, serverSettingsSchema } from '#shared/servers.ts'
import { decisions } from '#shared/tool-policy.ts'
import { serverEntrySchema } from '../../config/server-definition.ts'
import { declarationsSchema } from '../../manifest/manifest.ts'
import { repositoryKey } from '../../marketplace/git-location.ts'
import { npmName } from '../../registry/runners.ts'

export const setupVersion = 1
/** Under `toolPolicy`, in place of an agent's id. */
export const everyAgent = 'all'

const mostEntries = 1000

function byName<Value extends z.ZodType>(
  value: Value,
  limit = mostEntries,
): z.ZodDefault<z.ZodRecord<z.ZodString, Value>> {
  return z
    .record(z.string(), value)
    .refine((entries) => Object.keys(entries).length <= limit, `is over the limit of ${limit} entries`)
    .default({})
}

const kind = z.enum(kinds)
const component: z.ZodType<string> = z.union(
  [kind, z.templateLiteral([kind, ':', z.string().min(1)])],
  'should be KIND or KIND:NAME',
)
const texts = z.array(z.string())
const source = z
  .string()
  .describe('A git URL, or a folder: relative to this file, or starting with ${HOME} or ${PROJECT}.')
const ref = z.string().optional().describe('The branch or tag that updates come from.')
const commit = z
  .string()
  .regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/, 'should be a full commit id')
  .optional()

const rights = z
  .strictObject({
    read: texts.default([]),
    write: texts.default([]),
    hosts: texts.default([]),
    steer: z.boolean().default(false),
  })
  .optional()
  .describe('Puts it in a sandbox, with these rights. Without it, it has full rights.')

const marketplaceSchema = z.strictObject({
  source,
  ref,
  commit: commit.describe('The commit of its catalog, for a computer that does not have it yet.'),
})

const pluginSchema = z.strictObject({
  version: z.string().optional(),
  description: z.string().optional(),
  source,
  ref,
  commit: commit.describe('Required for a git source.'),
  path: z.string().optional().describe("The plugin's folder in its source."),
  digest: z
    .string()
    .regex(/^sha256:[0-9a-f]{64}$/, 'should be `sha256:` and 64 hex digits')
    .describe('Files with any other digest are not installed.'),
  declared: declarationsSchema
    .optional()
    .describe('What its catalog adds to its manifest. The digest covers it.'),
  enabled: z.boolean().optional().meta({ default: true }),
  trusted: z
    .boolean()
    .optional()
    .describe('With false, it is only installed. The file itself never grants trust.'),
  off: z.array(component).optional().describe('The components that are switched off, as KIND or KIND:NAME.'),
  options: z.record(z.string(), z.string()).optional(),
  secrets: texts.optional().describe('The names of the sensitive options that it needs.'),
  rights,
})

/** All of an entry in Grok's config that is carried along. */
export const settingsSchema = serverSettingsSchema.extend(
  serverEntrySchema.pick({ tool_timeouts: true, setup: true }).shape,
)

const packageSchema = z.strictObject({
  ...lockedPackageSchema.shape,
  name: z.string().regex(npmName, 'should be the name of an npm package'),
  version: z.string().regex(/^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/, 'should be one exact version'),
})

const serverSchema = z.strictObject({
  plugin: z.string().optional().describe('The plugin that brings it. The entry then holds only switches.'),
  package: packageSchema.optional().describe('A locked npm package, whose program is the command.'),
  ...settingsSchema.shape,
  oauth: settingsSchema.shape.oauth.unwrap().strict().optional(),
  here: z.boolean().optional().describe('For this project only.'),
  enabled: z.boolean().optional().meta({ default: true }),
  disabledTools: texts.optional(),
  mode: z.strictObject(serverModeSchema.partial().shape).optional(),
  rights,
})

/** The order of the keys here is their order in the file. */
export const setupSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(setupVersion),
    marketplaces: byName(marketplaceSchema),
    plugins: byName(pluginSchema).describe('By NAME@MARKETPLACE, or NAME@direct.'),
    servers: byName(serverSchema),
    toolPolicy: byName(byName(z.enum(decisions), 5000), 20).describe(
      "By agent, or `all`: the rule for each pattern of tools' ids.",
    ),
    profiles: byName(z.array(profileItemSchema)),
    use: z
      .array(
        z.strictObject({ profile: z.string(), agent: z.string().optional(), here: z.boolean().optional() }),
      )
      .max(mostEntries)
      .default([])
      .describe('Which profile is in use: for everyone, for one agent, or in this project.'),
  })
  .meta({
    title: 'gatehouse.json',
    description: 'The plugins, servers, rules and profiles that a team uses.',
  })

export type Setup = z.infer<typeof setupSchema>
export type MarketplaceEntry = z.infer<typeof marketplaceSchema>
export type PluginEntry = z.infer<typeof pluginSchema>
export type ServerEntry = z.infer<typeof serverSchema>
export type UseEntry = Setup['use'][number]

export function setupJsonSchema(): object {
  return z.toJSONSchema(setupSchema, { io: 'input', target: 'draft-7', unrepresentable: 'any' })
}

export function splitPluginId(id: string): { name: string; marketplace: string | undefined } {
  const at = id.indexOf('@', 1)
  const marketplace = id.slice(at + 1)
  return { name: id.slice(0, at), marketplace: marketplace === 'direct' ? undefined : marketplace }
}

export function sorted(list: readonly string[] = []): string[] {
  return [...new Set(list)].toSorted()
}

export function isSameSource(a: { source: string }, b: { source: string }): boolean {
  return repositoryKey(a.source) === repositoryKey(b.source)
}
