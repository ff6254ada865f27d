import { join } from 'node:path'
import { z } from 'zod'
import { ownValue } from '#shared/collections.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { serverDraftSchema } from '#shared/servers.ts'
import { isTable, parseToml, type Table } from '../storage/documents.ts'
import { readText } from '../storage/files.ts'
import { fingerprint, isSameData } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
import { Store, unchanged } from '../storage/store.ts'
import { restoreSection, sectionText } from '../storage/toml-edit.ts'
import { editToml, tableAt } from '../storage/toml-file.ts'
import { readGrokConfig, readManagedConfig, updateGrokConfig, userConfigFile } from './grok-config.ts'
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

export function route(homes: Homes, name: string): Promise<void> {
  return withRoutesLock(homes, async () => {
    const merged = (await readGrokConfig(homes)).mcp_servers[name]
    if (!isTable(merged) || pointsAtGatehouse(merged)) return
    await writeRoute(homes, name, merged, (own) => {
      const { moved, kept } = split(own)
      if (fingerprint(moved) === fingerprint(split(merged).moved)) return kept
      throw new GatehouseError(
        'refused',
        msg("`{name}` cannot be routed: your administrator's config sets a part of it.", { name }),
        'Add it under another name, and route that.',
      )
    })
  })
}

/** Replaces whatever has that name by a routed server. */
export function saveRouted(homes: Homes, name: string, entry: Table): Promise<void> {
  return withRoutesLock(homes, () => writeRoute(homes, name, entry, () => split(entry).kept))
}

/**
 * Lets `change` edit a list that holds the user's entry as it is now, routed or not. `managed` is what other layers
 * of the config add to it. No other command routes, unroutes or edits it in between.
 */
export function updateUserEntry(
  homes: Homes,
  name: string,
  change: (servers: Table, managed?: Table) => void,
): Promise<void> {
  return withRoutesLock(homes, async () => {
    const before = await readRouted(homes, name)
    if (!before) {
      const managed = (await readManagedConfig(homes)).mcp_servers[name]
      return updateGrokConfig(homes, (document) =>
        change(tableAt(document, 'mcp_servers'), isTable(managed) ? managed : {}),
      )
    }
    const servers = { [name]: structuredClone(before) }
    change(servers)
    const after = tableAt(servers, name)
    // Grok and `mcp disable` write the keys that stay in its entry without this lock.
    const changed = (key: string): boolean => !isSameData(before[key], after[key])
    await writeRoute(homes, name, after, (own) => {
      const keys = Object.keys({ ...own, ...after })
      const pairs = keys.map((key) => [key, (changed(key) ? after : own)[key]])
      return split(Object.fromEntries(pairs.filter(([, value]) => value !== undefined))).kept
    })
  })
}

/**
 * The definition is saved first, so that Grok's entry never points at nothing. `keptOf` gets that entry as it is
 * under Grok's lock, and gives the keys that stay in it.
 */
async function writeRoute(
  homes: Homes,
  name: string,
  entry: Table,
  keptOf: (own: Table) => Table,
): Promise<void> {
  const file = userConfigFile(homes)
  await writeLauncher(homes)
  const text = (await readText(file)) ?? ''
  await routeStore(homes).update(({ servers, sections }) => {
    servers[name] = split(entry).moved
    const isRouted = pointsAtGatehouse(entryIn(text, file, name))
    const section = isRouted ? sections[name] : sectionText(text, ['mcp_servers', name])
    // Kept in step, or a secret that was replaced would linger in it.
    if (section === undefined) delete sections[name]
    else sections[name] = editToml(section, file, (own) => (tableAt(own, 'mcp_servers')[name] = entry))
  })
  await updateGrokConfig(homes, (document) => {
    const entries = tableAt(document, 'mcp_servers')
    const own = entries[name]
    entries[name] = { ...connectEntry(homes, '--server', serverId(name)), ...keptOf(isTable(own) ? own : {}) }
  })
}

export async function unroute(homes: Homes, name: string): Promise<void> {
  await withRoutesLock(homes, async () => {
    const { servers: routes, sections } = await routeStore(homes).read()
    let entry: Table | undefined
    const withComments = (text: string): string => {
      entry = routedEntry(name, entryIn(text, userConfigFile(homes), name), routes)
      const section = ownValue(sections, name)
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
