import { join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import type { Declarations } from '../../../manifest/manifest.ts'
import { parseEntry } from '../../../marketplace/catalog-entry.ts'
import { isTable, readJson } from '../../../storage/documents.ts'
import { isFolder } from '../../../storage/files.ts'
import type { ReadTracker } from '../../../storage/read-tracker.ts'

const knownSchema = z.record(
  z.string(),
  z.object({
    installLocation: z.string().optional(),
    source: z.object({ source: z.string().optional() }).optional().catch(undefined),
  }),
)
const catalogSchema = z.object({
  metadata: z.object({ pluginRoot: z.string().optional() }).catch({}),
  plugins: z.array(z.unknown()),
})

/** What a marketplace of Claude Code's says of one of its plugins. */
export interface ClaudeEntry {
  declared?: Declarations
  /** Set where Claude Code runs the plugin from the marketplace's own folder, and not from its copy. */
  liveFolder?: string
}

/** The marketplaces that Claude Code knows, for one pass over the files. */
export class ClaudeCatalogs {
  readonly #known: z.infer<typeof knownSchema>
  readonly #tracker: ReadTracker
  readonly #catalogs = new Map<string, Promise<z.infer<typeof catalogSchema> | undefined>>()

  static async read(folder: string, tracker: ReadTracker): Promise<ClaudeCatalogs> {
    const file = join(folder, 'plugins', 'known_marketplaces.json')
    return new ClaudeCatalogs((await tracker.read(file, () => readJson(file, knownSchema))) ?? {}, tracker)
  }

  private constructor(known: z.infer<typeof knownSchema>, tracker: ReadTracker) {
    this.#known = known
    this.#tracker = tracker
  }

  folderOf(marketplace: string): string | undefined {
    return this.#known[marketplace]?.installLocation
  }

  async entryOf(name: string, marketplace: string): Promise<ClaudeEntry> {
    const folder = this.folderOf(marketplace)
    const catalog = folder === undefined ? undefined : await this.#catalogIn(folder)
    const written = catalog?.plugins.find((entry) => isTable(entry) && entry.name === name)
    const { plan } = parseEntry(written, 0, catalog?.metadata.pluginRoot ?? '')
    if (folder === undefined || !plan.ok) return {}
    const { place, declared } = plan.value
    const inPlace = /^(?:directory|file)$/.test(this.#known[marketplace]?.source?.source ?? '')
    const source = inPlace && place.kind === 'vendored' ? join(folder, place.path) : undefined
    return { declared, liveFolder: source && (await isFolder(source)) ? source : undefined }
  }

  /** A catalog that cannot be read is reported with its marketplace. */
  #catalogIn(folder: string): Promise<z.infer<typeof catalogSchema> | undefined> {
    const file = join(folder, '.claude-plugin', 'marketplace.json')
    this.#tracker.watch(file)
    const catalog =
      this.#catalogs.get(file) ??
      attempt(() => readJson(file, catalogSchema)).then((read) => (read.ok ? read.value : undefined))
    this.#catalogs.set(file, catalog)
    return catalog
  }
}
