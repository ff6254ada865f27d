import type { CallToolResult, ClientCapabilities, Tool as ServerTool } from '@modelcontextprotocol/server'
import { attempt, describeProblem, GatehouseError, toProblem } from '#shared/errors.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { JsonObject } from '#shared/tools.ts'
import { ServerRefusal } from '../mcp/link-errors.ts'
import { anyObject, unwrapResult, verbatim, withoutKeysInAnyCase, wrapResult } from '../mcp/verbatim.ts'
import { isTable } from '../storage/documents.ts'
import { type Audience, isVisibleTo } from '../tools/audiences.ts'
import { callTool } from '../tools/call.ts'
import type { CallerServers } from '../tools/caller-servers.ts'
import { resolveTool } from '../tools/resolve.ts'
import type { GatewayClient } from './client.ts'
import { type AgentCaller, type Endpoint, relayed } from './relay.ts'

type Input = JsonObject | null | undefined

/** The audience of a client's own list of tools, and of calls to those. */
export function audienceOf({ extensions }: ClientCapabilities): Audience {
  return extensions?.['io.modelcontextprotocol/ui'] ? 'app-host' : 'model'
}

/** The definitions that an audience may see, as their servers gave them. */
export function visibleTools(
  { tools }: CallerServers,
  audience: Audience,
  naming: 'id' | 'name',
): ServerTool[] {
  return tools.instances().flatMap((instance) =>
    tools.toolsOf(instance).flatMap((tool, at) => {
      const definition = instance.tools[at]
      if (!definition || !isVisibleTo(audience, tool)) return []
      // The aggregate offers no tasks. It waits for a tool that needs one, so any call works.
      return { ...definition, name: tool[naming], ...(naming === 'id' && { execution: undefined }) }
    }),
  )
}

/** Has `call` answer `tools/call`, with the arguments and the result kept from the SDK's checks. */
export function serveCalls(
  endpoint: Endpoint,
  call: (name: string, input: Input, caller: AgentCaller) => Promise<JsonObject>,
): void {
  const { client, server } = endpoint
  const single = client.address.server !== undefined
  const own = ['name', 'arguments', '_meta', ...(single && !endpoint.modern ? [] : ['task'])]
  server.use('tools/call', async (request, context, next) => {
    const params = { name: request.params?.name, [verbatim]: request.params }
    return unwrapResult(await next({ ...request, params }, context)) as never
  })
  server.setRequestHandler('tools/call', { params: anyObject }, async (wrapped, context) => {
    const params = wrapped[verbatim] as { name: string; arguments?: Input }
    const result = await relayed(endpoint, context, (caller) => {
      if (!isTable(params.arguments ?? {}))
        throw new GatehouseError('usage', msg('The arguments of a call must be an object.'))
      caller.relay.callParams = withoutKeysInAnyCase(params, own)
      return call(params.name, params.arguments, caller)
    })
    return result.resultType === 'input_required' ? result : wrapResult(result)
  })
}

/** What goes wrong on our side is a result, since agents show a model that and not a protocol error. */
export async function callForModel(
  { client, modern }: Endpoint,
  wanted: string,
  input: Input,
  caller: AgentCaller,
  { listed }: { listed: boolean },
): Promise<JsonObject> {
  // What comes through `use_tool` comes from the model, whatever its agent can host.
  const audience = listed ? audienceOf(caller.relay.capabilities) : 'model'
  try {
    const result = await callTool(client, audience, wanted, input, caller)
    if (client.address.server === undefined && Array.isArray(result.content)) {
      for (const part of result.content.filter(isTable))
        if (part.type === 'resource_link' && typeof part.uri === 'string')
          part.uri = await noteLink(client, audience, wanted, part.uri)
    }
    return modern ? result : forOlderClient(result)
  } catch (error) {
    const unknown = error instanceof GatehouseError && error.code === 'not-found'
    if (error instanceof ServerRefusal || (unknown && listed)) throw error
    return failure(describeProblem(toProblem(error)))
  }
}

/** The older revisions know only objects as structured content. */
function forOlderClient(result: JsonObject): JsonObject {
  const { structuredContent: value, content } = result
  if (isTable(value ?? {})) return result
  const parts: unknown[] = Array.isArray(content) ? content : []
  const hasText = parts.some((part) => isTable(part) && part.type === 'text')
  return {
    ...result,
    content: hasText ? parts : [...parts, { type: 'text', text: stringifyExact(value) }],
    structuredContent: { result: value },
  }
}

/** A resource that a tool has just made may be in no list. Returns the client's name for it. */
async function noteLink(
  { servers, resourceOwners }: GatewayClient,
  audience: Audience,
  wanted: string,
  uri: string,
): Promise<string> {
  const found = await attempt(() => resolveTool(servers.tools, audience, wanted))
  return found.ok ? resourceOwners.note(found.value.tool.server, uri) : uri
}

export function failure(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true }
}
