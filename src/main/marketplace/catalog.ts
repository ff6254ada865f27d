import { join } from 'node:path'
import { z } from 'zod'
import { attempt, GatehouseError, type Problem, toProblem, withHint } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { readManifest } from '../manifest/manifest.ts'
import { relativePath, resolveInside } from '../manifest/relative-path.ts'
import { isTable, readJson } from '../storage/documents.ts'
import { isFolder, listFolder } from '../storage/files.ts'
import { type CatalogEntry, parseEntry } from './catalog-entry.ts'

const maxCatalogEntries = 50_000
export const indexFiles = ['.grok-plugin/marketplace.json', '.claude-plugin/marketplace.json'].map(
  relativePath,
)

const label = z.string().optional().catch(undefined)
const indexSchema = z.object({
  name: label,
  description: label,
  pluginRoot: label,
  metadata: z.object({ description: label, pluginRoot: label }).catch({}),
  renames: z.record(z.string(), z.string().nullable()).catch({}),
  plugins: z.array(z.unknown()).default([]),
})
type Index = z.infer<typeof indexSchema>

export interface Catalog {
  name: string | undefined
  description: string | undefined
  entryCount: number
  /** Parsed when first read: every start opens every catalog, and most need only its name and size. */
  readonly entries: CatalogEntry[]
  /** From a plugin's former name to its present one. */
  renames: Index['renames']
  /** Why the index was passed over for a scan of `plugins/`. */
  problem?: Problem
}

/** Reads the marketplace in the canonical folder `root`: its index, or failing that its `plugins/` folder. */
export async function readCatalog(root: string): Promise<Catalog> {
  const read = await attempt(() => readIndex(root))
  const index = read.ok ? read.value : undefined
  const written = index?.plugins ?? (await scanPlugins(root))
  if (written.length > maxCatalogEntries) {
    throw new GatehouseError(
      'too-large',
      msg('{root} lists more than the limit of {limit} plugins.', {
        root,
        limit: maxCatalogEntries.toLocaleString('en'),
      }),
    )
  }
  const pluginRoot = index?.metadata.pluginRoot ?? index?.pluginRoot ?? ''
  const listsSkills = written.some((entry) => isTable(entry) && entry.name === defaultSkills.name)
  const added = !listsSkills && (await isFolder(join(root, defaultSkills.source))) ? [defaultSkills] : []
  const entryCount = written.length + added.length
  let entries: CatalogEntry[] | undefined

  if (!index && entryCount === 0) {
    if (!read.ok) throw GatehouseError.from(read.problem)
    throw new GatehouseError(
      'not-found',
      msg('{root} is not a marketplace: it has no {list}, and nothing in plugins/.', {
        root,
        list: indexFiles.join(' or '),
      }),
    )
  }
  return {
    name: index?.name?.trim() || undefined,
    description: index?.description ?? index?.metadata.description,
    entryCount,
    get entries() {
      return (entries ??= withoutRepeats([
        ...written.map((entry, position) => parseEntry(entry, position, pluginRoot)),
        ...added.map((entry) => parseEntry(entry, written.length, '')),
      ]))
    },
    renames: index?.renames ?? {},
    problem: read.ok ? undefined : withHint(read.problem, 'The folders in plugins/ are listed instead.'),
  }
}

const defaultSkills = {
  name: 'default-skills',
  description: 'The skills that this marketplace offers outside any plugin.',
  source: './default-skills',
  skills: './',
}

async function readIndex(root: string): Promise<Index | undefined> {
  for (const file of indexFiles) {
    if ((await resolveInside(root, file)) !== undefined) return readJson(join(root, file), indexSchema)
  }
  return undefined
}

async function scanPlugins(root: string): Promise<unknown[]> {
  const folder = await resolveInside(root, relativePath('plugins'))
  const entries: unknown[] = []
  for (const name of folder === undefined ? [] : await listFolder(join(root, folder))) {
    if (name.startsWith('.') || !(await isFolder(join(root, 'plugins', name)))) continue
    // A manifest that cannot be read is reported on its entry, when the entry's files are looked at.
    const read = await attempt(() => readManifest(join(root, 'plugins', name)))
    const manifest = read.ok ? read.value : undefined
    entries.push({
      name: manifest?.name ?? name,
      version: manifest?.version,
      description: manifest?.description,
      source: `plugins/${name}`,
    })
  }
  return entries
}

function withoutRepeats(entries: CatalogEntry[]): CatalogEntry[] {
  const problem = toProblem(
    new GatehouseError('conflict', 'An earlier entry of this catalog has the same name.'),
  )
  const seen = new Set<string>()
  return entries.map((entry) => {
    const repeated = seen.has(entry.name)
    seen.add(entry.name)
    return repeated ? { ...entry, plan: { ok: false, problem } } : entry
  })
}
