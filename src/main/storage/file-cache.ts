import { statSync } from 'node:fs'
import { readText } from './files.ts'
import { isSameStamp, isSettled, type Stamp, stampOf } from './stamp.ts'

interface Entry {
  /** Absent if it would prove nothing, in which case the text is compared. */
  stamp: Stamp | undefined
  text: string | undefined
  value: unknown
}

/** What single files were last parsed as. Each use costs one `stat`, so a write is seen without any watcher. */
export class FileCache {
  readonly #known = new Map<string, Entry>()

  /** The value is shared, and must not be changed. One file must always be parsed in the same way. */
  async read<T>(file: string, parse: (text: string | undefined) => T | Promise<T>): Promise<T> {
    const since = Date.now()
    const stamp = stampIfReadable(file)
    const known = this.#known.get(file)
    if (known?.stamp !== undefined && stamp !== undefined && isSameStamp(known.stamp, stamp))
      return known.value as T
    const text = await readText(file)
    const value = known && known.text === text ? (known.value as T) : await parse(text)
    this.#known.set(file, {
      stamp: stamp !== undefined && isSettled(stamp, since) ? stamp : undefined,
      text,
      value,
    })
    return value
  }
}

function stampIfReadable(file: string): Stamp | undefined {
  try {
    return stampOf(statSync(file, { throwIfNoEntry: false }))
  } catch {
    // Reading it meets the same error, and reports it.
    return undefined
  }
}
