import { ownValue } from '#shared/collections.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isTable, parseToml, type Table } from './documents.ts'
import { unsafeLayout, updateFile } from './files.ts'
import { withGrokLock } from './flock.ts'
import { applyDifferences, differences } from './toml-changes.ts'

/**
 * Edits one of Grok's TOML files under Grok's lock. `change` works on plain data, after `prepare` has had the text
 * without its byte order mark. Both may run more than once.
 */
export function updateTomlFile(
  file: string,
  grokLockFile: string,
  change: (document: Table) => void,
  prepare: (text: string) => string = (text) => text,
): Promise<void> {
  return withGrokLock(file, grokLockFile, () =>
    updateFile(file, (text) => {
      const edited = editToml((text ?? '').replace(/[^\uFEFF][^]*/, prepare), file, change)
      return edited === (text ?? '') ? text : edited
    }),
  )
}

/** Rewrites only the values that `change` touched; comments, order and layout stay as they were. */
export function editToml(text: string, file: string, change: (document: Table) => void): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : ''
  let edited = text.slice(bom.length)
  const original = parseToml(edited, file)
  const wanted = parseToml(edited, file)
  change(wanted)
  edited = applyDifferences(edited, original, wanted)

  if (!differences([], parseToml(edited, file), wanted).every(([, value]) => isEmpty(value)))
    throw unsafeLayout(file)
  return bom + edited
}

/** A table that loses its last child section disappears with it. */
function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : isTable(value) && Object.values(value).every(isEmpty)
}

/** The table under `key`, created if it is missing. */
export function tableAt(parent: Table, key: string): Table {
  const value = ownValue(parent, key) ?? (parent[key] = {})
  if (!isTable(value))
    throw new GatehouseError('invalid-file', msg('`{key}` in the config file should be a table.', { key }))
  return value
}

/** Adds a name to the list under `key`, or takes it out. Like Grok, deletes a list that becomes empty. */
export function setListed(table: Table, key: string, name: string, listed: boolean): void {
  const list: unknown = ownValue(table, key) ?? []
  if (!Array.isArray(list))
    throw new GatehouseError('invalid-file', msg('`{key}` in the config file should be a list.', { key }))
  if (list.includes(name) === listed) return
  const changed: unknown[] = listed ? [...list, name] : list.filter((item) => item !== name)
  if (changed.length > 0) table[key] = changed
  else delete table[key]
}

export function dropIfEmpty(parent: Table, key: string): void {
  const table = ownValue(parent, key)
  if (isTable(table) && Object.keys(table).length === 0) delete parent[key]
}
