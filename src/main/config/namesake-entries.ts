import { join } from 'node:path'
import { z } from 'zod'
import { ownValue } from '#shared/collections.ts'
import { attempt } from '#shared/errors.ts'
import { isTable, readJson, readToml, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { trustedFolders } from './folder-trust.ts'
import { grokConfigSchema, readGrokConfig } from './grok-config.ts'
import { projectServerStore } from './project-servers.ts'
import { readRouted } from './routed-servers.ts'
import { unwrapServers } from './server-sources.ts'

const anyTable = z.custom<Table>(isTable)

/**
 * The entries named `name` in every folder that we know of: the user's, for all projects or for one, and those of
 * trusted projects. A file that cannot be read starts no server, and is passed over.
 */
export async function entriesNamed(homes: Homes, name: string): Promise<unknown[]> {
  const trusted = await attempt(() => trustedFolders(homes))
  const readers: (() => Promise<Table[]>)[] = [
    async () => [(await readGrokConfig(homes)).mcp_servers, { [name]: await readRouted(homes, name) }],
    async () => Object.values((await projectServerStore(homes).read()).projects),
    ...(trusted.ok ? trusted.value : []).flatMap((folder) => [
      async () => [(await readToml(join(folder, '.grok', 'config.toml'), grokConfigSchema)).mcp_servers],
      async () => [unwrapServers((await readJson(join(folder, '.mcp.json'), anyTable)) ?? {})],
    ]),
  ]
  const lists = await Promise.all(readers.map((read) => attempt(read)))
  return lists.flatMap((read) => (read.ok ? read.value : [])).flatMap((list) => ownValue(list, name) || [])
}
