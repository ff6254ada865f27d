import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { Table } from '../../storage/documents.ts'
import type { Endpoint } from '../server-definition.ts'
import { matchesWildcard } from './url-pattern.ts'

const ruleSchema = z.object({
  serverName: z.string().optional(),
  serverCommand: z.array(z.string()).optional(),
  serverUrl: z.string().optional(),
})
const listsSchema = z.object({
  allowedMcpServers: z.array(ruleSchema).optional(),
  deniedMcpServers: z.array(ruleSchema).optional(),
})

/**
 * Compares the lists of `managed-settings.json` with a server as plain text, as Gatehouse 0.1.0 does. An
 * administrator may rely on what that refuses, so an upgrade must not start any of it.
 */
export function refusedAsWritten(settings: Table, name: string, endpoint: Endpoint): boolean {
  const lists = listsSchema.safeParse(settings).data
  const matches = ({ serverName, serverCommand, serverUrl }: z.infer<typeof ruleSchema>): boolean =>
    serverName === name ||
    (endpoint.transport === 'stdio'
      ? isDeepStrictEqual(serverCommand, [endpoint.command, ...endpoint.args])
      : serverUrl !== undefined && matchesWildcard(serverUrl.toLowerCase(), endpoint.url.toLowerCase()))
  if (!lists || lists.deniedMcpServers?.some(matches)) return true
  const exact = lists.allowedMcpServers?.filter((rule) =>
    endpoint.transport === 'stdio' ? rule.serverCommand : rule.serverUrl,
  )
  return (exact?.length ? exact : lists.allowedMcpServers)?.some(matches) === false
}
