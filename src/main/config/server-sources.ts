import { basename, join } from 'node:path'
import { z } from 'zod'
import { attempt, type Outcome } from '#shared/errors.ts'
import type { ServerSource } from '#shared/servers.ts'
import { isTable, readJson, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { isPlaceholder } from '../storage/placeholders.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { flag, type GrokConfig, userConfigFile } from './grok-config.ts'
import type { Imports } from './import-records.ts'
import { pointsAtGatehouse } from './launcher.ts'
import { withClaudeCallback } from './oauth-settings.ts'
import { foldersOf, projectServerStore } from './project-servers.ts'
import type { Project } from './project.ts'
import { routedEntry, routeStore } from './routed-servers.ts'
import { parseServerDefinition, type ServerDefinition, withinServerLimit } from './server-definition.ts'
import type { Variables } from './variables.ts'

export interface ServerEntry {
  name: string
  source: ServerSource
  written: unknown
  definition: Outcome<ServerDefinition>
  /** Where its command runs, unless it names a folder itself. */
  folder: string
  /** Its definition is in our home, and Grok's entry only points here. */
  routed?: boolean
}

/** Each list is highest first. Active plugins rank between the two. */
interface ServerEntries {
  abovePlugins: ServerEntry[]
  belowPlugins: ServerEntry[]
}

interface Sources {
  homes: Homes
  env: Variables
  config: GrokConfig
  project: Project | undefined
  imports: Imports
  tracker: ReadTracker
}

const servers = z.record(z.string(), z.unknown())
const serversFileSchema = z.object({ mcpServers: servers.default({}) })
const claudeFileSchema = serversFileSchema.extend({
  projects: z.record(z.string(), serversFileSchema).default({}),
})

export async function findServerEntries(sources: Sources): Promise<ServerEntries> {
  const lists = await Promise.all([
    fromProjectServers(sources),
    fromProjectConfigs(sources),
    fromGrokConfig(sources),
    fromClaude(sources),
    fromCursor(sources),
    fromMcpFiles(sources),
  ])
  // An agent's entry that was imported under another name is listed under that one.
  const isListed = ({ name, source }: ServerEntry): boolean =>
    source.kind !== 'agent' || sources.imports.renamed({ ...source, name }) === undefined
  return { abovePlugins: lists.slice(0, 3).flat(), belowPlugins: lists.slice(3).flat().filter(isListed) }
}

/** Accepts `{mcpServers: {…}}` and the bare map. */
export function unwrapServers(document: Table): Table {
  if (isTable(document.mcpServers)) return document.mcpServers
  return Object.fromEntries(Object.entries(document).filter(([, value]) => isTable(value)))
}

export function toEntries(
  table: Table | undefined,
  source: ServerSource,
  folder: string,
): Promise<ServerEntry[]> {
  // A plugin's format goes by its manifest, whatever its files are called.
  const isClaudes = source.kind !== 'plugin' && ['.claude.json', '.mcp.json'].includes(basename(source.file))
  return Promise.all(
    Object.entries(table ?? {})
      .filter(([, written]) => !pointsAtGatehouse(written))
      .map(async ([name, entry]) => {
        const written = isClaudes ? withClaudeCallback(entry) : entry
        const definition = await attempt(() => parseServerDefinition(name, written, source.file))
        return { name, source, written, definition, folder }
      }),
  )
}

async function fromGrokConfig({ homes, config, tracker }: Sources): Promise<ServerEntry[]> {
  const routes = (await tracker.stored(routeStore(homes)))?.servers ?? {}
  const entries = [...config.serverFiles].map(async ([name, file]) => {
    const source: ServerSource =
      file === userConfigFile(homes)
        ? { kind: 'user', label: 'Grok config', file }
        : { kind: 'managed', label: 'Managed config', file }
    const routed = routedEntry(name, config.mcp_servers[name], routes)
    const found = await toEntries({ [name]: routed ?? config.mcp_servers[name] }, source, homes.user)
    return found.map((entry) => ({ ...entry, routed: routed !== undefined }))
  })
  return (await Promise.all(entries)).flat()
}

async function fromProjectServers({ homes, project, tracker }: Sources): Promise<ServerEntry[]> {
  const store = projectServerStore(homes)
  const projects = (await tracker.stored(store))?.projects ?? {}
  const entries = foldersOf(project).map((folder) =>
    toEntries(
      projects[folder],
      { kind: 'local', label: 'Yours, for this project', file: store.file, project: folder },
      folder,
    ),
  )
  return (await Promise.all(entries)).flat()
}

async function fromProjectConfigs({ project }: Sources): Promise<ServerEntry[]> {
  const entries = (project?.configs ?? []).map(({ folder, file, mcp_servers: table }) =>
    toEntries(table, { kind: 'project', label: 'Project', file }, folder),
  )
  return (await Promise.all(entries)).flat()
}

async function fromMcpFiles({ config, project, tracker }: Sources): Promise<ServerEntry[]> {
  if (config.claude_compat.imported) return []
  const entries = (project?.chain ?? []).map(async (folder) => {
    const file = join(folder, '.mcp.json')
    const table = await tracker.read(file, async () => {
      if (isPlaceholder(file)) return {}
      const found = unwrapServers((await readJson(file, servers)) ?? {})
      return withinServerLimit(found, file)
    })
    return toEntries(table, { kind: 'project', label: 'Project', file }, folder)
  })
  return (await Promise.all(entries)).flat()
}

async function fromClaude({ homes, env, config, project, tracker }: Sources): Promise<ServerEntry[]> {
  if (config.claude_compat.imported || !flag(env.GROK_CLAUDE_MCPS_ENABLED, config.compat.claude.mcps, true))
    return []
  const file = join(homes.user, '.claude.json')
  const table = await tracker.readExcerpt(file, async () => {
    const document = await readJson(file, claudeFileSchema)
    const folder = foldersOf(project).find((each) => document?.projects[each])
    return {
      general: document?.mcpServers,
      folder,
      local: folder ? document?.projects[folder]?.mcpServers : {},
    }
  })
  if (!table.ok) tracker.report(table.problem)
  const { general = {}, folder, local = {} } = table.ok ? table.value : {}
  const source = { kind: 'agent', label: 'Claude Code', file } as const
  const others = Object.entries(general).filter(([name]) => !Object.hasOwn(local, name))
  return [
    ...(await toEntries(local, { ...source, project: folder }, homes.user)),
    ...(await toEntries(Object.fromEntries(others), source, homes.user)),
  ]
}

async function fromCursor({ homes, env, config, project, tracker }: Sources): Promise<ServerEntry[]> {
  if (!flag(env.GROK_CURSOR_MCPS_ENABLED, config.compat.cursor.mcps, true)) return []
  const entries = [...new Set([project?.folder ?? homes.user, homes.user])].map(async (folder) => {
    const file = join(folder, '.cursor', 'mcp.json')
    const table = await tracker.read(file, async () => {
      const found = (await readJson(file, serversFileSchema))?.mcpServers ?? {}
      return withinServerLimit(found, file)
    })
    const source = { kind: 'agent', label: 'Cursor', file } as const
    return toEntries(table, folder === homes.user ? source : { ...source, project: folder }, folder)
  })
  return (await Promise.all(entries)).flat()
}
