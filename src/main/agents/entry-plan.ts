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
import { hasAggregateEntry, isServerEntry } from './entry.ts'
import type { MovedEntries } from './records.ts'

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
  for (const { id, address, enabled, variables } of servers) {
    const name = movedNames.get(id) ?? id
    const existing = entries.get(name)
    const args = [...address, '--agent', adapter.id]
    if (movedNames.has(id)) {
      const { original } = moved[name] ?? {}
      if (isOurs(name)) write(name, args, variables, existing)
      else if (isSameData(existing, original) || (existing === undefined && mode === 'each'))
        write(name, args, variables, withoutLaunchKeys(adapter, original))
    } else if (mode === 'each' && (existing === undefined || isOurs(name))) {
      // What the user has added to the entry, such as rules for its tools, must be there when it is on again.
      if (enabled || hasKeysOfUser(adapter, existing)) write(name, args, variables, existing)
    }
  }
  if (prune) for (const name of entries.keys()) if (isOurs(name) && !wanted.has(name)) entries.delete(name)
  return Object.fromEntries(entries)
}

/** The list without us. Each moved entry is back, unless the user has since given its name to another. */
export function restoredEntries(homes: Homes, adapter: Adapter, current: Table, moved: MovedEntries): Table {
  const entries = new Map(Object.entries(current))
  for (const [name, { original }] of Object.entries(moved))
    if (original && (!entries.has(name) || isServerEntry(homes, adapter, entries.get(name))))
      entries.set(name, original)
  return plannedEntries(homes, adapter, Object.fromEntries(entries), {
    mode: undefined,
    servers: [],
    moved: {},
    prune: true,
  })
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

function withoutLaunchKeys(adapter: Adapter, entry: Table = {}): Table {
  const dropped = [...launchKeys, ...(adapter.launchKeys ?? [])]
  return Object.fromEntries(Object.entries(entry).filter(([key]) => !dropped.includes(key)))
}

function hasKeysOfUser(adapter: Adapter, entry: unknown): boolean {
  const extras = adapter.entryExtras?.([]) ?? {}
  return (
    isTable(entry) &&
    Object.entries(entry).some(([key, value]) => key !== 'command' && key !== 'args' && value !== extras[key])
  )
}
