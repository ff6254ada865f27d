import type { ResultTypeMap } from '@modelcontextprotocol/client'
import type { JsonObject } from '#shared/tools.ts'
import type { Caller } from '../mcp/callers.ts'
import type { Instance } from '../mcp/instance.ts'
import type { PlainMethod } from '../mcp/link.ts'
import type { CallerServers } from '../tools/caller-servers.ts'

const timeoutMs = 10 * 60_000

/** Passes a client's request on to its process of a server. */
export function forward<Method extends PlainMethod>(
  servers: CallerServers,
  instance: Instance,
  request: { method: Method; params?: JsonObject },
  caller: Caller,
): Promise<ResultTypeMap[Method]> {
  const { _meta: _sentByRelay, ...params } = request.params ?? {}
  return servers.ownInstance(instance).use((link) => link.request(caller, timeoutMs, request.method, params))
}
