import type { ServerCapabilities } from '@modelcontextprotocol/server'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { needsFolder } from '../mcp/instance-state.ts'
import type { Instance } from '../mcp/instance.ts'
import { delimiter } from '../tools/tool-id.ts'
import { everyCapability } from './aggregate.ts'
import type { GatewayClient } from './client.ts'
import { forward } from './forward.ts'
import { callForModel, visibleTools } from './model-tools.ts'
import { type Endpoint, relayed } from './relay.ts'

export function theServer({ servers, address }: GatewayClient): Instance {
  const [instance] = servers.instances()
  if (instance) return instance
  throw new GatehouseError(
    'refused',
    msg('Gatehouse no longer has a server named `{server}`.', { server: address.server ?? '' }),
    'See `gatehouse mcp list`.',
  )
}

/** Capabilities are declared once. What a server that is not ready can do is unknown, so nothing is ruled out. */
export async function introduceServer(
  client: GatewayClient,
): Promise<{ capabilities: ServerCapabilities; instructions?: string }> {
  await client.discovered()
  const instance = theServer(client)
  const { connection, capabilities } = instance
  // It has no tools whose call could tell the model what is wrong.
  if (needsFolder(connection))
    return { capabilities: everyCapability, instructions: instance.whyNotReady().message }
  if (connection.state !== 'ready' || !capabilities) return { capabilities: everyCapability }
  const { resources, prompts, completions, logging } = capabilities
  return {
    instructions: connection.instructions,
    capabilities: {
      tools: { listChanged: true },
      ...(resources && { resources: { ...resources, listChanged: true } }),
      ...(prompts && { prompts: { listChanged: true } }),
      ...(completions && { completions }),
      ...(logging && { logging }),
    },
  }
}

/** Serves one server as if the client had started it, apart from the tools that a model may not have. */
export function serveSingle(endpoint: Endpoint): void {
  const { client, server } = endpoint
  const { servers } = client
  const capabilities = server.getCapabilities()
  /** Lists stay empty while it is not ready; the client is told when they fill. */
  const isReady = async (): Promise<boolean> => {
    const [shared] = servers.instances()
    await shared?.settled()
    const own = shared?.connection.state === 'ready' ? servers.ownInstance(shared) : undefined
    await own?.settled()
    return own?.connection.state === 'ready'
  }

  server.setRequestHandler('tools/list', (_request, context) =>
    relayed(endpoint, context, async () => ({
      tools: (await isReady()) ? visibleTools(servers, 'name') : [],
    })),
  )
  server.setRequestHandler('tools/call', ({ params: { name, arguments: input = {} } }, context) =>
    relayed(endpoint, context, (caller) => {
      const wanted = theServer(client).spec.identity.name + delimiter + name
      return callForModel(endpoint, wanted, input, caller, { listed: true })
    }),
  )

  const lists = [
    { needs: 'resources', method: 'resources/list', empty: { resources: [] } },
    { needs: 'resources', method: 'resources/templates/list', empty: { resourceTemplates: [] } },
    { needs: 'prompts', method: 'prompts/list', empty: { prompts: [] } },
  ] as const
  for (const { needs, method, empty } of lists.filter((list) => capabilities[list.needs])) {
    server.setRequestHandler(method, (request, context) =>
      relayed(endpoint, context, async (caller) =>
        (await isReady()) && theServer(client).capabilities?.[needs]
          ? forward(servers, theServer(client), request, caller)
          : (empty as never),
      ),
    )
  }
  const requests = [
    { needs: 'resources', method: 'resources/read' },
    { needs: 'prompts', method: 'prompts/get' },
    { needs: 'completions', method: 'completion/complete' },
  ] as const
  for (const { method } of requests.filter(({ needs }) => capabilities[needs])) {
    server.setRequestHandler(method, (request, context) =>
      relayed(endpoint, context, (caller) => forward(servers, theServer(client), request, caller)),
    )
  }
}
