import { isDeepStrictEqual } from 'node:util'
import type { Table } from '../../storage/documents.ts'
import type { PolicySource } from './sources.ts'

const conflicting = Symbol('Two spellings of a key with different values')

/** Reads a key in Claude Code's spelling or in Grok's. Where the two differ, the value fits no type. */
export function valueAt(table: Table, key: string): unknown {
  const [camel, snake] = [table[key], table[key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]]
  if (camel === undefined || snake === undefined) return camel ?? snake
  return isDeepStrictEqual(camel, snake) ? camel : conflicting
}

/** Each file of the source that has the key. `entries` is absent where the value is not a list. */
export function listsAt({ files }: PolicySource, key: string): { path: string; entries?: unknown[] }[] {
  return files.flatMap(({ path, table = {} }) => {
    const value = valueAt(table, key)
    return value === undefined ? [] : { path, entries: Array.isArray(value) ? value : undefined }
  })
}

/** The file that sets a switch to anything but its lax value. No other file can set it back. */
export function tightenedBy({ files }: PolicySource, key: string, lax: boolean): string | undefined {
  return files.find(({ table = {} }) => (valueAt(table, key) ?? lax) !== lax)?.path
}

export function unreadableFile({ files }: PolicySource): string | undefined {
  return files.find(({ table }) => !table)?.path
}
