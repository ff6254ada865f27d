import { Hasher } from '../manifest/digest.ts'
import { FolderCache, type Reading } from '../storage/folder-cache.ts'
import { FolderStamps } from '../storage/folder-stamps.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { type PluginFileOptions, readPluginFiles } from './plugin-files.ts'
import type { PluginFiles } from './plugin.ts'

/** Such as `EMFILE: too many open files`, which may be over by the next reading though no file has changed. */
const systemError = /\bE[A-Z]{2,}: /

/** Reads a plugin only if one of its files or folders has changed since any Gatehouse process last did. */
export class PluginReader {
  readonly #hasher = new Hasher()
  readonly #cache: FolderCache<PluginFiles>

  constructor(homes: Homes) {
    this.#cache = new FolderCache(homes, 'plugins')
  }

  /** Gives the same object for as long as the plugin stays the same. */
  async read(root: string, options: PluginFileOptions, tracker: ReadTracker): Promise<Reading<PluginFiles>> {
    const key = JSON.stringify([root, options.declared, options.loadedByClaude, options.ownWork])
    const last = this.#cache.last(key)
    const reading = last?.stamps.hold() ? last : await this.#readAgain(key, root, options)
    tracker.folders.add(reading.stamps)
    return reading
  }

  save(): Promise<void> {
    return this.#cache.save()
  }

  async #readAgain(key: string, root: string, options: PluginFileOptions): Promise<Reading<PluginFiles>> {
    const since = Date.now()
    const value = await readPluginFiles(root, options, this.#hasher)
    const reading = { value, stamps: FolderStamps.take(root, pathsRead(value), value.tree.folders, since) }
    if (!value.warnings.some((warning) => systemError.test(warning))) this.#cache.set(key, reading)
    this.#hasher.keepOnly(new Set(this.#cache.roots()))
    return reading
  }
}

/** A manifest may also point into a folder that the tree skips. */
function pathsRead({ tree, folders, configFiles, parts }: PluginFiles): string[] {
  return [
    ...tree.folders,
    ...tree.files.map(({ path }) => path),
    ...Object.values(folders).flat(),
    ...configFiles,
    ...parts.map(({ component }) => component.file),
  ]
}
