import { join } from 'node:path'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { serverDraftSchema } from '#shared/servers.ts'
import { isTable, parseToml, type Table } from '../storage/documents.ts'
import { readText } from '../storage/files.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
import { Store, unchanged } from '../storage/store.ts'
import { restoreSection, sectionText } from '../storage/toml-edit.ts'
import { editToml, tableAt } from '../storage/toml-file.ts'
import { readGrokConfig, updateGrokConfig, userConfigFile } from './grok-config.ts'
import { connectEntry, pointsAtGatehouse, writeLauncher } from './launcher.ts'
import { serverId } from './names.ts'

const schema = z.object({
  servers: z.record(z.string(), z.record(z.string(), z.unknown())).default({}),
  /** Each server's section as the user wrote it, so that its comments return with it. */
  sections: z.record(z.string(), z.string()).default({}),
})
export type Routes = z.infer<typeof schema>['servers']

/** What says how to reach a server. Its switch and its timeouts stay in Grok's entry, since Grok applies them too. */
const movedKeys = [
  ...serverDraftSchema.shape.settings.keyof().exclude(['startup_timeout_sec', 'tool_timeout_sec']).options,
  'urlTemplate',
  'url_template',
  'setup',
]

export function routeStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'routed-servers.json'), schema, [unchanged])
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
  const file = userConfigFile(homes)
  await writeLauncher(homes)
  await withRoutesLock(homes, async () => {
    const text = (await readText(file)) ?? ''
    await routeStore(homes).update(({ servers, sections }) => {
      servers[name] = moved
      const isRouted = pointsAtGatehouse(entryIn(text, file, name))
      const section = isRouted ? sections[name] : sectionText(text, ['mcp_servers', name])
      // Kept in step, or a secret that was replaced would linger in it.
      if (section === undefined) delete sections[name]
      else sections[name] = editToml(section, file, (own) => (tableAt(own, 'mcp_servers')[name] = entry))
    })
    await updateGrokConfig(homes, (document) => {
      const entries = tableAt(document, 'mcp_servers')
      checkOwn?.(tableAt(entries, name))
      entries[name] = { ...connectEntry(homes, '--server', serverId(name)), ...kept }
    })
  })
}

export async function unroute(homes: Homes, name: string): Promise<void> {
  await withRoutesLock(homes, async () => {
    const { servers: routes, sections } = await routeStore(homes).read()
    let entry: Table | undefined
    const withComments = (text: string): string => {
      entry = routedEntry(name, entryIn(text, userConfigFile(homes), name), routes)
      const section = Object.hasOwn(sections, name) ? sections[name] : undefined
      return entry && section ? restoreSection(text, ['mcp_servers', name], section) : text
    }
    const restore = (document: Table): void => {
      if (entry) tableAt(document, 'mcp_servers')[name] = entry
    }
    await updateGrokConfig(homes, restore, withComments)
  })
  await forgetRoute(homes, name)
}

/** Unless it has been routed again meanwhile. */
export function forgetRoute(homes: Homes, name: string): Promise<void> {
  return withRoutesLock(homes, async () => {
    if (await readRouted(homes, name)) return
    await routeStore(homes).update(({ servers, sections }) => {
      delete servers[name]
      delete sections[name]
    })
  })
}

/** A route is in two files, and one command must not drop the definition that another is about to point at. */
function withRoutesLock(homes: Homes, work: () => Promise<void>): Promise<void> {
  return withLock(join(homes.gatehouse, 'routing'), work)
}

function entryIn(text: string, file: string, name: string): unknown {
  const { mcp_servers: entries } = parseToml(text, file)
  return isTable(entries) ? entries[name] : undefined
}

function split(entry: Table): { moved: Table; kept: Table } {
  const part = (moves: boolean): Table =>
    Object.fromEntries(Object.entries(entry).filter(([key]) => movedKeys.includes(key) === moves))
  return { moved: part(true), kept: part(false) }
}
