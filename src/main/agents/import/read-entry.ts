import { isDeepStrictEqual } from 'node:util'
import { ownValue } from '#shared/collections.ts'
import { GatehouseError } from '#shared/errors.ts'
import { because, joined, msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import type { FieldReport, ServerDraft, ServerSettings } from '#shared/servers.ts'
import { maskedTarget } from '../../config/masking.ts'
import { type Endpoint, parseServerDefinition } from '../../config/server-definition.ts'
import { checkSettings, entryOf, isBlank, whyRouted } from '../../config/server-edits.ts'
import { escapeDollars } from '../../config/variables.ts'
import { findRelativePath } from '../../scope/relative-paths.ts'
import { describeIssues, isTable, type Table } from '../../storage/documents.ts'
import type { Contribution, Dialect, EntryContext, FieldRule } from './dialect.ts'
import { splitCommand } from './shell-words.ts'

/** An agent's entry as a server of ours, with an account of each of its fields. */
export interface ReadEntry {
  draft: Omit<ServerDraft, 'name'>
  endpoint: Endpoint
  /** Its command line or URL, with secrets masked. */
  target: string
  fields: FieldReport[]
  /** What else the user should know of it. */
  notes: Translatable[]
  /** A field that was left out, and that the server may need. */
  essentialKey: string | undefined
}

export interface EntrySource extends EntryContext {
  /** The file, or other words for where the entry is, for an error's message. */
  origin: string | Translatable
  /** The setting outside the entry that switches it off. */
  switchedOffBy?: string
  /** The tools that Grok's `disabled_mcp_tools` lists for it. */
  toolsOff?: string[]
  /** What stands around it and does not come along. */
  notes?: readonly Translatable[]
}

interface Field {
  key: string
  value: unknown
  adds: Contribution
  notes: Translatable[]
  leftOut?: Translatable
  essential?: boolean
}

const keysOf = {
  stdio: /^(command|args|env|cwd)$/,
  http: /^(url|type|headers|bearer_token_env_var|oauth.*)$/,
}
const tilde = /^~(?![^/\\])/
const placeholder = /<[A-Za-z][\w -]{2,60}>|\byour[_-][a-z]|\/path\/to\//i

/** The one reader behind every import and paste. It gives the server that the agent would have started. */
export function readEntry(name: string, written: unknown, dialect: Dialect, source: EntrySource): ReadEntry {
  const invalid = (cause: Translatable): GatehouseError =>
    new GatehouseError(
      'invalid-file',
      msg('{file}: in the server `{name}`, {cause}.', { file: source.origin, name, cause }),
    )
  if (!isTable(written)) throw invalid(msg('neither `command` nor `url` is set'))
  const fields = fieldsOf(written, dialect).map(([key, value]) =>
    readField(key, value, dialect, source, invalid),
  )
  const byRank = Object.keys(dialect.fields).flatMap((key) => fields.filter((each) => each.key === key))
  leaveOutUnused(byRank, dialect)
  const outside = fieldsAround(source)
  const { enabled, disabledTools, grokKeys, transport: _, ...merged } = merge([...byRank, ...outside])
  const settings = completed(merged, fields, dialect, source)
  const routing = source.project ? undefined : whyRouted(settings)
  const draft = {
    settings,
    enabled,
    disabledTools,
    grokKeys,
    routed: routing && true,
  }
  const { endpoint } = parseServerDefinition(name, entryOf(draft), source.origin)
  checkSettings(settings)
  return {
    draft,
    endpoint,
    target: maskedTarget(endpoint),
    fields: [...fields, ...outside].map(report),
    notes: [relativePathNote(endpoint, dialect), ...shellNotes(endpoint), source.notes, routing].flatMap(
      (note) => note ?? [],
    ),
    essentialKey: fields.find(({ essential }) => essential)?.key,
  }
}

/** The settings outside an entry that count as fields of it. */
function fieldsAround({ switchedOffBy, toolsOff: disabledTools = [] }: EntrySource): Field[] {
  const around: Field[] = []
  if (switchedOffBy) around.push({ key: switchedOffBy, value: true, adds: { enabled: false }, notes: [] })
  if (disabledTools.length > 0)
    around.push({ key: 'disabled_mcp_tools', value: disabledTools, adds: { disabledTools }, notes: [] })
  return around
}

/** A table whose keys have rules of their own gives way to those keys. `null` is the same as absent. */
function fieldsOf(entry: Table, dialect: Dialect): [string, unknown][] {
  const tables = new Set(Object.keys(dialect.fields).flatMap((key) => /^(\w+)\./.exec(key)?.[1] ?? []))
  return Object.entries(entry)
    .flatMap(([key, value]): [string, unknown][] =>
      isTable(value) && tables.has(key)
        ? Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item])
        : [[key, value]],
    )
    .filter(([, value]) => value !== null && value !== undefined)
}

function readField(
  key: string,
  value: unknown,
  { fields, variables }: Dialect,
  context: EntryContext,
  invalid: (cause: Translatable) => GatehouseError,
): Field {
  const rule: FieldRule | undefined = ownValue(fields, key)
  if (!rule) return { key, value, adds: {}, notes: [], leftOut: msg('Gatehouse has no such setting.') }
  if ('leftOut' in rule) return { key, value, adds: {}, notes: [], ...rule }
  const { data, error } = rule.schema.safeParse(value)
  if (error) {
    for (const issue of error.issues) issue.path.unshift(key)
    throw invalid(verbatim(describeIssues(error)))
  }
  const items: unknown[] = typeof value === 'object' ? Object.values(value ?? {}) : []
  if (items.some((item) => Number.isInteger(item) && !Number.isSafeInteger(item)))
    throw invalid(msg('a number in `{key}` is too long to be read exactly, and needs quotes', { key }))
  const notes = new Map<string, Translatable>()
  const note = (each: Translatable): void => void notes.set(JSON.stringify(each), each)
  const text = (written: string): string => {
    if (placeholder.test(written)) note(msg('It seems to hold a placeholder, for you to replace.'))
    if (/^[A-Za-z]:(?:\\[^\t\n\r\b\f]*)?[\t\n\r\b\f]/.test(written))
      note(msg('A backslash of a path seems to have been read as an escape. Write it twice.'))
    const ours = variables(written, { ...context, note })
    if (ours.split('$$').length > written.split('$$').length)
      note(msg('A `$` that is no variable is written `$$`, and reaches the server as it was.'))
    return ours
  }
  const adds = rule.read(data as never, { ...context, text, note })
  return { key, value, adds, notes: [...notes.values()] }
}

/** Marks the fields that belong to the other kind of server, and those that a later one overrides. */
function leaveOutUnused(byRank: readonly Field[], { prefersUrl }: Dialect): void {
  const { command, url, transport } = merge(byRank)
  const remote = Boolean(url) && (!command || prefersUrl || transport === 'http')
  const taken = new Map<string, string>()
  for (const each of byRank.toReversed()) {
    const keys = Object.entries(each.adds).flatMap(([key, value]) => (isBlank(key, value) ? [] : key))
    if (keys.some((key) => keysOf[remote ? 'stdio' : 'http'].test(key))) {
      each.leftOut = remote
        ? msg('A server with a URL has no use for it.')
        : msg('A local server has no use for it.')
      continue
    }
    const single = keys.filter((key) => /^(command|url|\w+_sec)$/.test(key))
    const winner = single.map((key) => taken.get(key)).find(Boolean)
    if (winner) each.leftOut = msg('`{key}` takes its place.', { key: winner })
    else for (const key of single) taken.set(key, each.key)
  }
}

function merge(fields: readonly Field[]): Contribution {
  const merged: Table = {}
  for (const [key, value] of fields.flatMap(({ adds, leftOut }) => (leftOut ? [] : Object.entries(adds)))) {
    const before = merged[key]
    if (isTable(before) && isTable(value)) merged[key] = { ...before, ...value }
    else if (/^(args|disabledTools)$/.test(key)) merged[key] = [before ?? [], value].flat()
    else merged[key] = value
  }
  return merged
}

function completed(
  merged: ServerSettings,
  fields: readonly Field[],
  { splitsCommand, tildeInArguments, relativeTo, complete }: Dialect,
  { home, project }: EntryContext,
): ServerSettings {
  const settings = { ...merged }
  const rewritten = (key: 'command' | 'args', note: Translatable): void => {
    const from = fields.find(({ adds }) => adds[key])
    Object.assign(from?.adds ?? {}, { [key]: settings[key] })
    from?.notes.push(note)
  }
  const [command, ...args] =
    splitsCommand && !settings.args?.length ? splitCommand(settings.command ?? '') : []
  if (args.length > 0) {
    Object.assign(settings, { command, args })
    rewritten('command', msg('It is split into a program and its arguments.'))
  }
  if (tildeInArguments && settings.args?.some((arg) => tilde.test(arg))) {
    settings.args = settings.args.map((arg) => arg.replace(tilde, () => escapeDollars(home)))
    rewritten('args', msg('`~` is written out as your home folder.'))
  }
  if (settings.command && project && relativeTo === 'project') settings.cwd ??= escapeDollars(project)
  return complete?.(settings) ?? settings
}

function relativePathNote(endpoint: Endpoint, { relativeTo }: Dialect): Translatable | undefined {
  const path = endpoint.transport === 'stdio' ? findRelativePath(endpoint) : undefined
  if (path === undefined) return undefined
  return relativeTo === 'nothing'
    ? msg('`{path}` is relative, and the agent has no project folder to start from. Give the full path.', {
        path,
      })
    : msg('`{path}` is relative, so it starts only in a trusted project, and from that folder.', { path })
}

/** What a shell would have read otherwise, and the author may have meant so. */
function shellNotes(endpoint: Endpoint): Translatable[] {
  if (endpoint.transport !== 'stdio') return []
  return [
    ...(/\s/.test(endpoint.command)
      ? [msg('The command holds a space, and is taken as the path of one program. Give any arguments apart.')]
      : []),
    ...(endpoint.args.some((arg) => tilde.test(arg))
      ? [msg('A `~` in its arguments reaches the server as it is, and not as your home folder.')]
      : []),
  ]
}

function report({ key, value, adds, notes, leftOut }: Field): FieldReport {
  if (leftOut) return { key, fate: 'left-out', note: because(leftOut) }
  const { transport: _, grokKeys, oauth, ...rest } = adds
  const nested = Object.entries(oauth ?? {}).map(([inner, item]) => [`oauth.${inner}`, item])
  const ours: Table = { ...rest, ...grokKeys, ...Object.fromEntries(nested) }
  const same = Object.entries(ours).every(([name, item]) => name === key && isDeepStrictEqual(item, value))
  const renamed = Object.keys(ours)
    .map((name) => (name === 'disabledTools' ? 'disabled_mcp_tools' : name))
    .filter((name) => name !== key && name !== 'enabled')
  const all = [
    ...(adds.enabled === false ? [msg('It stays switched off.')] : []),
    ...renamed.map((name) => msg('It becomes `{key}`.', { key: name })),
    ...notes,
  ]
  return {
    key,
    fate: same ? 'kept' : 'translated',
    note: all.length > 0 ? because(joined(all, ' ')) : undefined,
  }
}
