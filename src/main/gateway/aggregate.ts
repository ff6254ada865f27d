import {
  type CompleteResult,
  type GetPromptResult,
  type ReadResourceResult,
  type Resource,
  ResourceNotFoundError,
  type ServerCapabilities,
  UriTemplate,
} from '@modelcontextprotocol/server'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Instance } from '../mcp/instance.ts'
import type { Lists } from '../mcp/lists.ts'
import { delimiter } from '../tools/tool-id.ts'
import type { GatewayClient } from './client.ts'
import { forward } from './forward.ts'
import { audienceOf, callForModel, serveCalls, visibleTools } from './model-tools.ts'
import { capabilitiesOf, type Endpoint, relayed } from './relay.ts'
import { callMetaTool, metaTools } from './search-mode.ts'

/** One slow server must not hold up the list of all. */
const listTimeoutMs = 5000

export const everyCapability: ServerCapabilities = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
}

/** Serves all servers as one. Tools and prompts take their server's id as a prefix; resources keep their URI, unless two share one. */
export function serveAggregate(endpoint: Endpoint): void {
  const { client, server } = endpoint
  const { servers } = client
  const searching = client.address.tools === 'search'

  server.setRequestHandler('tools/list', async (_request, context) => {
    await client.discovered()
    const audience = audienceOf(capabilitiesOf(endpoint, context))
    return { tools: searching ? metaTools(servers.tools) : visibleTools(servers, audience, 'id') }
  })
  serveCalls(endpoint, (name, input, caller) =>
    searching
      ? callMetaTool(endpoint, name, input ?? {}, caller)
      : callForModel(endpoint, name, input, caller, { listed: true }),
  )

  server.setRequestHandler('prompts/list', async () => ({
    prompts: (await gather(client, 'prompts')).map(({ id, item }) => ({
      ...item,
      name: id + delimiter + item.name,
    })),
  }))
  server.setRequestHandler('prompts/get', ({ method, params }, context) =>
    relayed(endpoint, context, (caller) => {
      const { instance, name } = findPrompt(client, params.name)
      return forward<GetPromptResult>(servers, instance, { method, params: { ...params, name } }, caller)
    }),
  )

  server.setRequestHandler('resources/list', async () => ({ resources: await listResources(client) }))
  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: (await gather(client, 'resourceTemplates')).map(({ id, item }) => ({
      ...item,
      uriTemplate: client.resourceOwners.note(id, item.uriTemplate),
    })),
  }))
  server.setRequestHandler('resources/read', ({ method, params }, context) =>
    relayed(endpoint, context, async (caller) => {
      const { instance, uri } = await findResource(client, params.uri)
      const result = await forward<ReadResourceResult>(
        servers,
        instance,
        { method, params: { ...params, uri } },
        caller,
      )
      if (uri === params.uri || !Array.isArray(result.contents)) return result
      const contents = result.contents.map((content) =>
        content.uri === uri ? { ...content, uri: params.uri } : content,
      )
      return { ...result, contents }
    }),
  )
  server.setRequestHandler('completion/complete', ({ method, params }, context) =>
    relayed(endpoint, context, async (caller) => {
      const { ref } = params
      const { instance, ...renamed } =
        ref.type === 'ref/prompt' ? findPrompt(client, ref.name) : await findResource(client, ref.uri)
      if (!instance.capabilities?.completions) return { completion: { values: [] } }
      return forward<CompleteResult>(
        servers,
        instance,
        { method, params: { ...params, ref: { ...ref, ...renamed } } },
        caller,
      )
    }),
  )
}

/** The server that a client's `address` belongs to, and that server's own URI for it. */
export async function findResource(
  client: GatewayClient,
  address: string,
): Promise<{ instance: Instance; uri: string }> {
  const { servers, resourceOwners } = client
  const noted = (): { instance: Instance; uri: string } | undefined => {
    const { server, uri } = resourceOwners.find(address)
    const instance = servers.instances().find(({ spec }) => spec.identity.id === server)
    return instance && { instance, uri }
  }
  const listed = noted() ?? (await listResources(client).then(noted))
  if (listed) return listed
  for (const {
    id,
    item: { uriTemplate },
  } of await gather(client, 'resourceTemplates')) {
    const matches = await attempt(
      () => uriTemplate === address || new UriTemplate(uriTemplate).match(address),
    )
    if (matches.ok && matches.value) resourceOwners.note(id, address)
  }
  const matched = noted()
  if (!matched) throw new ResourceNotFoundError(address)
  return matched
}

function findPrompt({ servers }: GatewayClient, qualified: string): { instance: Instance; name: string } {
  const [id = ''] = qualified.split(delimiter)
  const instance = servers.instances().find(({ spec }) => spec.identity.id === id)
  if (!instance || id === qualified)
    throw new GatehouseError('not-found', msg('There is no prompt `{qualified}`.', { qualified }))
  return { instance, name: qualified.slice(id.length + delimiter.length) }
}

async function listResources(client: GatewayClient): Promise<Resource[]> {
  const listed = await gather(client, 'resources')
  return listed.map(({ id, item }) => ({ ...item, uri: client.resourceOwners.note(id, item.uri) }))
}

/** Each item of every server, with that server's id. One that fails to list costs the others nothing. */
async function gather<Kind extends keyof Lists>(
  client: GatewayClient,
  kind: Kind,
): Promise<{ id: string; item: Lists[Kind][number] }[]> {
  await client.discovered()
  const capability = kind === 'prompts' ? 'prompts' : 'resources'
  const lists = await Promise.allSettled(
    client.servers
      .instances()
      .filter(({ connection }) => connection.state === 'ready' && connection.offers[capability])
      .map(async (instance) =>
        (await instance.list(kind, {}, listTimeoutMs)).map((item) => ({
          id: instance.spec.identity.id,
          item,
        })),
      ),
  )
  return lists.flatMap((listed) => (listed.status === 'fulfilled' ? listed.value : []))
}
