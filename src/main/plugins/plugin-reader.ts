import { Hasher } from '../manifest/digest.ts'
import { FolderCache, type Reading } from '../storage/folder-cache.ts'
import { FolderStamps } from '../storage/folder-stamps.ts'
import type { Homes } from '../storage/homes.ts'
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
  async read(root: string, options: PluginFileOptions): Promise<Reading<PluginFiles>> {
    const { declared, loadedByClaude, loadedByGrok, ownWork } = options
    const key = JSON.stringify([root, declared, loadedByClaude, loadedByGrok, ownWork])
    const last = this.#cache.last(key)
    // We only ever make or remove such a folder whole, so this sees our own writes before a watcher has reported them.
    return last?.stamps.areCurrent() && last.stamps.isSameRoot() ? last : this.#readAgain(key, root, options)
  }

  save(): Promise<void> {
    return this.#cache.save()
  }

  async #readAgain(key: string, root: string, options: PluginFileOptions): Promise<Reading<PluginFiles>> {
    const since = Date.now()
    const value = await readPluginFiles(root, options, this.#hasher)
    const stamps = FolderStamps.take(root, pathsRead(value), value.tree.folders, since)
    const reading = { value, stamps }
    if (value.warnings.some((warning) => systemError.test(warning))) stamps.saved.settled = false
    this.#cache.set(key, reading)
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
