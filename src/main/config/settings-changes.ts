import { createHmac, randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { type ServerSettings, serverSettingsSchema } from '#shared/servers.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { dropIfEmpty, tableAt } from '../storage/toml-file.ts'
import { isBlank } from './server-edits.ts'

/** Settings by field, such as `args` or `env.PORT`. In a change, `undefined` takes the field away. */
export type Fields = Map<string, unknown>

// A plain hash would let the window test guesses at a secret.
const stampKey = randomBytes(32)

/** Changes with `value`, and tells nothing of it. It holds for the life of this process. */
export function valueStamp(value: unknown): string {
  const text = JSON.stringify(value, (_key, item: unknown) =>
    typeof item === 'bigint' ? String(item) : item,
  )
  return createHmac('sha256', stampKey).update(text).digest('base64url').slice(0, 16)
}

export function stampsOf(settings: ServerSettings): Record<string, string> {
  return Object.fromEntries([...fieldsOf(settings)].map(([field, value]) => [field, valueStamp(value)]))
}

export function fieldsOf(settings: ServerSettings): Fields {
  return new Map(
    Object.entries(settings).flatMap(([key, value]): [string, unknown][] => {
      if (!isTable(value)) return isBlank(key, value) ? [] : [[key, value]]
      return Object.entries(value).flatMap(([name, item]) =>
        item === undefined ? [] : [[`${key}.${name}`, item]],
      )
    }),
  )
}

export function changesBetween(before: ServerSettings, after: ServerSettings): Fields {
  const [old, edited] = [fieldsOf(before), fieldsOf(after)]
  const changed = [...new Set([...edited.keys(), ...old.keys()])].filter(
    (field) => !isDeepStrictEqual(old.get(field), edited.get(field)),
  )
  return new Map(changed.map((field) => [field, edited.get(field)]))
}

/** Touches no other key of the entry. */
export function applyChanges(entry: Table, changes: Fields): void {
  for (const [field, value] of changes) {
    const [key = '', name] = field.split(/\.(.*)/s)
    const table = name === undefined ? entry : tableAt(entry, key)
    if (value === undefined) delete table[name ?? key]
    else table[name ?? key] = value
    dropIfEmpty(entry, key)
  }
  if (changes.has('url')) for (const alias of ['urlTemplate', 'url_template']) delete entry[alias]
}

export function withChanges(settings: ServerSettings, changes: Fields): ServerSettings {
  const changed = structuredClone(settings)
  applyChanges(changed, changes)
  return serverSettingsSchema.parse(changed)
}
