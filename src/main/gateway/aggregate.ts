import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import {
  type Resource,
  ResourceNotFoundError,
  type ResourceTemplateType,
  type ServerCapabilities,
  UriTemplate,
} from '@modelcontextprotocol/server'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Instance } from '../mcp/instance.ts'
import { delimiter } from '../tools/tool-id.ts'
import type { GatewayClient } from './client.ts'
import { forward } from './forward.ts'
import { callForModel, visibleTools } from './model-tools.ts'
import { type Endpoint, relayed } from './relay.ts'
import { callMetaTool, metaTools } from './search-mode.ts'

/** One slow server must not hold up the list of all. */
const listTimeoutMs = 5000
const uncached = { cacheMode: 'bypass' } as const

export const everyCapability: ServerCapabilities = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
}

/** Serves all servers as one. Tools and prompts take their server's id as a prefix; resources keep their address. */
export function serveAggregate(endpoint: Endpoint): void {
  const { client, server } = endpoint
  const { reach } = client
  const searching = client.address.tools === 'search'

  server.setRequestHandler('tools/list', async () => {
    await client.discovered()
    return { tools: searching ? metaTools(reach.tools) : visibleTools(reach, 'id') }
  })
  server.setRequestHandler('tools/call', ({ params: { name, arguments: input = {} } }, context) =>
    relayed(endpoint, context, (caller) =>
      searching
        ? callMetaTool(endpoint, name, input, caller)
        : callForModel(endpoint, name, input, caller, { listed: true }),
    ),
  )

  server.setRequestHandler('prompts/list', async () => ({
    prompts: await gather(client, 'prompts', async (upstream, options, id) =>
      (await upstream.listPrompts(undefined, options)).prompts.map((prompt) => ({
        ...prompt,
        name: id + delimiter + prompt.name,
      })),
    ),
  }))
  server.setRequestHandler('prompts/get', ({ method, params }, context) =>
    relayed(endpoint, context, (caller) => {
      const { instance, name } = findPrompt(client, params.name)
      return forward(reach, instance, { method, params: { ...params, name } }, caller)
    }),
  )

  server.setRequestHandler('resources/list', async () => ({ resources: await listResources(client) }))
  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: (await listTemplates(client)).map(({ template }) => template),
  }))
  server.setRequestHandler('resources/read', (request, context) =>
    relayed(endpoint, context, async (caller) =>
      forward(reach, await ownerOf(client, request.params.uri), request, caller),
    ),
  )
  server.setRequestHandler('completion/complete', ({ method, params }, context) =>
    relayed(endpoint, context, async (caller) => {
      const { ref } = params
      const { instance, ...renamed } =
        ref.type === 'ref/prompt'
          ? findPrompt(client, ref.name)
          : { instance: await ownerOf(client, ref.uri) }
      if (!instance.capabilities?.completions) return { completion: { values: [] } }
      return forward(reach, instance, { method, params: { ...params, ref: { ...ref, ...renamed } } }, caller)
    }),
  )
}

export async function ownerOf(client: GatewayClient, uri: string): Promise<Instance> {
  const noted = (): Instance | undefined =>
    client.reach.instances().find(({ spec }) => spec.identity.id === client.resourceOwners.of(uri))
  const owner = noted() ?? (await listResources(client).then(noted))
  if (owner) return owner
  for (const { server, template } of await listTemplates(client)) {
    const matches = await attempt(
      () => template.uriTemplate === uri || new UriTemplate(template.uriTemplate).match(uri),
    )
    if (matches.ok && matches.value) client.resourceOwners.note(server, uri)
  }
  const matched = noted()
  if (!matched) throw new ResourceNotFoundError(uri)
  return matched
}

function findPrompt({ reach }: GatewayClient, qualified: string): { instance: Instance; name: string } {
  const [id = ''] = qualified.split(delimiter)
  const instance = reach.instances().find(({ spec }) => spec.identity.id === id)
  if (!instance || id === qualified)
    throw new GatehouseError('not-found', msg('There is no prompt `{qualified}`.', { qualified }))
  return { instance, name: qualified.slice(id.length + delimiter.length) }
}

function listResources(client: GatewayClient): Promise<Resource[]> {
  return gather(client, 'resources', async (upstream, options, id) => {
    const { resources } = await upstream.listResources(undefined, options)
    for (const { uri } of resources) client.resourceOwners.note(id, uri)
    return resources
  })
}

function listTemplates(client: GatewayClient): Promise<{ server: string; template: ResourceTemplateType }[]> {
  return gather(client, 'resources', async (upstream, options, server) =>
    (await upstream.listResourceTemplates(undefined, options)).resourceTemplates.map((template) => ({
      server,
      template,
    })),
  )
}

/** A server that fails to list costs the others nothing. */
async function gather<Item>(
  client: GatewayClient,
  kind: 'prompts' | 'resources',
  list: (upstream: Client, options: RequestOptions, id: string) => Promise<Item[]>,
): Promise<Item[]> {
  await client.discovered()
  const offering = client.reach
    .instances()
    .filter(({ connection }) => connection.state === 'ready' && connection.offers[kind])
  const lists = await Promise.allSettled(
    offering.map((instance) =>
      instance.use((link) =>
        link.request({}, listTimeoutMs, (upstream, options) =>
          list(upstream, { ...options, ...uncached }, instance.spec.identity.id),
        ),
      ),
    ),
  )
  return lists.flatMap((listed) => (listed.status === 'fulfilled' ? listed.value : []))
}
