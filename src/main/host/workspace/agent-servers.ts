import { isDeepStrictEqual } from 'node:util'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Adapter } from '../../agents/adapter.ts'
import type { OfferedServer } from '../../agents/entry-plan.ts'
import { flagOf, isServerEntry } from '../../agents/entry.ts'
import type { ReadEntry } from '../../agents/import/read-entry.ts'
import { isCopyOf, type OwnServer } from '../../agents/own-servers.ts'
import { readSettings } from '../../config/entry-settings.ts'
import type { Imports } from '../../config/import-records.ts'
import { pointsAtGatehouse } from '../../config/launcher.ts'
import { serverId } from '../../config/names.ts'
import { endpointIn } from '../../config/server-definition.ts'
import { changesBetween } from '../../config/settings-changes.ts'
import type { Table } from '../../storage/documents.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Permit } from '../../trust/gates.ts'
import type { ConfiguredServer } from './server-specs.ts'

/** What one agent has, as far as its servers go. */
export interface AgentServers {
  adapter: Adapter
  entries: Table
  own: OwnServer[]
  /** Of the plugins that it is given. */
  permits: ReadonlySet<Permit>
}

/** The ids of the servers that an agent has without the aggregate endpoint. */
export function loadedByItself(servers: readonly ConfiguredServer[], agent: AgentServers): string[] {
  const pointedAt = serverIdsIn(Object.values(agent.entries))
  return servers
    .filter((server) => pointedAt.has(server.identity.id) || getsWithoutEntry(server, agent))
    .map(({ identity }) => identity.id)
}

/** The servers for which an agent can be given an entry. `moving` are the ids of those whose own entry gives way. */
export function offeredServers(
  homes: Homes,
  everywhere: readonly ConfiguredServer[],
  agent: AgentServers,
  moving: ReadonlySet<string>,
): OfferedServer[] {
  const pointedAt = serverIdsIn(
    Object.values(agent.entries).filter((entry) => !isServerEntry(homes, agent.adapter, entry)),
  )
  return everywhere.flatMap((server) => {
    const { identity, claim, pluginKey, overridden, variables } = server
    const { id, enabled } = identity
    const mayRun = claim.source.kind !== 'agent' && !overridden && (!claim.owner || claim.owner.viewPermit)
    if (!mayRun || (!moving.has(id) && (pointedAt.has(id) || getsWithoutEntry(server, agent)))) return []
    const address = pluginKey ? ['--server', serverId(claim.name), '--plugin', pluginKey] : ['--server', id]
    return { id, address, enabled, variables }
  })
}

/** The names of the agent's entries that can point at the gateway and still mean the same server. */
export function movableEntries(
  everywhere: readonly ConfiguredServer[],
  { adapter, own }: AgentServers,
): string[] {
  const ours = new Map(
    everywhere.flatMap((server) =>
      server.claim.source.kind === 'agent' ? [] : [[server.claim.name, server]],
    ),
  )
  if (!adapter.dialect)
    return [...ours].flatMap(([name, { claim }]) =>
      claim.source.kind === 'user' && !claim.routed ? name : [],
    )
  return own.flatMap(({ name, importedAs, general, translation }) => {
    if (!general || !translation.ok || translation.value.essentialKey) return []
    const server = ours.get(importedAs)
    const differences = server
      ? differencesFrom(translation.value, server.claim.written, server.toolRules.disabled)
      : []
    return differences.length === 0 ? name : []
  })
}

interface OurServers {
  servers: readonly ConfiguredServer[]
  imports: Imports
}

/**
 * The fields in which our entry `written` starts another server than the agent's does, or lacks a limit that the
 * agent's sets. A limit that only ours has is the user's own addition.
 */
export function differencesFrom(
  { draft: { settings, disabledTools = [] }, endpoint }: ReadEntry,
  written: unknown,
  toolsOff: readonly string[],
): string[] {
  const changed = [...changesBetween(settings, readSettings(written).settings).keys()]
  const isLimit = (field: string): boolean => /^(enabled_tools|\w+_timeout_sec)$/.test(field)
  const launch = changed.filter((field) => !isLimit(field))
  // Two spellings of one setting, such as `type`, start the same server.
  const startsSame = isDeepStrictEqual(endpointIn(written), endpoint)
  return [
    ...(startsSame ? [] : launch.length > 0 ? launch : [settings.url ? 'url' : 'command']),
    ...changed.filter((field) => isLimit(field) && field in settings),
    ...(disabledTools.every((tool) => toolsOff.includes(tool)) ? [] : ['disabled_mcp_tools']),
  ]
}

/** Where our server `name` differs from this entry. Nothing if we have no such server, or cannot read the entry. */
export function differencesOf(
  { servers, imports }: OurServers,
  own: OwnServer,
  name: string,
): string[] | undefined {
  if (!imports.has(name, own.project) || !own.translation.ok) return undefined
  const written =
    own.project === undefined
      ? servers.find(({ claim }) => claim.name === name && !claim.source.project)?.claim.written
      : imports.localEntry(name, own.project)
  return differencesFrom(own.translation.value, written, imports.toolsOff(name, own.project))
}

/** Whether our server `name` is all that an import of this entry would make. */
export function isImported(ours: OurServers, own: OwnServer, name: string): boolean {
  return differencesOf(ours, own, name)?.length === 0
}

/** Whether a server that is imported for `project`, or for all, would meet another of that name. */
export function isNameTaken(
  { servers, imports }: OurServers,
  name: string,
  project: string | undefined,
): boolean {
  const holdsName = ({ claim }: ConfiguredServer): boolean =>
    claim.name === name && claim.source.kind !== 'agent' && claim.source.kind !== 'local'
  return imports.has(name, project) || (project === undefined && servers.some(holdsName))
}

/** An entry of ours that the agent would start, and that then gives it no tools. */
export function entryWarnings(
  homes: Homes,
  everywhere: readonly ConfiguredServer[],
  { adapter, entries }: AgentServers,
): Translatable[] {
  return Object.entries(entries).flatMap(([name, entry]) => {
    if (!isServerEntry(homes, adapter, entry) || flagOf(entry, '--plugin')) return []
    const server = everywhere.find(({ identity }) => identity.id === flagOf(entry, '--server'))?.identity
    if (!server)
      return msg(
        'Its entry `{name}` points at a server that Gatehouse no longer has. Remove the entry, or disconnect.',
        { name },
      )
    return server.enabled
      ? []
      : msg('Its entry `{name}` gives no tools: that server is switched off here.', { name })
  })
}

/** Behind the aggregate endpoint a tool has another name than the agent's rules know it by. */
export function ruleWarnings(
  everywhere: readonly ConfiguredServer[],
  agent: AgentServers,
  inRules: ReadonlySet<string>,
): Translatable[] {
  const pointedAt = serverIdsIn(Object.values(agent.entries))
  const affected = everywhere
    .filter(
      ({ identity: { id, name, source } }) =>
        (inRules.has(id) || inRules.has(name)) && source.kind !== 'agent',
    )
    .filter(({ identity: { id, source } }) => !pointedAt.has(id) && !agent.adapter.reads?.(source))
  if (affected.length === 0) return []
  const { id, name } = agent.adapter
  const list = affected.map(({ identity }) => `\`${identity.name}\``).join(', ')
  return [
    msg(
      '{name} has rules or hooks for {list}, which do not match calls through the `gatehouse` entry. Run `gatehouse agent connect {id} --tools each`.',
      { name, list, id },
    ),
  ]
}

function serverIdsIn(entries: readonly unknown[]): Set<string | undefined> {
  return new Set(entries.filter(pointsAtGatehouse).map((entry) => flagOf(entry, '--server')))
}

function getsWithoutEntry(
  { claim: { name, source, owner } }: ConfiguredServer,
  { adapter, own, permits }: AgentServers,
): boolean {
  return (
    Boolean(adapter.reads?.(source)) ||
    own.some((server) => isCopyOf(server, name)) ||
    (owner?.viewPermit !== undefined && permits.has(owner.viewPermit)) ||
    Boolean(owner?.status.outlook.some(({ agent, loads }) => loads && agent === adapter.name))
  )
}
