import { createHmac, randomBytes, randomUUID } from 'node:crypto'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { attempt } from '#shared/errors.ts'
import { listFolder, makeFolder, statIfPresent, writeAtomically } from './files.ts'
import { FolderStamps, type SavedStamps } from './folder-stamps.ts'
import { sha256 } from './hash.ts'
import type { Homes } from './homes.ts'
import { appVersion } from './version.ts'

const formatVersion = 1
const secretLength = 64
const keptForMs = 30 * 24 * 60 * 60_000

export interface Reading<Value> {
  /** Plain JSON. It is shared, and must not be changed. */
  value: Value
  stamps: FolderStamps
}

/**
 * What was learned by reading folders, kept in memory and in one file for each. The files are disposable: one that
 * is missing, damaged or not signed by this version of Gatehouse in this home only means that its folder is read again.
 */
export class FolderCache<Value> {
  readonly #folder: string
  readonly #secretFile: string
  #secret: Buffer | undefined
  readonly #known = new Map<string, Reading<Value>>()
  readonly #unsaved = new Map<string, Reading<Value>>()

  constructor(homes: Homes, name: string) {
    this.#folder = join(homes.gatehouse, 'cache', name)
    // Not in the cache's folder, so that being able to write there is not enough to sign a file.
    this.#secretFile = join(homes.gatehouse, 'cache.key')
  }

  /** The last reading, which is only good if its stamps hold. */
  last(key: string): Reading<Value> | undefined {
    const reading = this.#known.get(key) ?? this.#load(key)
    if (reading) this.#known.set(key, reading)
    return reading
  }

  /** In memory alone, until `save`. */
  set(key: string, reading: Reading<Value>): void {
    this.#known.set(key, reading)
    if (reading.stamps.saved.settled) this.#unsaved.set(key, reading)
  }

  roots(): string[] {
    return [...this.#known.values()].map(({ stamps }) => stamps.saved.root)
  }

  /** Never fails, since all that is lost is time. */
  async save(): Promise<void> {
    const unsaved = [...this.#unsaved]
    this.#unsaved.clear()
    if (unsaved.length === 0) return
    await attempt(async () => {
      await makeFolder(this.#folder)
      await this.#makeSecret()
      const results = []
      for (const [key, reading] of unsaved) results.push(await this.#write(key, reading))
      if (results.includes('added')) await this.#sweep()
    })
  }

  #fileOf(key: string): string {
    return join(this.#folder, `${sha256(key).slice(0, 32)}.jsonl`)
  }

  #load(key: string): Reading<Value> | undefined {
    try {
      const file = this.#fileOf(key)
      // Reading a pipe would never end.
      if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined
      const [header, body = ''] = readFileSync(file, 'utf8').split('\n')
      if (header !== this.#headerOf(key, body)) return undefined
      const { value, stamps } = JSON.parse(body) as { value: Value; stamps: SavedStamps }
      return { value, stamps: new FolderStamps(stamps) }
    } catch {
      // Whatever is wrong with the file, the folder itself has the answer.
      return undefined
    }
  }

  /** It takes no lock and does not wait for the disk: the signature shows a file that a crash cut short. */
  async #write(key: string, { value, stamps }: Reading<Value>): Promise<'added' | 'replaced'> {
    const file = this.#fileOf(key)
    const draft = `${file}.${randomUUID()}`
    const body = JSON.stringify({ value, stamps: stamps.saved })
    const existed = existsSync(file)
    try {
      await writeFile(draft, `${this.#headerOf(key, body)}\n${body}\n`, { mode: 0o600 })
      await rename(draft, file)
    } finally {
      await rm(draft, { force: true })
    }
    return existed ? 'replaced' : 'added'
  }

  /** A file that is not in use here may serve another project, so it goes only with age. */
  async #sweep(): Promise<void> {
    for (const [key, { stamps }] of this.#known) {
      if (existsSync(stamps.saved.root)) continue
      this.#known.delete(key)
      await rm(this.#fileOf(key), { force: true })
    }
    const inUse = new Set([...this.#known.keys()].map((key) => this.#fileOf(key)))
    for (const name of await listFolder(this.#folder)) {
      const file = join(this.#folder, name)
      const stats = inUse.has(file) ? undefined : await statIfPresent(file)
      if (stats && stats.mtimeMs < Date.now() - keptForMs) await rm(file, { force: true })
    }
  }

  #headerOf(key: string, body: string): string {
    const secret = (this.#secret ??= this.#readSecret())
    if (!secret) throw new Error('The cache has no key.')
    const signature = createHmac('sha256', secret)
      .update(`${appVersion}\n${key}\n`)
      .update(body)
      .digest('hex')
    return JSON.stringify({ version: formatVersion, signature })
  }

  #readSecret(): Buffer | undefined {
    const stats = statSync(this.#secretFile, { throwIfNoEntry: false })
    return stats?.isFile() && stats.size === secretLength ? readFileSync(this.#secretFile) : undefined
  }

  /** Of two processes that make one at once, one signs files that are later read again, and loses nothing more. */
  async #makeSecret(): Promise<void> {
    if ((this.#secret = this.#readSecret())) return
    await writeAtomically(this.#secretFile, randomBytes(secretLength / 2).toString('hex'), 0o600)
  }
}
