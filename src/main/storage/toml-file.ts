import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isTable, parseToml, type Table } from './documents.ts'
import { unsafeLayout, updateFile } from './files.ts'
import { withGrokLock } from './flock.ts'
import { type KeyPath, setTomlValue } from './toml-edit.ts'
import { inlineValue } from './toml-format.ts'

/** Edits one of Grok's TOML files under Grok's lock. `change` works on plain data, and may run more than once. */
export function updateTomlFile(
  file: string,
  grokLockFile: string,
  change: (document: Table) => void,
): Promise<void> {
  return withGrokLock(file, grokLockFile, () =>
    updateFile(file, (text) => {
      const edited = editToml(text ?? '', file, change)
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
  for (const [path, value] of differences([], original, wanted)) edited = setTomlValue(edited, path, value)

  if (!differences([], parseToml(edited, file), wanted).every(([, value]) => isEmpty(value)))
    throw unsafeLayout(file)
  return bom + edited
}

/** A table that loses its last child section disappears with it. */
function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : isTable(value) && Object.values(value).every(isEmpty)
}

function differences(path: KeyPath, before: unknown, after: unknown): [KeyPath, unknown][] {
  if (isTable(before) && isTable(after)) {
    // New keys go in before old ones go out, so that a table is never briefly without any.
    const keys = new Set([...Object.keys(after), ...Object.keys(before)])
    return [...keys].flatMap((key) => differences([...path, key], own(before, key), own(after, key)))
  }
  if (Array.isArray(before) && Array.isArray(after)) return listDifferences(path, before, after)
  const same =
    before === after ||
    (before !== undefined && after !== undefined && inlineValue(before) === inlineValue(after))
  return same ? [] : [[path, after]]
}

/** Keeps the items that stay, and so their comments, by describing a list's change as removals and appends. */
function listDifferences(path: KeyPath, before: unknown[], after: unknown[]): [KeyPath, unknown][] {
  if (before.length === after.length) {
    return before.flatMap((item, index) => differences([...path, index], item, after[index]))
  }
  const removals: [KeyPath, unknown][] = []
  let kept = 0
  for (const item of before) {
    if (kept < after.length && differences([], item, after[kept]).length === 0) kept++
    else removals.push([[...path, kept], undefined])
  }
  return [
    ...removals,
    ...after.slice(kept).map((item, index): [KeyPath, unknown] => [[...path, kept + index], item]),
  ]
}

function own(table: Table, key: string): unknown {
  return Object.hasOwn(table, key) ? table[key] : undefined
}

/** The table under `key`, created if it is missing. */
export function tableAt(parent: Table, key: string): Table {
  const value = own(parent, key) ?? (parent[key] = {})
  if (!isTable(value))
    throw new GatehouseError('invalid-file', msg('`{key}` in the config file should be a table.', { key }))
  return value
}

/** Adds a name to the list under `key`, or takes it out. Like Grok, deletes a list that becomes empty. */
export function setListed(table: Table, key: string, name: string, listed: boolean): void {
  const list: unknown = own(table, key) ?? []
  if (!Array.isArray(list))
    throw new GatehouseError('invalid-file', msg('`{key}` in the config file should be a list.', { key }))
  if (list.includes(name) === listed) return
  const changed: unknown[] = listed ? [...list, name] : list.filter((item) => item !== name)
  if (changed.length > 0) table[key] = changed
  else delete table[key]
}

export function dropIfEmpty(parent: Table, key: string): void {
  const table = own(parent, key)
  if (isTable(table) && Object.keys(table).length === 0) delete parent[key]
}
