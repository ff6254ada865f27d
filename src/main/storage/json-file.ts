import { isTable, type Table } from './documents.ts'
import { updateFile } from './files.ts'
import { editJson } from './json-edit.ts'
import { tableAt } from './toml-file.ts'

/** Sets or, with `undefined`, deletes one value in someone else's JSON file. The caller holds the lock. */
export function editJsonFile(file: string, path: string[], value: unknown): Promise<void> {
  return updateFile(
    file,
    (text) => editJson(text ?? '', file, (document) => setAt(document, path, value)) || text,
  )
}

/** Creates the tables on the way to a value, but none for the sake of a deletion. */
export function setAt(table: Table, [key = '', ...rest]: readonly string[], value: unknown): void {
  if (rest.length > 0) {
    if (value !== undefined || isTable(table[key])) setAt(tableAt(table, key), rest, value)
  } else if (value === undefined) delete table[key]
  else table[key] = value
}
