import { join } from 'node:path'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { serverDraftSchema } from '#shared/servers.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import { tableAt } from '../storage/toml-file.ts'
import { readGrokConfig, updateGrokConfig } from './grok-config.ts'
import { connectEntry, pointsAtGatehouse, writeLauncher } from './launcher.ts'
import { serverId } from './names.ts'

const schema = z.object({ servers: z.record(z.string(), z.record(z.string(), z.unknown())).default({}) })
export type Routes = z.infer<typeof schema>['servers']

/** What says how to reach a server. Its switch and its timeouts stay in Grok's entry, since Grok applies them too. */
const movedKeys = [
  ...serverDraftSchema.shape.settings.keyof().exclude(['startup_timeout_sec', 'tool_timeout_sec']).options,
  'urlTemplate',
  'url_template',
  'setup',
]

export function routeStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'routed-servers.json'), schema)
}

/** A routed server as it would be written if it were direct. One that Grok has since removed or replaced is not routed. */
export function routedEntry(name: string, inGrok: unknown, routes: Routes): Table | undefined {
  if (!isTable(inGrok) || !pointsAtGatehouse(inGrok) || !Object.hasOwn(routes, name)) return undefined
  return { ...split(inGrok).kept, ...routes[name] }
}

export async function readRouted(homes: Homes, name: string): Promise<Table | undefined> {
  const { mcp_servers: entries } = await readGrokConfig(homes)
  return routedEntry(name, entries[name], (await routeStore(homes).read()).servers)
}

export async function route(homes: Homes, name: string): Promise<void> {
  const merged = (await readGrokConfig(homes)).mcp_servers[name]
  if (!isTable(merged) || pointsAtGatehouse(merged)) return
  await saveRouted(homes, name, merged, (own) => {
    if (fingerprint(split(own).moved) === fingerprint(split(merged).moved)) return
    throw new GatehouseError(
      'refused',
      msg("`{name}` cannot be routed: your administrator's config sets a part of it.", { name }),
      'Add it under another name, and route that.',
    )
  })
}

/** The definition is saved first, so that Grok's entry never points at nothing. */
export async function saveRouted(
  homes: Homes,
  name: string,
  entry: Table,
  checkOwn?: (own: Table) => void,
): Promise<void> {
  const { moved, kept } = split(entry)
  await writeLauncher(homes)
  await routeStore(homes).update(({ servers }) => void (servers[name] = moved))
  await updateGrokConfig(homes, (document) => {
    const entries = tableAt(document, 'mcp_servers')
    checkOwn?.(tableAt(entries, name))
    entries[name] = { ...connectEntry(homes, '--server', serverId(name)), ...kept }
  })
}

export async function unroute(homes: Homes, name: string): Promise<void> {
  const { servers: routes } = await routeStore(homes).read()
  await updateGrokConfig(homes, (document) => {
    const entries = isTable(document.mcp_servers) ? document.mcp_servers : {}
    const entry = routedEntry(name, entries[name], routes)
    if (entry) entries[name] = entry
  })
  await forgetRoute(homes, name)
}

export async function forgetRoute(homes: Homes, name: string): Promise<void> {
  await routeStore(homes).update(({ servers }) => delete servers[name])
}

function split(entry: Table): { moved: Table; kept: Table } {
  const part = (moves: boolean): Table =>
    Object.fromEntries(Object.entries(entry).filter(([key]) => movedKeys.includes(key) === moves))
  return { moved: part(true), kept: part(false) }
}
