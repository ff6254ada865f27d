import { appendFile, rename } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { z } from 'zod'
import { ifMissing, makeFolder, readText, statIfPresent } from './files.ts'

const flushAfterMs = 100

interface JournalOptions<Entry> {
  schema: z.ZodType<Entry>
  rotateAtBytes: number
  /** When twice this many entries wait to be written, the older half is dropped. */
  maxPending: number
  /** The same happens when the sizes of those that wait add up to more than `most`. */
  pendingSize?: { of: (entry: Entry) => number; most: number }
  /** Has the last word on what is written. */
  prepare?: (entries: Entry[], dropped: number) => Entry[]
  onWritten: () => void
}

/** A bounded record, a line of JSON for each entry, in two files that take turns. */
export class Journal<Entry> {
  readonly #file: string
  readonly #options: JournalOptions<Entry>
  readonly #pending: Entry[] = []
  #pendingSize = 0
  #dropped = 0
  #timer: NodeJS.Timeout | undefined
  #writing: Promise<unknown> = Promise.resolve()

  constructor(file: string, options: JournalOptions<Entry>) {
    this.#file = file
    this.#options = options
  }

  add(entry: Entry): void {
    const { maxPending, pendingSize: { of: sizeOf = () => 0, most = Infinity } = {} } = this.#options
    this.#pendingSize += sizeOf(entry)
    if (this.#pending.push(entry) >= 2 * maxPending || this.#pendingSize > most) {
      const older = this.#pending.splice(0, Math.floor(this.#pending.length / 2))
      this.#dropped += older.length
      for (const old of older) this.#pendingSize -= sizeOf(old)
    }
    this.#timer ??= setTimeout(() => void this.flush(), flushAfterMs)
  }

  /** The last `count` entries, oldest first. */
  async read(count: number): Promise<Entry[]> {
    await this.flush()
    const entries: Entry[] = []
    for (const file of [this.#file, `${this.#file}.1`]) {
      const lines = entries.length < count ? ((await readText(file)) ?? '').split('\n') : []
      while (entries.length < count && lines.length > 0) entries.push(...this.#parse(lines.pop() ?? ''))
    }
    return entries.toReversed()
  }

  /** A record that cannot be written, as on a full disk, is no reason to disturb the work that it records. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#writing = this.#writing.then(() => Promise.allSettled([this.#write()]))
    await this.#writing
  }

  async #write(): Promise<void> {
    const { prepare, rotateAtBytes, onWritten } = this.#options
    const pending = this.#pending.splice(0)
    this.#pendingSize = 0
    if (pending.length === 0) return
    const entries = prepare?.(pending, this.#dropped) ?? pending
    this.#dropped = 0

    const size = (await statIfPresent(this.#file))?.size ?? 0
    if (size === 0) await makeFolder(dirname(this.#file))
    if (size >= rotateAtBytes) await rename(this.#file, `${this.#file}.1`).catch(ifMissing)
    const records = [...(size === 0 || size >= rotateAtBytes ? [{ version: 1 }] : []), ...entries]
    await appendFile(this.#file, records.map((record) => `${JSON.stringify(record)}\n`).join(''), {
      mode: 0o600,
    })
    onWritten()
  }

  #parse(line: string): Entry[] {
    try {
      return [this.#options.schema.parse(JSON.parse(line))]
    } catch {
      // The header, or a line that a crash cut short.
      return []
    }
  }
}
