import { z } from 'zod'
import { componentSchema, kindSchema } from './components.ts'
import { problemSchema } from './errors.ts'
import { translatableSchema, warningsSchema } from './i18n/translatable.ts'

export const marketplaceSchema = z.object({
  /** The catalog's own name. */
  name: z.string(),
  source: z.string(),
  kind: z.enum(['folder', 'git']),
  /** The branch, tag or commit that it follows, unless that is the default branch. */
  ref: z.string().optional(),
  description: z.string().optional(),
  entryCount: z.number(),
  commit: z.string().optional(),
  fetchedAt: z.number().optional(),
  problem: problemSchema.optional(),
})
export type MarketplaceStatus = z.infer<typeof marketplaceSchema>

export const suggestionSchema = z.object({
  title: z.string(),
  description: translatableSchema,
  source: z.string(),
  offline: z.boolean(),
})
export type Suggestion = z.infer<typeof suggestionSchema>

export const listingSchema = z.object({
  id: z.string(),
  name: z.string(),
  marketplace: z.string(),
  description: z.string().optional(),
  version: z.string().optional(),
  category: z.string().optional(),
  author: z.string().optional(),
  homepage: z.string().optional(),
  keywords: z.array(z.string()),
  /** Set where the plugin's files are in another repository. */
  remote: z
    .object({
      url: z.string(),
      ref: z.string().optional(),
      sha: z.string().optional(),
      subdir: z.string().optional(),
    })
    .optional(),
  installable: z.boolean(),
  problem: z.string().optional(),
  /** The same as `problem`. */
  translatable: translatableSchema.optional(),
  /** Counted from its files, where those are in the marketplace itself. */
  counts: z.record(kindSchema, z.number()).optional(),
  /** What the marketplace says a remote plugin holds. Never a basis for trust. */
  advertised: z.record(kindSchema, z.number()).optional(),
})
export type Listing = z.infer<typeof listingSchema>

export const inspectionSchema = z.object({
  /** An install that names it gets these files or none. */
  digest: z.string(),
  readme: z.string().optional(),
  commit: z.string().optional(),
  fileCount: z.number(),
  components: z.array(componentSchema),
  ...warningsSchema.shape,
})
export type Inspection = z.infer<typeof inspectionSchema>
