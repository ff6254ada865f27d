import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable } from '../../storage/documents.ts'
import type { Endpoint } from '../server-definition.ts'
import { expand, type Variables } from '../variables.ts'
import { listsAt, tightenedBy, unreadableFile, valueAt } from './keys.ts'
import type { Policy, PolicySource } from './sources.ts'
import { allowsUrl, deniesUrl, parseUrlPattern } from './url-pattern.ts'

export interface JudgedServer {
  name: string
  fromProject: boolean
  written: Endpoint
  /** With its variables filled in. Absent while their values are unknown, when a later check has to follow. */
  started: Endpoint | undefined
  /** For the variables in a denial. Those in an allowance are never filled in, since the user sets them. */
  env: Variables
}

const text = z.string().min(1).optional()
const ruleSchema = z
  .object({
    serverName: text,
    serverUrl: text.refine((url) => url === undefined || url.includes('$') || parseUrlPattern(url)),
    serverCommand: z.array(z.string()).min(1).optional(),
    command: text,
  })
  .refine((rule) => Object.values(rule).some((value) => value !== undefined))
type Rule = z.infer<typeof ruleSchema>

/** Why an administrator's policy keeps this server from running, if it does. */
export function serverRefusal(policy: Policy, server: JudgedServer): Translatable | undefined {
  for (const source of policy) {
    const refusal = denial(source, server) ?? (server.started && omission(source, policy, server))
    if (refusal) return msg("Your administrator's settings do not allow it: {refusal}.", { refusal })
  }
  return undefined
}

/** A denial that cannot be understood may have been meant for any server. */
function denial(source: PolicySource, server: JudgedServer): Translatable | undefined {
  const unreadable = unreadableFile(source)
  if (unreadable) return msg('{unreadable} cannot be read, which locks down every server', { unreadable })
  for (const { path, entries } of listsAt(source, 'deniedMcpServers')) {
    const rules = entries?.map(parseRule)
    if (!rules?.every((rule) => rule !== undefined))
      return msg('the denied servers in {path} are not valid, which locks down every server', { path })
    if (rules.some((rule) => denies(rule, server))) return msg('it is denied in {path}', { path })
  }
  return undefined
}

function omission(source: PolicySource, policy: Policy, server: JudgedServer): Translatable | undefined {
  const lists = listsAt(source, 'allowedMcpServers')
  const invalid = lists.find(({ entries }) => !entries)
  if (invalid)
    return msg('the allowed servers in {path} are not valid, which locks down every server', {
      path: invalid.path,
    })
  if (lists.length > 0 && restricts(source, server) && !isListed(source, server))
    return msg('it is not among the servers allowed in {list}', {
      list: lists.map(({ path }) => path).join(', '),
    })

  // A file that the user can write cannot make an exception to one that they cannot.
  if (policy.some((other) => (other.system || !source.system) && isListed(other, server))) return undefined
  const managedOnly = tightenedBy(source, 'allowManagedMcpServersOnly', false)
  // To Claude Code that switch only sets aside the user's own lists. Grok applies it to a project's servers.
  if (managedOnly && (source.agent === 'grok' || server.fromProject))
    return msg('{managedOnly} permits only listed servers', { managedOnly })
  const noProjects = server.fromProject && tightenedBy(source, 'enableAllProjectMcpServers', true)
  return noProjects
    ? msg('{noProjects} permits only listed servers from a project', { noProjects })
    : undefined
}

function parseRule(entry: unknown): Rule | undefined {
  if (!isTable(entry)) return undefined
  const fields = Object.keys(ruleSchema.shape).map((key) => [key, valueAt(entry, key)])
  return ruleSchema.safeParse(Object.fromEntries(fields)).data
}

function allowances(source: PolicySource): Rule[] {
  return listsAt(source, 'allowedMcpServers').flatMap(({ entries = [] }) =>
    entries.flatMap((entry) => parseRule(entry) ?? []),
  )
}

/** In Grok a list of URLs alone leaves local servers free, and one of commands alone leaves remote ones free. */
function restricts(source: PolicySource, { written }: JudgedServer): boolean {
  const rules = allowances(source)
  if (source.agent === 'claude' || rules.length === 0) return true
  return rules.some(
    ({ serverName, serverUrl, serverCommand, command }) =>
      serverName ?? (written.transport === 'http' ? serverUrl : (serverCommand ?? command)),
  )
}

function isListed(source: PolicySource, server: JudgedServer): boolean {
  const { agent } = source
  const { name, started } = server
  const rules = allowances(source)
  const url = started?.transport === 'http' ? URL.parse(started.url) : null
  const byTarget = rules.some((rule) => {
    const pattern = url && rule.serverUrl !== undefined && parseUrlPattern(rule.serverUrl)
    return pattern ? allowsUrl(pattern, url, agent) : matchesCommand(rule, server)
  })
  if (byTarget) return true
  if (agent === 'grok') return rules.some(({ serverName }) => sameName(serverName, name))
  // Anyone can choose a name, so to Claude Code it is enough only where no rule speaks of this kind of server.
  const field = server.written.transport === 'http' ? 'serverUrl' : 'serverCommand'
  return !rules.some((rule) => rule[field]) && rules.some(({ serverName }) => serverName === name)
}

function denies(written: Rule, server: JudgedServer): boolean {
  const fill = (value: string): string => expand(value, server.env)
  const filled = {
    serverUrl: written.serverUrl && fill(written.serverUrl),
    serverCommand: written.serverCommand?.map(fill),
    command: written.command && fill(written.command),
  }
  const urls = [server.written, server.started].flatMap(
    (endpoint) => (endpoint?.transport === 'http' && URL.parse(endpoint.url)) || [],
  )
  return (
    sameName(written.serverName, server.name) ||
    [written, filled].some((rule) => {
      const pattern = rule.serverUrl !== undefined && parseUrlPattern(rule.serverUrl)
      return matchesCommand(rule, server) || (pattern && urls.some((url) => deniesUrl(pattern, url)))
    })
  )
}

function matchesCommand({ command, serverCommand }: Rule, { written, started }: JudgedServer): boolean {
  return [written, started].some(
    (endpoint) =>
      endpoint?.transport === 'stdio' &&
      (command === endpoint.command ||
        isDeepStrictEqual(serverCommand, [endpoint.command, ...endpoint.args])),
  )
}

function sameName(listed: string | undefined, name: string): boolean {
  return listed !== undefined && foldName(listed) === foldName(name)
}

function foldName(name: string): string {
  return name
    .replace(/^grok_com_/, '')
    .replaceAll(' ', '_')
    .toLowerCase()
}
