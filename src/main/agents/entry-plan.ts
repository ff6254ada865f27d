import type { AgentMode } from '#shared/agents.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { connectEntry, gatewayName } from '../config/launcher.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { isSameData } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { tableAt } from '../storage/toml-file.ts'
import type { Adapter, Site } from './adapter.ts'
import { type Edit, tableIn } from './config-file.ts'
import { flagOf, hasAggregateEntry, isServerEntry } from './entry.ts'
import type { AgentRecord, MovedEntries } from './records.ts'

/** One of our servers that is the same in every folder, and that an agent does not get in another way. */
export interface OfferedServer {
  id: string
  /** The flags of `connect` that mean this server. */
  address: string[]
  enabled: boolean
  variables: readonly string[]
}

/** What an agent's list of servers should hold of ours. */
export interface EntryPlan {
  /** Absent for an agent that is not connected. It may still have moved entries. */
  mode: AgentMode | undefined
  servers: readonly OfferedServer[]
  moved: MovedEntries
  /** Whether entries for single servers go once they are not wanted. Not while a file that may define them is broken. */
  prune: boolean
}

const launchKeys = ['command', 'args', 'env', 'cwd', 'url', 'headers', 'type', 'transport', 'oauth']

/** The list as the plan has it. An entry of the user's stays as it is, unless it is the very one that was to be moved. */
export function plannedEntries(homes: Homes, adapter: Adapter, current: Table, plan: EntryPlan): Table {
  const { mode, servers, moved, prune } = plan
  const entries = new Map(Object.entries(current))
  const isOurs = (name: string): boolean => isServerEntry(homes, adapter, entries.get(name))
  const wanted = new Set<string>()
  const write = (name: string, args: string[], variables: readonly string[], base: unknown): void => {
    wanted.add(name)
    entries.set(name, ourEntry(connectEntry(homes, ...args), adapter.entryExtras?.(variables) ?? {}, base))
  }

  if (mode === 'search' || mode === 'all') {
    const variables = servers.flatMap((server) => (server.enabled ? server.variables : []))
    const args = ['--agent', adapter.id, ...(mode === 'all' ? ['--tools', mode] : [])]
    write(gatewayName, args, [...new Set(variables)], entries.get(gatewayName))
  } else if (hasAggregateEntry(homes, current)) entries.delete(gatewayName)

  const movedNames = new Map(
    Object.entries(moved).flatMap(([name, { server, original }]) => (original ? [[server, name]] : [])),
  )
  // The user may have renamed an entry.
  const ourNames = new Map(
    [...entries].flatMap(([name, entry]) => (isOurs(name) ? [[addressOf(entry), name]] : [])),
  )
  for (const { id, address, enabled, variables } of servers) {
    const args = [...address, '--agent', adapter.id]
    const name = ourNames.get(addressOf({ args })) ?? movedNames.get(id) ?? id
    const existing = entries.get(name)
    const original = moved[name]?.original
    if (isOurs(name)) {
      if (original || (mode === 'each' && (enabled || name !== id))) write(name, args, variables, existing)
    } else if (original) {
      if (isSameData(existing, original) || (existing === undefined && mode === 'each'))
        write(name, args, variables, withoutKeys(original, launchKeysOf(adapter)))
    } else if (mode === 'each' && enabled && existing === undefined) write(name, args, variables, undefined)
  }
  // What the user wrote, such as rules for a server's tools, must be there if that server comes back.
  for (const [name, entry] of entries) {
    const isUsers = Object.hasOwn(moved, name) || Object.keys(keysOfUser(adapter, entry)).length > 0
    if (prune && isOurs(name) && !wanted.has(name) && !isUsers) entries.delete(name)
  }
  return Object.fromEntries(entries)
}

/**
 * The list without us. A moved entry starts its server as it first did, and keeps what the user has changed since.
 * Without a record of an entry, we cannot know what it replaced, and it stays.
 */
export function restoredEntries(
  homes: Homes,
  adapter: Adapter,
  current: Table,
  record: AgentRecord | undefined,
): Table {
  const entries = new Map(Object.entries(current))
  const isOurs = (name: string): boolean => isServerEntry(homes, adapter, entries.get(name))
  for (const [name, { original }] of Object.entries(record?.moved ?? {})) {
    if (!original || (entries.has(name) && !isOurs(name))) continue
    const launch = Object.entries(original).filter(([key]) => launchKeysOf(adapter).includes(key))
    const own = withoutKeys(
      keysOfUser(adapter, entries.get(name) ?? original, original),
      launchKeysOf(adapter),
    )
    const restored = { ...Object.fromEntries(launch), ...own }
    entries.set(name, isSameData(restored, original) ? original : restored)
  }
  if (record?.each || record?.moved) for (const name of entries.keys()) if (isOurs(name)) entries.delete(name)
  if (hasAggregateEntry(homes, current)) entries.delete(gatewayName)
  return Object.fromEntries(entries)
}

/** Replaces an agent's list of servers by what `plan` makes of it. With `last`, nothing of ours is left in the file. */
export function entriesEdit(
  homes: Homes,
  { serversKey, lock }: Adapter,
  { file }: Site,
  plan: (current: Table) => Table,
  last = false,
): Edit {
  const change = (document: Table): void => {
    const current = tableIn(document, serversKey)
    const planned = plan(current)
    for (const name of Object.keys(current)) if (!Object.hasOwn(planned, name)) delete current[name]
    for (const [name, entry] of Object.entries(planned))
      if (!isSameData(current[name], entry)) tableAt(document, serversKey)[name] = entry
  }
  return { file, change, last, lock: lock?.(homes) }
}

export function checkMode(
  homes: Homes,
  { name, searchOnly }: Adapter,
  { file }: Site,
  current: Table,
  mode: AgentMode,
): void {
  if (mode === 'all' && searchOnly)
    throw new GatehouseError(
      'usage',
      msg('{name} cannot be offered all tools: {searchOnly}.', { name, searchOnly }),
      'Use `search`.',
    )
  if (mode === 'each' || !Object.hasOwn(current, gatewayName) || hasAggregateEntry(homes, current)) return
  throw new GatehouseError(
    'conflict',
    msg('{file} already has a server named `{gatewayName}`, which this Gatehouse did not write.', {
      file,
      gatewayName,
    }),
    'Rename or remove it there, and connect again.',
  )
}

/** The user's values outrank the extras, and a list gets the items of both. */
function ourEntry(command: Table, extras: Table, existing: unknown): Table {
  const entry = { ...command, ...extras, ...(isTable(existing) && existing), ...command }
  for (const [key, items] of Object.entries(extras)) {
    const own = entry[key]
    if (Array.isArray(items) && Array.isArray(own)) entry[key] = [...new Set([...own, ...items])]
  }
  return entry
}

function addressOf(entry: unknown): string {
  return JSON.stringify([flagOf(entry, '--server'), flagOf(entry, '--plugin')])
}

function launchKeysOf(adapter: Adapter): string[] {
  return [...launchKeys, ...(adapter.launchKeys ?? [])]
}

function withoutKeys(entry: Table, keys: readonly string[]): Table {
  return Object.fromEntries(Object.entries(entry).filter(([key]) => !keys.includes(key)))
}

/** An entry of ours without what we put there. `original` is the agent's entry that it replaced. */
function keysOfUser(adapter: Adapter, entry: unknown, original: Table = {}): Table {
  const extras = adapter.entryExtras?.(['ANY_VARIABLE']) ?? {}
  return Object.fromEntries(
    Object.entries(isTable(entry) ? withoutKeys(entry, ['command', 'args']) : {}).flatMap(([key, value]) => {
      // Both of us add to a list, and afterwards nothing tells whose an item is.
      if (Array.isArray(extras[key])) return Object.hasOwn(original, key) ? [[key, original[key]]] : []
      return value === extras[key] && !Object.hasOwn(original, key) ? [] : [[key, value]]
    }),
  )
}
