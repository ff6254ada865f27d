import { join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { readJson } from '../storage/documents.ts'
import { manifestFiles } from './load-table.ts'
import { type RelativePath, resolveInside } from './relative-path.ts'

const table = z.record(z.string(), z.unknown())
const paths = z.union([z.string(), z.array(z.string())], 'should be a path or a list of paths')
const config = z.union(
  [z.string(), table, z.array(z.union([z.string(), table]))],
  'should be a path, an object or a list of them',
)

// Grok ignores these keys, so a wrong one costs only its own components, with a warning when they are read.
const checkedLater = z.unknown().optional()

/** The places that a manifest, or a catalog entry in its stead, may override. */
export const declarationsSchema = z.object({
  skills: paths.optional(),
  commands: z.union([paths, table], 'should be a path, a list of paths or an object').optional(),
  agents: paths.optional(),
  hooks: config.optional(),
  mcpServers: config.optional(),
  lspServers: config.optional(),
  outputStyles: checkedLater,
  workflows: checkedLater,
  themes: checkedLater,
  monitors: checkedLater,
  settings: checkedLater,
  apps: checkedLater,
  /** Claude Code wants its newer kinds declared in here. */
  experimental: checkedLater,
  dependencies: checkedLater,
})
export type Declarations = z.infer<typeof declarationsSchema>

const label = z.string().optional().catch(undefined)
const bound = z.number().optional().catch(undefined)
const optionSchema = z.object({
  title: label,
  description: label,
  type: z.enum(['string', 'number', 'boolean', 'directory', 'file']).optional().catch(undefined),
  required: z.boolean().optional(),
  sensitive: z.boolean().optional(),
  min: bound,
  max: bound,
  default: z
    .union([z.string(), z.number(), z.boolean(), z.array(z.string())])
    .transform(String)
    .optional(),
})
export const manifestSchema = declarationsSchema.loose().extend({
  name: z.string().min(1, 'is empty'),
  version: label,
  description: label,
  userConfig: z.record(z.string().regex(/^\w+$/), optionSchema).optional(),
})

export type Manifest = z.infer<typeof manifestSchema> & { file: RelativePath }

/** The first manifest that exists decides: a broken one is an error, not a reason to try the next. */
export async function readManifest(root: string, files = manifestFiles): Promise<Manifest | undefined> {
  for (const file of files) {
    const real = await resolveInside(root, file)
    const manifest = real === undefined ? undefined : await readJson(join(root, real), manifestSchema)
    if (manifest) return { ...manifest, file }
  }
  return undefined
}

/** All that exist. One that is broken is an error only where it is the first. */
export async function readManifests(root: string, files = manifestFiles): Promise<Manifest[]> {
  const first = await readManifest(root, files)
  if (!first) return []
  const manifests = [first]
  for (const file of files.slice(files.indexOf(first.file) + 1)) {
    const read = await attempt(() => readManifest(root, [file]))
    if (read.ok && read.value) manifests.push(read.value)
  }
  return manifests
}

/** The form of name that Grok accepts. */
export function slug(name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[^a-z0-9-]+/g, '-')
    .slice(0, 64)
  return plain.replace(/^-+|(?<!-)-+$/g, '') || 'plugin'
}
