import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { isTable, parseToml, type Table } from '../storage/documents.ts'
import { invalidFile, readText } from '../storage/files.ts'
import { editJson, parseJsonObject } from '../storage/json-edit.ts'
import { editToml } from '../storage/toml-file.ts'

export type Lock = (file: string, work: () => Promise<void>) => Promise<void>

/** A change to one of an agent's files, in TOML or JSON. */
export interface Edit {
  file: string
  change: (document: Table) => void
  /** Nothing of ours is in the file afterwards. */
  last: boolean
  lock?: Lock
  /** Set where an empty table means something to the agent. */
  keepsEmpty?: boolean
}

export function parseConfig(text: string | undefined, file: string): Table {
  return (isToml(file) ? parseToml : parseJsonObject)((text ?? '').replace(/^\uFEFF/, ''), file)
}

export async function readConfig(file: string): Promise<Table> {
  return parseConfig(await readText(file), file)
}

/** The table at `path`, or an empty one. */
export function tableIn(document: unknown, ...path: string[]): Table {
  const value = path.reduce((table, key) => (isTable(table) ? table[key] : undefined), document)
  return isTable(value) ? value : {}
}

/** The text after an edit. A table or list that the edit empties goes too, unless `original` had it. */
export function editedText(text: string, { file, change, keepsEmpty }: Edit, original: Table): string {
  const before = parseConfig(text, file)
  return (isToml(file) ? editToml : editJson)(text, file, (document) => {
    try {
      change(document)
    } catch (error) {
      if (error instanceof GatehouseError && error.code !== 'invalid-file') throw error
      throw invalidFile(file, messageOf(toProblem(error)))
    }
    if (!keepsEmpty) dropEmptied(document, before, original)
  })
}

function dropEmptied(table: Table, before: Table, original: Table): void {
  for (const [key, value] of Object.entries(table)) {
    if (isTable(value)) dropEmptied(value, tableIn(before, key), tableIn(original, key))
    if (isEmpty(value) && !isEmpty(before[key]) && !Object.hasOwn(original, key)) delete table[key]
  }
}

function isEmpty(value: unknown): boolean {
  return (isTable(value) || Array.isArray(value)) && Object.keys(value).length === 0
}

function isToml(file: string): boolean {
  return file.endsWith('.toml')
}

/** The folders under `projects` whose settings pass `test`. */
export function projectsWhere(config: Table, test: (settings: Table) => boolean): string[] {
  const projects = tableIn(config, 'projects')
  return Object.keys(projects).filter((folder) => test(tableIn(projects, folder)))
}
