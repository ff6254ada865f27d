import { z } from 'zod'
import { componentSchema, exceptionSchema } from './components.ts'
import { reasonSchema, warningsSchema } from './i18n/translatable.ts'
import { rightsSchema } from './rights.ts'

export const provenanceSchema = z.object({
  source: z.string(),
  ref: z.string().optional(),
  commit: z.string().optional(),
  subdir: z.string().optional(),
  digest: z.string(),
})
export type Provenance = z.infer<typeof provenanceSchema>

const componentStatusSchema = componentSchema.extend({
  /** Its own switch. Whether it may run also depends on the gates, and on what it needs. */
  on: z.boolean(),
  /** Set if it is off only because its whole kind is. */
  offWithKind: z.literal(true).optional(),
  access: z.enum(['metadata', 'blocked', 'allowed']),
  /** Set if it would act outside any sandbox, so that a sandboxed plugin goes without it. */
  unconfinable: z.literal(true).optional(),
  /** The agents that load it by themselves though it is not allowed here. */
  bypassedBy: z.array(z.string()),
})
export type ComponentStatus = z.infer<typeof componentStatusSchema>
export type Access = ComponentStatus['access']

const gateSchema = z.object({ open: z.boolean(), ...reasonSchema.shape })
export type Gate = z.infer<typeof gateSchema>

const fileChangeSchema = z.object({
  path: z.string(),
  change: z.enum(['added', 'removed', 'modified', 'mode']),
})
export type FileChange = z.infer<typeof fileChangeSchema>

/** What an update changes, from the most far-reaching: what it may do or which commands it runs, its code, or only text. */
export const updateLevels = ['rights', 'code', 'text'] as const
export type UpdateLevel = (typeof updateLevels)[number]

/** A version that is staged beside the approved one, and does not run. */
const pendingUpdateSchema = z.object({
  version: z.string().optional(),
  commit: z.string().optional(),
  digest: z.string(),
  level: z.enum(updateLevels),
  /** New ones first. `was` is what a changed component ran before, and `on` is how its switch starts. */
  capabilities: z.array(
    z.object({
      change: z.enum(['added', 'changed', 'removed']),
      component: componentSchema,
      was: z.string().optional(),
      on: z.boolean(),
    }),
  ),
  files: z.array(fileChangeSchema),
  /** The titles of the options that it requires, and that have no value. */
  unsetOptions: z.array(z.string()),
})
export type PendingUpdate = z.infer<typeof pendingUpdateSchema>

/** A value that a plugin asks the user for. */
const pluginOptionSchema = z.object({
  key: z.string(),
  title: z.string(),
  description: z.string().optional(),
  type: z.enum(['string', 'number', 'boolean', 'directory', 'file']),
  required: z.boolean(),
  sensitive: z.boolean(),
  isSet: z.boolean(),
  /** Whether the keychain holds its value. */
  inKeychain: z.literal(true).optional(),
  /** The environment variable that its value comes from, if none is saved. */
  fromVariable: z.string().optional(),
  /** Never given for a sensitive one. */
  value: z.string().optional(),
  /** From the manifest, and so no secret. */
  default: z.string().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
})
export type PluginOption = z.infer<typeof pluginOptionSchema>

/** What an agent that finds the plugin by itself will do, whatever our verdict. */
const agentBehaviourSchema = z.object({ agent: z.string(), loads: z.boolean(), ...reasonSchema.shape })
export type AgentBehaviour = z.infer<typeof agentBehaviourSchema>

/** How a plugin will do in one agent. Its `reason` is one line: what will not work, and what the user must still do. */
export const readinessSchema = z.object({
  agent: z.string(),
  name: z.string(),
  /** Once the user has done that. */
  works: z.enum(['all', 'some', 'none']),
  /** Whether something works, and there is nothing to do. */
  ready: z.boolean(),
  ...reasonSchema.shape,
})
export type Readiness = z.infer<typeof readinessSchema>

/** Highest first. */
export const scopes = ['cli', 'project', 'user', 'install', 'config'] as const
export type Scope = (typeof scopes)[number]

const rivalSchema = z.object({ id: z.string(), origin: z.string(), root: z.string() })

export const pluginStatusSchema = z.object({
  /** `name@marketplace` for an install from a marketplace. */
  id: z.string(),
  name: z.string(),
  version: z.string().optional(),
  description: z.string().optional(),
  root: z.string(),
  /** Where it may keep data of its own. The folder need not exist. */
  dataFolder: z.string(),
  scope: z.enum(scopes),
  /** Its marketplace, or the place where it was found, in a few words. */
  origin: z.string(),
  provenance: provenanceSchema.optional(),
  enabled: z.boolean(),
  trusted: z.boolean(),
  /** A root that is trusted for its `source` is the user's own work, and is bound to no digest. */
  trustBasis: z.enum(['grant', 'source']),
  gates: z.object({ source: gateSchema, enabled: gateSchema, trust: gateSchema }),
  /** Of the files as they are now. A grant names the digest that was reviewed. */
  digest: z.string().optional(),
  fileCount: z.number(),
  /** How the files differ from those that were approved. */
  changes: z.array(fileChangeSchema),
  components: z.array(componentStatusSchema),
  /** Manifest keys, files and folders that no agent is known to load. */
  unknown: z.array(z.string()),
  except: z.array(exceptionSchema),
  /** Those of its sandbox. Without them it has full rights. */
  rights: rightsSchema.optional(),
  /** Of any of its components. */
  bypassedBy: z.array(z.string()),
  ...warningsSchema.shape,
  /** The plugin that holds the same name from a higher source. A plugin that loses runs nothing. */
  losesTo: rivalSchema.optional(),
  winsOver: z.array(rivalSchema),
  /** Under the name that the first release gave it. */
  outlook: z.array(agentBehaviourSchema),
  /** Whether another agent installed it, so that it can be moved into our store. */
  adoptable: z.boolean(),
  options: z.array(pluginOptionSchema),
  update: pendingUpdateSchema.optional(),
  /** The digest of the version that the user skipped, while the last check found none newer. */
  skipped: z.string().optional(),
  /** The version that a rollback returns to. */
  previous: z
    .object({
      version: z.string().optional(),
      commit: z.string().optional(),
      digest: z.string(),
      /** Whether the plugin would be trusted after the rollback. */
      trusted: z.boolean(),
    })
    .optional(),
})
export type PluginStatus = z.infer<typeof pluginStatusSchema>

export const pluginFileSchema = z.object({
  path: z.string(),
  size: z.number(),
  executable: z.boolean(),
  target: z.string().optional(),
})
export type PluginFile = z.infer<typeof pluginFileSchema>

/** What can be shown of a file. A picture's `data` is in base64. */
export const fileViewSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('picture'), mimeType: z.string(), data: z.string() }),
  z.object({ kind: z.literal('link'), target: z.string() }),
  z.object({ kind: z.enum(['binary', 'too-large']) }),
])
export type FileView = z.infer<typeof fileViewSchema>
