import type { CallToolResult, Tool as ServerTool } from '@modelcontextprotocol/server'
import { attempt, describeProblem, GatehouseError, toProblem } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tools.ts'
import { ServerRefusal } from '../mcp/link-errors.ts'
import { isVisibleTo } from '../tools/audiences.ts'
import { callTool } from '../tools/call.ts'
import type { CallerServers } from '../tools/caller-servers.ts'
import { resolveTool } from '../tools/resolve.ts'
import type { GatewayClient } from './client.ts'
import type { AgentCaller, Endpoint } from './relay.ts'

/** The definitions that a model may see, as their servers gave them. */
export function visibleTools({ tools }: CallerServers, naming: 'id' | 'name'): ServerTool[] {
  return tools.instances().flatMap((instance) =>
    tools.toolsOf(instance).flatMap((tool, at) => {
      const definition = instance.tools[at]
      return definition && isVisibleTo('model', tool) ? { ...definition, name: tool[naming] } : []
    }),
  )
}

/** What goes wrong on our side is a result, since agents show a model that and not a protocol error. */
export async function callForModel(
  { client, server }: Endpoint,
  wanted: string,
  input: JsonObject,
  caller: AgentCaller,
  { listed }: { listed: boolean },
): Promise<CallToolResult> {
  try {
    const result = (await callTool(
      { servers: client.servers, activity: client.activity },
      'model',
      wanted,
      input,
      caller,
    )) as CallToolResult
    for (const content of result.content ?? []) {
      if (content.type === 'resource_link' && client.address.server === undefined)
        content.uri = await noteLink(client, wanted, content.uri)
    }
    if (result.structuredContent === undefined) return result
    // The older revisions know only objects here.
    return server.projectCallToolResult(result, undefined)
  } catch (error) {
    const unknown = error instanceof GatehouseError && error.code === 'not-found'
    if (error instanceof ServerRefusal || (unknown && listed)) throw error
    return failure(describeProblem(toProblem(error)))
  }
}

/** A resource that a tool has just made may be in no list. Returns the client's name for it. */
async function noteLink(
  { servers, resourceOwners }: GatewayClient,
  wanted: string,
  uri: string,
): Promise<string> {
  const found = await attempt(() => resolveTool(servers.tools, 'model', wanted))
  return found.ok ? resourceOwners.note(found.value.tool.server, uri) : uri
}

export function failure(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true }
}
