import { z } from 'zod'
import { check, parseJson } from './documents.ts'
import { invalidFile, readText, writeAtomically } from './files.ts'
import { withLock } from './lock.ts'

const formatVersion = 1
const versioned = z.object({ version: z.int().positive() })

/** One of our own JSON files: versioned, locked while it changes, and replaced in one step. */
export class Store<Data extends object> {
  readonly file: string
  readonly #schema: z.ZodType<Data>

  /** The schema's defaults describe the file before it exists. */
  constructor(file: string, schema: z.ZodType<Data>) {
    this.file = file
    this.#schema = schema
  }

  async read(): Promise<Data> {
    const text = await readText(this.file)
    if (text === undefined) return this.#schema.parse({})
    const content = parseJson(text, this.file)
    const { version } = check(versioned, content, this.file)
    if (version > formatVersion) {
      throw invalidFile(this.file, `it has format version ${version}, which needs a newer Gatehouse`)
    }
    return check(this.#schema, content, this.file)
  }

  /** Lets `change` edit what is on disk now. Nothing is written if it throws or changes nothing. */
  update<Result>(change: (data: Data) => Result | Promise<Result>): Promise<Result> {
    return withLock(this.file, async () => {
      const data = await this.read()
      const before = serialize(data)
      const result = await change(data)
      const after = serialize(data)
      if (after !== before) await writeAtomically(this.file, after)
      return result
    })
  }
}

function serialize(data: object): string {
  return `${JSON.stringify({ version: formatVersion, ...data }, null, 2)}\n`
}
