import { type ServerSettings, serverSettingsSchema } from '#shared/servers.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { serverEntrySchema, urlOf } from './server-definition.ts'

/** What a form can show of an entry, however it was written. */
export interface EntrySettings {
  settings: ServerSettings
  /** The keys that cannot stay as they are, each with the key that has its value in `settings`, if one does. */
  faults: { key: string; becomes?: string }[]
}

const knownKeys = serverEntrySchema.keyof().options

/** For an entry that cannot be started, it also takes a guess at misspelt keys and at values of the wrong type. */
export function readSettings(written: unknown): EntrySettings {
  const entry = isTable(written) ? written : {}
  const { data } = serverEntrySchema.safeParse(entry)
  const isBroken = !data || !(data.command || urlOf(data) !== undefined)
  const readable: Table = {}
  const faults: EntrySettings['faults'] = []
  for (const [key, value] of Object.entries(entry)) {
    const isKnown = knownKeys.some((known) => known === key)
    const meant = isKnown
      ? key
      : isBroken
        ? knownKeys.find((known) => !(known in entry) && isNear(known, key))
        : undefined
    if (meant === undefined) continue
    const fitting = fit(meant, value)
    if (fitting !== undefined) readable[meant] = fitting
    if (meant !== key || fitting !== value)
      faults.push({ key, becomes: fitting === undefined ? undefined : meant })
  }
  const parsed = serverEntrySchema.parse(readable)
  return { settings: serverSettingsSchema.parse({ ...parsed, url: urlOf(parsed) }), faults }
}

/** Rewrites what `readSettings` took for a fault as what it took it to mean. */
export function repair(entry: Table): void {
  for (const { key, becomes } of readSettings(entry).faults) {
    const value = entry[key]
    if (becomes !== key) delete entry[key]
    if (becomes !== undefined) entry[becomes] = fit(becomes, value)
  }
}

/** The value, or the first of its other forms, that `key` can have. */
function fit(key: string, value: unknown): unknown {
  return [value, ...otherForms(value)].find((each) => serverEntrySchema.safeParse({ [key]: each }).success)
}

/** What someone may have meant who wrote a list, a number or a switch as text, or a command as a list. */
function otherForms(value: unknown): unknown[] {
  if (Array.isArray(value)) return [value.join(' ')]
  if (typeof value === 'number') return [Math.ceil(value), String(value)]
  if (typeof value !== 'string') return []
  const words = value.match(/"[^"]*"|'[^']*'|\S+/g)?.map((word) => word.replace(/^(["'])(.*)\1$/s, '$2'))
  return [words ?? [], Number(value), /^(true|yes|on|1)$/i.test(value)]
}

/** Whether two keys differ only by case, or by at most two letters in one place. */
function isNear(known: string, written: string): boolean {
  const [a, b] = [known.toLowerCase(), written.toLowerCase()]
  let [start, end] = [0, 0]
  const shorter = Math.min(a.length, b.length)
  while (start < shorter && a[start] === b[start]) start++
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++
  return Math.max(a.length, b.length) - start - end <= (a.length > 4 ? 2 : 1)
}
