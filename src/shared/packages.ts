import { z } from 'zod'
import { problemSchema } from './errors.ts'
import { translatableSchema } from './i18n/translatable.ts'
import { rightsSchema } from './rights.ts'

export const officialRegistry = { name: 'official', url: 'https://registry.modelcontextprotocol.io' }

export const registrySchema = z.object({
  name: z.string(),
  /** The part before `/v0.1/servers`. */
  url: z.string(),
  entryCount: z.number(),
  /** When its copy last changed, or was found to be up to date. */
  fetchedAt: z.number().optional(),
  /** Where the next update starts. It moves only once every page has been read. */
  updatedSince: z.string().optional(),
  /** The entries that the last update could not read. */
  unreadable: z.number().optional(),
  /** Why the last update did not finish. */
  problem: problemSchema.optional(),
})
export type Registry = z.infer<typeof registrySchema>

const viaSchema = z.enum(['remote', 'npm', 'pypi', 'oci', 'nuget', 'mcpb'])
export type Via = z.infer<typeof viaSchema>
export const vias = viaSchema.options

/** One field of a way's form. */
const inputSchema = z.object({
  key: z.string(),
  required: z.boolean(),
  secret: z.boolean(),
  default: z.string().optional(),
  /** For a bundle's input that takes several values. `default` is then the first. */
  defaults: z.array(z.string()).optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  example: z.string().optional(),
  format: z.enum(['number', 'boolean', 'path']).optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  choices: z.array(z.string()).optional(),
  repeated: z.boolean().optional(),
})
export type WayInput = z.infer<typeof inputSchema>

/** One way to run a server. */
const waySchema = z.object({
  via: viaSchema,
  /** Its address or package, which tells it from the entry's others. */
  target: z.string(),
  transport: z.string(),
  /** Why it cannot be used on any machine. */
  problem: translatableSchema.optional(),
  inputs: z.array(inputSchema),
})

/** What a list shows of a registry's entry. */
export const serverListingSchema = z.object({
  /** `namespace/name`. The registry has checked that the publisher owns the namespace. */
  id: z.string(),
  registry: z.string(),
  title: z.string().optional(),
  version: z.string(),
  description: z.string(),
  status: z.enum(['active', 'deprecated', 'deleted']),
  vias: z.array(viaSchema),
})
export type ServerListing = z.infer<typeof serverListingSchema>

export const serverPageSchema = serverListingSchema.extend({
  repository: z.string().optional(),
  website: z.string().optional(),
  ways: z.array(waySchema),
})
export type ServerPage = z.infer<typeof serverPageSchema>

/** Tells a listing from one of the same id in another registry. */
export function listingKey({ id, registry }: Pick<ServerListing, 'id' | 'registry'>): string {
  return `${id}@${registry}`
}

export function publisherOf(id: string): string {
  return id.slice(0, Math.max(0, id.indexOf('/')))
}

export const installRequestSchema = z.object({
  /** A listing's id or key, or the full path of a bundle. */
  source: z.string(),
  /** A kind of way, or a way's number from 1. Without it, the first that can be used here. */
  via: z.string().optional(),
  values: z.record(z.string(), z.array(z.string())).optional(),
  /** The keys of secrets that are read from the environment at each start, and not kept in the keychain. */
  fromEnvironment: z.array(z.string()).optional(),
})
export type InstallRequest = z.infer<typeof installRequestSchema>

const stringMap = z.record(z.string(), z.string())

/** What a server will be given. A secret appears as `${VARIABLE}`. */
const definitionSchema = z.object({
  name: z.string(),
  via: viaSchema,
  /** Absent where only the package can say, as it has not been fetched. */
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  env: stringMap.optional(),
  url: z.string().optional(),
  headers: stringMap.optional(),
  package: z.object({ name: z.string(), version: z.string() }).optional(),
})
export type Definition = z.infer<typeof definitionSchema>

export const installPlanSchema = z.object({
  definition: definitionSchema,
  /** The number of the way, from 1. */
  way: z.number(),
  inputs: z.array(inputSchema),
  /** The keys of required inputs that have no value yet. */
  missing: z.array(z.string()),
  /** Why a value that was given will not do. */
  invalid: problemSchema.optional(),
  /** Set for a registry's bundle until it has been fetched, since its manifest may ask for more. */
  unfetched: z.boolean().optional(),
  publisher: z.string().optional(),
  notes: z.array(translatableSchema),
  /** A first guess at its rights. Absent where no sandbox can hold it. */
  rights: rightsSchema.optional(),
  /** Changes with the entry or the bundle, and not with the values. */
  digest: z.string(),
})
export type InstallPlan = z.infer<typeof installPlanSchema>

export const installScriptSchema = z.object({ package: z.string(), event: z.string(), command: z.string() })
export type InstallScript = z.infer<typeof installScriptSchema>

/** Where an installed server's code came from. */
export const packageStatusSchema = z.object({
  via: viaSchema.exclude(['remote']),
  name: z.string(),
  version: z.string(),
  integrity: z.string().optional(),
  digest: z.string(),
  publisher: z.string().optional(),
  /** The key of the listing that it was installed from. */
  listing: z.string().optional(),
  /** Where its files are, if Gatehouse keeps and checks them. */
  folder: z.string().optional(),
  dependencyCount: z.number(),
  scripts: z.array(installScriptSchema),
  scriptsRan: z.boolean(),
  /** The version that a rollback restores. */
  previous: z.string().optional(),
  /** A newer version, which is staged and does not run until it is accepted. */
  update: z
    .object({
      version: z.string(),
      digest: z.string(),
      publisher: z.string().optional(),
      newDependencies: z.array(z.string()),
      scripts: z.array(installScriptSchema.extend({ isNew: z.boolean() })),
      /** What it would run, where that is not what runs now. */
      runs: z.string().optional(),
    })
    .optional(),
})
export type PackageStatus = z.infer<typeof packageStatusSchema>

/** Enough to install the same npm package on another computer. */
export const lockedPackageSchema = z.object({
  name: z.string(),
  version: z.string(),
  integrity: z.string().optional(),
  /** Which of its programs to run, where that is not the one that npx would choose. */
  bin: z.string().optional(),
  /** npm's lock file, which names no registry. */
  lock: z.record(z.string(), z.unknown()).optional(),
})
export type LockedPackage = z.infer<typeof lockedPackageSchema>
