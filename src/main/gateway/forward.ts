import type { JsonObject } from '#shared/tools.ts'
import type { Caller } from '../mcp/callers.ts'
import type { Instance } from '../mcp/instance.ts'
import { askAboutTasks } from '../mcp/tasks.ts'
import type { RawRequest } from '../mcp/verbatim.ts'
import type { CallerServers } from '../tools/caller-servers.ts'

const timeoutMs = 10 * 60_000

/** Passes a client's request on to its process of a server. The result is the server's, unchecked. */
export function forward<Result = JsonObject>(
  servers: CallerServers,
  instance: Instance,
  { method, params: given }: RawRequest,
  caller: Caller,
): Promise<Result> {
  const { _meta: _sentByRelay, ...params } = given ?? {}
  const request = { method, params: given && params }
  return servers.ownInstance(instance).use((link, launch) => {
    if (!method.startsWith('tasks/')) return link.pass(caller, timeoutMs, request)
    // `tasks/result` waits for as long as the tool runs.
    return askAboutTasks(link, caller, Math.max(timeoutMs, launch.toolTimeoutMs('')), request)
  }) as Promise<Result>
}
