import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import { type CallbackHost, serverSettingsSchema } from '#shared/servers.ts'
import { quoteForShell } from '#shared/shell.ts'
import { describeIssues, isTable, type Table } from '../storage/documents.ts'
import { writtenOAuthShape } from './oauth-settings.ts'
import { mapValues } from './variables.ts'

const maxServersPerFile = 1000
const maxListed = 10_000

export const textList = z
  .array(z.unknown())
  .superRefine(checkTexts)
  .transform((list) => list.map(String))
export const textMap = z
  .record(z.string(), z.unknown())
  .superRefine(checkTexts)
  .transform((map) => mapValues(map, String))

/** Reports only the first fault, since each costs far more than the bytes that make it. */
function checkTexts(values: Table | unknown[], context: z.RefinementCtx): void {
  // People write `"PORT": 8080`.
  const at = Object.values(values).findIndex(
    (value) => !['string', 'number', 'boolean'].includes(typeof value),
  )
  if (at >= 0)
    context.addIssue({
      code: 'custom',
      path: Object.keys(values).slice(at, at + 1),
      message: 'should be text',
    })
}

const setupSchema = z.object({
  fields: z.tuple([
    z.object({
      id: z.string(),
      label: z.string(),
      options: z.array(z.object({ label: z.string(), value: z.string() })),
    }),
  ]),
  variables: z.record(z.string(), z.object({ map: z.record(z.string(), z.string()) })).default({}),
})

export const serverEntrySchema = serverSettingsSchema.extend({
  ...writtenOAuthShape,
  args: textList.optional(),
  env: textMap.optional(),
  headers: textMap.optional(),
  urlTemplate: z.string().optional(),
  url_template: z.string().optional(),
  enabled: z.boolean().optional(),
  tool_timeouts: z.record(z.string(), z.number().positive()).optional(),
  setup: setupSchema.optional(),
})

interface OAuthSettings {
  clientId?: string
  clientSecretVariable?: string
  scopes?: string[]
  callbackHost?: CallbackHost
  callbackPort?: number
}

export interface StdioEndpoint {
  transport: 'stdio'
  command: string
  args: string[]
  env: Record<string, string>
  cwd?: string
  /** Set for a command that does not speak on its own input and output, but listens here. */
  listens?: HttpEndpoint
}

export interface HttpEndpoint {
  transport: 'http'
  url: string
  headers: Record<string, string>
  bearerTokenVariable?: string
  oauth: OAuthSettings
}

export type Endpoint = StdioEndpoint | HttpEndpoint

export interface ServerDefinition {
  /** As written: its variables are expanded at each start. */
  endpoint: Endpoint
  enabled: boolean
  startupTimeoutSec?: number
  toolTimeoutSec?: number
  toolTimeouts: Record<string, number>
  /** Where it is set, every other tool is off. */
  allowedTools?: string[]
  setup?: z.infer<typeof setupSchema>
}

/** For a file that a project brings along. Each server in it is listed and reviewed, trusted or not. */
export function withinServerLimit(servers: Table, file: string): Table {
  if (Object.keys(servers).length <= maxServersPerFile) return servers
  throw new GatehouseError(
    'too-large',
    msg('{file} is over the limit of {limit} servers.', {
      file,
      limit: maxServersPerFile.toLocaleString('en'),
    }),
  )
}

export function parseServerDefinition(
  name: string,
  value: unknown,
  file: string | Translatable,
): ServerDefinition {
  const invalid = (cause: Translatable): GatehouseError =>
    new GatehouseError('invalid-file', msg('{file}: in the server `{name}`, {cause}.', { file, name, cause }))
  const crowded = isTable(value) && ['args', 'env', 'headers'].find((key) => countOf(value[key]) > maxListed)
  if (crowded)
    throw invalid(
      msg('`{crowded}` is over the limit of {limit} entries', {
        crowded,
        limit: maxListed.toLocaleString('en'),
      }),
    )
  const { data: entry, error } = serverEntrySchema.safeParse(value)
  if (error) throw invalid(verbatim(describeIssues(error)))
  const endpoint = endpointOf(entry)
  if (!endpoint) throw invalid(msg('neither `command` nor `url` is set'))
  return {
    endpoint,
    enabled: entry.enabled ?? true,
    startupTimeoutSec: entry.startup_timeout_sec,
    toolTimeoutSec: entry.tool_timeout_sec,
    toolTimeouts: entry.tool_timeouts ?? {},
    allowedTools: entry.enabled_tools,
    setup: entry.setup,
  }
}

/** What an entry starts or connects to, if it can be read. */
export function endpointIn(written: unknown): Endpoint | undefined {
  const { data } = serverEntrySchema.safeParse(written)
  return data && endpointOf(data)
}

export function urlOf(entry: {
  url?: string
  urlTemplate?: string
  url_template?: string
}): string | undefined {
  return entry.url ?? entry.urlTemplate ?? entry.url_template
}

function countOf(list: unknown): number {
  return Array.isArray(list) ? list.length : isTable(list) ? Object.keys(list).length : 0
}

function endpointOf(entry: z.infer<typeof serverEntrySchema>): Endpoint | undefined {
  const { command, args = [], env = {}, cwd, headers = {}, oauth = {} } = entry
  if (command) {
    const listens: HttpEndpoint | undefined = entry.listen_url
      ? { transport: 'http', url: entry.listen_url, headers, oauth: {} }
      : undefined
    return { transport: 'stdio', command, args, env, cwd, ...(listens && { listens }) }
  }
  const url = urlOf(entry)
  if (url === undefined) return undefined
  const flat = entry.oauth_client_id !== undefined
  return {
    transport: 'http',
    url,
    headers,
    bearerTokenVariable: entry.bearer_token_env_var,
    oauth: {
      clientId: flat ? entry.oauth_client_id : oauth.clientId,
      clientSecretVariable: flat ? entry.oauth_client_secret_env_var : oauth.clientSecretEnvVar,
      scopes: flat ? entry.oauth_scopes : (oauth.scopes ?? entry.oauth_scopes),
      callbackHost: oauth.callbackHost,
      callbackPort: oauth.callbackPort,
    },
  }
}

/** Applies `map` to every part of an endpoint that may hold a variable. */
export function mapEndpoint<E extends Endpoint>(endpoint: E, map: (text: string) => string): E {
  if (endpoint.transport === 'http') {
    const { url, headers, oauth } = endpoint
    const clientId = oauth.clientId && map(oauth.clientId)
    return {
      ...endpoint,
      url: map(url),
      headers: mapValues(headers, (value) => map(value)),
      oauth: { ...oauth, clientId },
    }
  }
  const { command, args, env, cwd, listens } = endpoint
  return {
    ...endpoint,
    command: map(command),
    args: args.map((arg) => map(arg)),
    env: mapValues(env, (value) => map(value)),
    cwd: cwd && map(cwd),
    ...(listens && { listens: mapEndpoint(listens, map) }),
  }
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/i.test(host)
}

/** The command line or URL. */
export function targetOf(endpoint: Endpoint): string {
  return endpoint.transport === 'http'
    ? endpoint.url
    : [endpoint.command, ...endpoint.args].map(quoteIfNeeded).join(' ')
}

/** What an approval covers. Either callback host is this computer, so an approval holds for both. */
export function approvedPart(endpoint: Endpoint): Endpoint {
  if (endpoint.transport === 'stdio') return endpoint
  return { ...endpoint, oauth: { ...endpoint.oauth, callbackHost: undefined } }
}

/** Everything that decides what runs or where data goes, for a person to review. */
export function describeEndpoint(endpoint: Endpoint): string {
  if (endpoint.transport === 'stdio') {
    const variables = Object.entries(endpoint.env).map(([name, value]) => `${name}=${quoteIfNeeded(value)} `)
    const line = `${endpoint.cwd ? `cd ${quoteIfNeeded(endpoint.cwd)} && ` : ''}${variables.join('')}${targetOf(endpoint)}`
    return endpoint.listens ? `${line}\n${describeEndpoint(endpoint.listens)}` : line
  }
  const { url, headers, bearerTokenVariable, oauth } = endpoint
  return [
    url,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    ...(bearerTokenVariable ? [`Authorization: Bearer \${${bearerTokenVariable}}`] : []),
    ...(oauth.clientSecretVariable ? [`OAuth client secret: \${${oauth.clientSecretVariable}}`] : []),
  ].join('\n')
}

function quoteIfNeeded(word: string): string {
  return /^[^\s'"\\;&|<>()]+$/.test(word) ? word : quoteForShell(word)
}
