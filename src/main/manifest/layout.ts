import { join } from 'node:path'
import { z } from 'zod'
import { groupBy } from '#shared/collections.ts'
import { attempt, GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg, rewrite, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable, readJson } from '../storage/documents.ts'
import { invalidFile } from '../storage/files.ts'
import type { Place } from './dialects.ts'
import { type ConfigKind, type FolderKind, type LoadedKind, loadTable } from './load-table.ts'
import type { Manifest } from './manifest.ts'
import { type RelativePath, relativePath, resolveInside } from './relative-path.ts'

const mostEntries = 1000

/** For hooks, servers, declared paths and whatever else a plugin can list many of in one file. */
export function checkEntryCount(count: number, file: string): void {
  if (count > mostEntries)
    throw invalidFile(
      file,
      msg('it lists more than the limit of {limit} entries', { limit: mostEntries.toLocaleString('en') }),
    )
}

export function isBundleFile(path: string): boolean {
  return /\.(?:mcpb|dxt)$/i.test(path)
}

export interface Config extends Pick<Place, 'takesEvents'> {
  document: unknown
  file: RelativePath
}

export async function resolveDeclared(root: string, written: string): Promise<RelativePath | undefined> {
  return resolveInside(root, relativePath(written.replace(/^\$\{(GROK|CLAUDE)_PLUGIN_ROOT\}\//, '')))
}

/** Finds each kind of component in a plugin, given the places that its dialect names. */
export class Layout {
  /** Every config file that was looked at, readable or not. */
  readonly configFiles = new Set<RelativePath>()
  readonly replacedFiles: RelativePath[] = []
  /** What the manifests of its bundles ask the user for. */
  readonly bundleOptions: NonNullable<Manifest['userConfig']> = {}
  readonly warnings: Translatable[] = []
  readonly #root: string
  readonly #placesOf: (kind: LoadedKind) => Place[]

  constructor(root: string, placesOf: (kind: LoadedKind) => Place[]) {
    this.#root = root
    this.#placesOf = placesOf
  }

  /** Whether the default place is the only one. */
  isDefault(kind: LoadedKind): boolean {
    const [first, ...more] = this.#placesOf(kind)
    return first !== undefined && !first.file && more.length === 0
  }

  /** `tables` name commands one by one. No other kind has that form. */
  async folders(kind: FolderKind): Promise<{ paths: RelativePath[]; tables: Config[] }> {
    const paths = new Set<RelativePath>()
    const tables: Config[] = []
    for (const { item, file } of this.#places(kind)) {
      if (!file) paths.add(loadTable[kind].path)
      else if (typeof item === 'string') {
        const path = await this.#resolve(kind, item, file)
        if (path !== undefined) paths.add(path)
      } else if (kind === 'commands' && isTable(item)) tables.push({ document: item, file })
      else this.warnings.push(msg('{file}: `{kind}` should be a path or a list of paths.', { file, kind }))
    }
    return { paths: [...paths], tables }
  }

  /** Highest first. */
  async configs(kind: ConfigKind): Promise<Config[]> {
    const fallback = await resolveInside(this.#root, loadTable[kind].path)
    if (fallback !== undefined) this.configFiles.add(fallback)
    const read = new Set<RelativePath>()
    const configs: Config[] = []
    for (const { item, file: declaring, takesEvents } of this.#places(kind)) {
      if (declaring && typeof item !== 'string') {
        configs.push({ document: item, file: declaring, takesEvents })
        continue
      }
      if (declaring && kind === 'mcpServers' && /^https?:\/\//i.test(String(item))) {
        this.warnings.push(
          msg(
            '{file}: the bundle at {url} is not among the files that you review, and is left out. Download it, and install it as a server.',
            { file: declaring, url: String(item) },
          ),
        )
        continue
      }
      const file = declaring ? await this.#resolve(kind, String(item), declaring) : fallback
      if (file === undefined || read.has(file)) continue
      read.add(file)
      this.configFiles.add(file)
      const document = await this.tolerate(() =>
        kind === 'mcpServers' && isBundleFile(file)
          ? this.#readBundle(file)
          : readJson(join(this.#root, file), z.unknown()),
      )
      if (document !== undefined) configs.push({ document, file })
    }
    if (fallback !== undefined && !read.has(fallback)) this.replacedFiles.push(fallback)
    return configs
  }

  /** A component that cannot be read is left out with a warning, and so never loads. */
  async tolerate<T>(read: () => T | Promise<T>): Promise<T | undefined> {
    const outcome = await attempt(read)
    if (outcome.ok) return outcome.value
    this.warnings.push(
      rewrite(messageOf(outcome.problem), (text) => text.replaceAll(join(this.#root, '/'), '')),
    )
    return undefined
  }

  async #readBundle(file: RelativePath): Promise<unknown> {
    // Few plugins have one, and its libraries are slow to load.
    const { readPluginBundle } = await import('./bundle.ts')
    const { servers, options } = await readPluginBundle(join(this.#root, file))
    Object.assign(this.bundleOptions, options)
    return { mcpServers: servers }
  }

  #places(kind: LoadedKind): Place[] {
    const places = this.#placesOf(kind)
    for (const [file, declared] of groupBy(places, (place) => place.file ?? []))
      checkEntryCount(declared.length, join(this.#root, file))
    return places
  }

  async #resolve(kind: LoadedKind, written: string, file: string): Promise<RelativePath | undefined> {
    try {
      const path = await resolveDeclared(this.#root, written)
      if (path === undefined)
        this.warnings.push(
          msg('{file}: `{kind}` names {written}, which does not exist.', { file, kind, written }),
        )
      return path
    } catch (error) {
      throw new GatehouseError(
        'unsafe-path',
        msg('{file}, `{kind}`: {cause}', {
          file: join(this.#root, file),
          kind,
          cause: messageOf(toProblem(error)),
        }),
      )
    }
  }
}
