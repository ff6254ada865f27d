import { z } from 'zod'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { ServerDraft, ServerSettings } from '#shared/servers.ts'
import { textList, textMap } from '../../config/server-definition.ts'
import { mapValues } from '../../config/variables.ts'
import type { Table } from '../../storage/documents.ts'

/** What an agent means by the entries in its list of servers. */
export interface Dialect {
  /** By key, with a dot for one inside a table. Where two set the same thing, the later wins. */
  fields: Record<string, FieldRule>
  variables: VariableSyntax
  /** Whether an entry with both a URL and a command is remote, whatever its `type`. */
  prefersUrl?: boolean
  /** Whether a `command` without `args` may be a whole command line. */
  splitsCommand?: boolean
  /** Whether `~` at the start of an argument is the home folder. */
  tildeInArguments?: boolean
  /** Where a relative path starts: in the folder that the agent works in, in that of the entry's project, or nowhere. */
  relativeTo: 'caller' | 'project' | 'nothing'
  /** Spells out what the agent assumes where an entry is silent. */
  complete?: (settings: ServerSettings) => ServerSettings
}

/** What stands around an entry, as far as it bears on its meaning. */
export interface EntryContext {
  home: string
  /** The one project that the entry is for. */
  project?: string
  /** The `inputs` of VS Code's file. */
  inputs?: unknown
  /** The variables to which the entry itself gives a plain value. */
  ownVariables?: readonly string[]
}

export interface FieldReading extends EntryContext {
  /** Rewrites a text in the agent's syntax as one that expands to the same here. */
  text: (written: string) => string
  /** Says something about this field in the preview. */
  note: (note: Translatable) => void
}

export type VariableSyntax = (written: string, reading: Omit<FieldReading, 'text'>) => string

/** What one field adds to a server. */
export type Contribution = ServerSettings &
  Pick<ServerDraft, 'enabled' | 'disabledTools' | 'grokKeys'> & {
    /** The kind of server that the entry says it is. */
    transport?: 'stdio' | 'http'
  }

export type FieldRule =
  | { schema: z.ZodType; read: (value: never, reading: FieldReading) => Contribution }
  | { leftOut: Translatable; essential: boolean }

export function field<Value>(
  schema: z.ZodType<Value>,
  read: (value: Value, reading: FieldReading) => Contribution,
): FieldRule {
  return { schema, read }
}

function leftOut(reason: Translatable): FieldRule {
  return { leftOut: reason, essential: false }
}

/** Without it the server may not work, so the agent's own entry is never pointed at the gateway. */
export const onlyAgentCanUse: FieldRule = {
  leftOut: msg('Only the agent can act on it, and the server may not work without it.'),
  essential: true,
}

export const agentsApproval = leftOut(msg('Each agent decides by itself which calls need your approval.'))

export const noWorkingFolder = leftOut(msg('The agent ignores it, and so would not start the server there.'))

const flag = z.union([z.boolean(), z.stringbool()], 'should be true or false')
const names = z.array(z.string(), 'should be a list of names')
const duration = z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)], 'should be a number')
/** In VS Code, `null` takes a variable away. */
const pairs = z.preprocess(
  (value) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null))
      : value,
  textMap,
)

export const command = field(z.string(), (value, { text }) => ({ command: text(value) }))
export const args = field(textList, (list, { text }) => ({ args: list.map((arg) => text(arg)) }))
export const env = field(pairs, (map, { text }) => ({ env: mapValues(map, (value) => text(value)) }))
export const cwd = field(z.string(), (value, { text }) => ({ cwd: text(value) }))
export const url = field(z.string(), (value, { text }) => ({ url: text(value.trim()) }))
export const headers = field(pairs, (map, { text }) => ({ headers: mapValues(map, (value) => text(value)) }))
export const clientId = field(z.string(), (id, { text }) => ({ oauth_client_id: text(id) }))
export const scopeList = z.union([names, z.string().transform((text) => text.match(/[^\s,]+/g) ?? [])])
export const scopes = field(scopeList, (list) => ({ oauth_scopes: list }))
export const disabledTools = field(names, (list) => ({ disabledTools: list }))

/** Gemini CLI allows a tool's parameters after its name, and Copilot writes `*` for all tools. */
export const allowedTools = field(names, (list) =>
  list.includes('*') ? {} : { enabled_tools: list.map((tool) => tool.replace(/\(.*/s, '')) },
)

export function timeout(key: 'startup_timeout_sec' | 'tool_timeout_sec', unit: 's' | 'ms'): FieldRule {
  return field(duration, (time) => (time > 0 ? { [key]: Math.ceil(unit === 's' ? time : time / 1000) } : {}))
}

/** Most agents count it in milliseconds, and Cline in seconds. No server is given less than a second. */
export const timeoutOfAnyAgent = field(duration, (time, { note }) => {
  const seconds = Math.ceil(time < 1000 ? time : time / 1000)
  note(msg('It is read as {seconds} s.', { seconds }))
  return seconds > 0 ? { tool_timeout_sec: seconds } : {}
})

const transportName = z
  .string()
  .transform((name) => name.toLowerCase().replace(/[-_ ]/g, ''))
  .pipe(
    z.enum(
      ['stdio', 'local', 'http', 'https', 'streamablehttp', 'streamable', 'remote', 'url', 'sse'],
      'should be stdio, http or sse',
    ),
  )

export const transport = field(transportName, (name) =>
  name === 'stdio' || name === 'local'
    ? { transport: 'stdio' }
    : { transport: 'http', type: name === 'sse' ? name : 'http' },
)

/** What every agent's entries have. Not all of them obey both switches, but whoever wrote one meant it. */
export const commonFields = {
  type: transport,
  command,
  args,
  env,
  url,
  headers,
  enabled: field(flag, (enabled) => (enabled ? {} : { enabled })),
  disabled: field(flag, (disabled) => (disabled ? { enabled: false } : {})),
} satisfies Dialect['fields']

/** A key of Grok's entries that has no place in the form, and is written as it is. */
export function grokKey(key: string): FieldRule {
  return field(z.unknown(), (value) => ({ grokKeys: { [key]: value } satisfies Table }))
}
