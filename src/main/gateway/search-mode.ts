import type { Tool as ServerTool } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { approximate, stringifyExact } from '#shared/exact-json.ts'
import { inEnglish, msg } from '#shared/i18n/translatable.ts'
import type { JsonObject } from '#shared/tools.ts'
import { needsFolder } from '../mcp/instance-state.ts'
import { describeIssues, isTable } from '../storage/documents.ts'
import { isTooDeep, parseExactToLimit, tooDeep } from '../storage/nesting.ts'
import type { ToolRegistry } from '../tools/registry.ts'
import { callForModel, failure } from './model-tools.ts'
import type { AgentCaller, Endpoint } from './relay.ts'
import { describeServers, shorten } from './summary.ts'

const longestDescription = 2048

const searchInput = z.object({ query: z.string().max(10_000), limit: z.int().min(0).max(255).nullish() })
const useInput = z.object({
  tool_name: z.string(),
  tool_input: z
    .preprocess(
      parseIfText,
      z
        .custom<JsonObject>(isTable, 'should be an object')
        .refine((input) => !isTooDeep(input), `is ${inEnglish(tooDeep)}`),
    )
    .nullish(),
})

/** Models often send an object as its JSON text. */
function parseIfText(value: unknown): unknown {
  try {
    return typeof value === 'string' ? parseExactToLimit(value) : value
  } catch {
    return value
  }
}

/** The two tools that stand for all others, in the shapes that Grok gives them. */
export function metaTools(tools: ToolRegistry): ServerTool[] {
  return [
    {
      name: 'search_tool',
      description: `Find tools of the user's MCP servers by keywords or name, then call one with use_tool. ${describeServers(tools)}`,
      inputSchema: {
        type: 'object',
        properties: {
          query: { type: 'string', description: 'What the tool should do, or its name.' },
          limit: { type: 'integer', minimum: 0, maximum: 255, default: 5 },
        },
        required: ['query'],
      },
      annotations: { readOnlyHint: true },
    },
    {
      name: 'use_tool',
      description: 'Call a tool that search_tool found.',
      inputSchema: {
        type: 'object',
        properties: {
          tool_name: { type: 'string', description: 'As search_tool gave it: server__tool.' },
          tool_input: {
            type: 'object',
            description: 'Follows its input_schema.',
            additionalProperties: true,
          },
        },
        required: ['tool_name'],
      },
    },
  ]
}

export async function callMetaTool(
  endpoint: Endpoint,
  name: string,
  input: JsonObject,
  caller: AgentCaller,
): Promise<JsonObject> {
  if (name === 'use_tool') {
    const { data, error } = useInput.safeParse(input)
    if (error) return failure(`use_tool: ${describeIssues(error)}.`)
    return callForModel(endpoint, data.tool_name.trim(), data.tool_input ?? {}, caller, { listed: false })
  }
  if (name !== 'search_tool')
    throw new GatehouseError(
      'not-found',
      msg('There is no tool `{name}` here.', { name }),
      'Call it through `use_tool`.',
    )
  const { data, error } = searchInput.safeParse(approximate(input))
  if (error) return failure(`search_tool: ${describeIssues(error)}.`)
  await endpoint.client.discovered()
  const found = search(endpoint.client.servers.tools, data.query, data.limit ?? 5)
  return { content: [{ type: 'text', text: stringifyExact(found) }] }
}

function search(tools: ToolRegistry, query: string, limit: number): JsonObject {
  const hits = tools.search('model', query, limit)
  const snapshot = tools.snapshot('model')
  const notes = tools.instances().flatMap((instance) => {
    const { state } = instance.connection
    if (state === 'ready' || (state === 'disabled' && !needsFolder(instance.connection))) return []
    const { message, hint = '' } = instance.whyNotReady()
    return `${message} ${hint}`.trim()
  })
  return {
    results: [...new Set(hits.map(({ tool }) => tool.server))].map((server) => ({
      server,
      // Some agents cut the gateway's own instructions short, and a server that started late is not in them.
      instructions: snapshot.servers.find(({ name }) => name === server)?.description,
      tools: hits
        .filter(({ tool }) => tool.server === server)
        .map(({ tool, score }) => ({
          tool_name: tool.id,
          description: shorten(tool.description, longestDescription),
          score,
          input_schema: tool.inputSchema,
        })),
    })),
    total_hidden_tools: snapshot.tools.length,
    status: snapshot.mcp_initialized ? 'ready' : 'partial',
    note:
      notes.length > 0
        ? shorten(`Some servers were not searched. ${notes.join(' ')}`, longestDescription)
        : null,
  }
}
