import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type JsonObject, resourceContentsSchema } from '#shared/tools.ts'
import { type Caller, requestTimeoutMs } from '../mcp/callers.ts'
import { isTable } from '../storage/documents.ts'
import { type AppPolicy, appPolicy } from './app-policy.ts'
import { type CallParts, callTool } from './call.ts'
import type { CallerServers } from './caller-servers.ts'
import { resolveTool } from './resolve.ts'

/** The interface of a tool, which the protocol calls an MCP App. */
export interface App extends AppPolicy {
  html: string | Buffer<ArrayBuffer>
}

export async function readApp(servers: CallerServers, wanted: string, caller: Caller): Promise<App> {
  const { tool, instance } = await resolveTool(servers.tools, 'user', wanted)
  const { id, uiResourceUri: uri } = tool
  if (!uri?.startsWith('ui://'))
    throw new GatehouseError('not-found', msg('`{id}` names no interface at a `ui://` address.', { id }))

  const { contents } = await instance.use((link) =>
    link.request(caller, requestTimeoutMs, 'resources/read', { uri }),
  )
  const page = resourceContentsSchema.array().safeParse(contents).data?.[0]
  if (!page?.mimeType?.startsWith('text/html'))
    throw new GatehouseError('protocol', msg('The interface of `{id}` is not an HTML page.', { id }))
  // The page's own declaration outranks the one in the list of resources.
  const settings =
    uiSettings(page) ??
    uiSettings((await instance.list('resources', caller, requestTimeoutMs)).find((each) => each.uri === uri))
  return {
    html: page.text ?? Buffer.from(page.blob ?? '', 'base64'),
    ...appPolicy(settings?.csp, instance.launchSpec?.sandbox?.rights),
  }
}

function uiSettings({ _meta }: JsonObject = {}): JsonObject | undefined {
  return isTable(_meta) && isTable(_meta.ui) ? _meta.ui : undefined
}

/** Takes the server's own name for a tool and never an id, so an interface cannot even name another server's. */
export async function callFromApp(
  parts: CallParts,
  { server, name, input }: { server: string; name: string; input: JsonObject },
  caller: Caller,
): Promise<JsonObject> {
  const instance = parts.servers.find(server)
  await instance.settled({ revive: true })
  const tool = parts.servers.tools
    .toolsOf(instance)
    .find((each) => each.name === name && !each.hiddenFromApps)
  if (!tool)
    throw new GatehouseError(
      'not-found',
      msg('`{server}` offers its interface no tool `{name}`.', { server, name }),
    )
  return callTool(parts, 'user', tool.id, input, { ...caller, agent: 'MCP App' })
}
