import { z } from 'zod'
import { msg } from '#shared/i18n/translatable.ts'
import { check, parseJson, type Table } from './documents.ts'
import type { FileCache } from './file-cache.ts'
import { invalidFile, readText, updateFile, writeAtomically } from './files.ts'
import { withLock } from './lock.ts'

const versioned = z.looseObject({ version: z.int().positive() })

/** Turns a file's content into that of the next format version. It runs at each read, so it writes nothing. */
export type Migration = (content: Table) => Table | Promise<Table>

/** For a version that only lets a file say more, which an earlier release would erase or ignore. */
export const unchanged: Migration = (content) => content

interface Saved {
  text: string
  version: number
  content: Table
}

/**
 * One of our own JSON files: versioned, locked while it changes, and replaced in one step. A file of a later
 * version is neither read nor written, which is what keeps an older Gatehouse from damaging it.
 */
export class Store<Data extends object> {
  readonly file: string
  readonly #schema: z.ZodType<Data>
  readonly #migrations: readonly Migration[]
  readonly #version: number

  /**
   * The schema's defaults describe the file before it exists. The first migration leads from version 1 to 2,
   * and so on, so adding one is what raises this store's version.
   */
  constructor(file: string, schema: z.ZodType<Data>, migrations: readonly Migration[] = []) {
    this.file = file
    this.#schema = schema
    this.#migrations = migrations
    this.#version = migrations.length + 1
  }

  /** A file of an earlier version is migrated in memory, and left as it is. Data from `cache` must not be changed. */
  async read(cache?: FileCache): Promise<Data> {
    const parse = (text: string | undefined): Promise<Data> => this.#dataOf(this.#parse(text))
    return cache ? cache.read(this.file, parse) : parse(await readText(this.file))
  }

  /**
   * Lets `change` edit what is on disk now. Nothing is written if it throws, or if it changes nothing in a file of
   * this version. A file of an earlier version is first copied to a backup. `change` runs again if someone has
   * edited the file meanwhile.
   */
  async update<Result>(change: (data: Data) => Result | Promise<Result>): Promise<Result> {
    let result: Result | undefined
    const rewrite = async (text: string | undefined): Promise<string | undefined> => {
      const saved = this.#parse(text?.replace(/^\uFEFF/, ''))
      const data = await this.#dataOf(saved)
      const isOld = saved !== undefined && saved.version < this.#version
      const before = JSON.stringify(data)
      result = await change(data)
      if (isOld) await writeAtomically(`${this.file}.v${saved.version}.backup`, saved.text)
      return isOld || JSON.stringify(data) !== before ? this.#serialize(data) : text
    }
    await withLock(this.file, () => updateFile(this.file, rewrite))
    return result as Result
  }

  #parse(text: string | undefined): Saved | undefined {
    if (text === undefined) return undefined
    const { version, ...content } = check(versioned, parseJson(text, this.file), this.file)
    if (version > this.#version)
      throw invalidFile(
        this.file,
        msg('it has format version {version}, which needs a newer Gatehouse', { version }),
      )
    return { text, version, content }
  }

  async #dataOf(saved: Saved | undefined): Promise<Data> {
    let content = saved?.content ?? {}
    for (const migrate of saved ? this.#migrations.slice(saved.version - 1) : [])
      content = await migrate(content)
    return check(this.#schema, content, this.file)
  }

  #serialize(data: Data): string {
    return `${JSON.stringify({ version: this.#version, ...data }, null, 2)}\n`
  }
}
