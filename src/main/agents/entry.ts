import { z } from 'zod'
import type { AgentMode } from '#shared/agents.ts'
import { gatewayName, launcherFile } from '../config/launcher.ts'
import { check, isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { Adapter, Site } from './adapter.ts'
import { readConfig, tableIn } from './config-file.ts'
import type { AgentRecord } from './records.ts'

export async function readServers({ serversKey }: Adapter, { file }: Site): Promise<Table> {
  const schema = z.object({
    [serversKey]: z.record(z.string(), z.unknown(), 'should list servers by name').optional(),
  })
  return check(schema, await readConfig(file), file)[serversKey] ?? {}
}

/** The value that an entry gives to one of `connect`'s flags. */
export function flagOf(entry: unknown, flag: string): string | undefined {
  const args: unknown[] = isTable(entry) && Array.isArray(entry.args) ? entry.args : []
  return args.includes(flag) ? String(args[args.indexOf(flag) + 1]) : undefined
}

/** An entry of that name that runs anything but this home's aggregate endpoint is someone else's. */
export function hasAggregateEntry(homes: Homes, servers: Table): boolean {
  const entry = tableIn(servers, gatewayName)
  return entry.command === launcherFile(homes) && flagOf(entry, '--server') === undefined
}

/** Whether it is an entry for one server that we wrote for this agent. */
export function isServerEntry(homes: Homes, { id }: Adapter, entry: unknown): boolean {
  return (
    isTable(entry) &&
    entry.command === launcherFile(homes) &&
    flagOf(entry, '--server') !== undefined &&
    flagOf(entry, '--agent') === id
  )
}

/** How an agent is connected, if it is. With an entry for each server it may have none, so that is on record. */
export function modeOf(homes: Homes, servers: Table, record: AgentRecord | undefined): AgentMode | undefined {
  if (record?.each) return 'each'
  if (!hasAggregateEntry(homes, servers)) return undefined
  return flagOf(servers[gatewayName], '--tools') === 'all' ? 'all' : 'search'
}
