import { statSync } from 'node:fs'
import { isSameStamp, isSettled, type Stamp, stampOf } from './stamp.ts'

/** What single files were last read as. Each use costs one `stat`, so a write is seen without any watcher. */
export class FileCache {
  readonly #known = new Map<string, { stamp: Stamp; value: unknown }>()

  /** The value is shared, and must not be changed. `purpose` tells apart two ways of reading one file. */
  async read<T>(file: string, read: () => Promise<T>, purpose = ''): Promise<T> {
    const key = purpose + file
    const since = Date.now()
    const stamp = stampIfReadable(file)
    if (stamp === undefined) return read()
    const known = this.#known.get(key)
    if (known && isSameStamp(known.stamp, stamp)) return known.value as T
    const value = await read()
    if (isSettled(stamp, since)) this.#known.set(key, { stamp, value })
    return value
  }
}

function stampIfReadable(file: string): Stamp | undefined {
  try {
    return stampOf(statSync(file, { throwIfNoEntry: false }))
  } catch {
    // The reader meets the same error, and reports it.
    return undefined
  }
}
