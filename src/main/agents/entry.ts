import { z } from 'zod'
import type { ToolMode } from '#shared/agents.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { connectEntry, gatewayName, launcherFile } from '../config/launcher.ts'
import { check, isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { setAt } from '../storage/json-file.ts'
import { tableAt } from '../storage/toml-file.ts'
import type { Adapter, Site } from './adapter.ts'
import { type Edit, readConfig, tableIn } from './config-file.ts'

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
export function isConnected(homes: Homes, servers: Table): boolean {
  const entry = tableIn(servers, gatewayName)
  return entry.command === launcherFile(homes) && flagOf(entry, '--server') === undefined
}

export function addEntry(homes: Homes, adapter: Adapter, { file }: Site, tools: ToolMode): Edit {
  const { id, name, serversKey, entryExtras, searchOnly, lock } = adapter
  if (tools === 'all' && searchOnly)
    throw new GatehouseError(
      'usage',
      msg('{name} cannot be offered all tools: {searchOnly}.', { name, searchOnly }),
      'Use `search`.',
    )
  const change = (document: Table): void => {
    const servers = tableAt(document, serversKey)
    if (Object.hasOwn(servers, gatewayName) && !isConnected(homes, servers)) {
      throw new GatehouseError(
        'conflict',
        msg('{file} already has a server named `{gatewayName}`, which this Gatehouse did not write.', {
          file,
          gatewayName,
        }),
        'Rename or remove it there, and connect again.',
      )
    }
    const command = connectEntry(homes, '--agent', id, ...(tools === 'all' ? ['--tools', tools] : []))
    servers[gatewayName] = { ...command, ...entryExtras, ...tableIn(servers, gatewayName), ...command }
  }
  return { file, change, last: false, lock: lock?.(homes) }
}

export function removeEntry(homes: Homes, { serversKey, lock }: Adapter, { file }: Site): Edit {
  const change = (document: Table): void => {
    if (isConnected(homes, tableIn(document, serversKey)))
      setAt(document, [serversKey, gatewayName], undefined)
  }
  return { file, change, last: true, lock: lock?.(homes) }
}
