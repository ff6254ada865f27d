import {
  ProtocolError,
  ProtocolErrorCode,
  type ServerCapabilities,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { JsonObject } from '#shared/tools.ts'
import { needsFolder } from '../mcp/instance-state.ts'
import type { Instance } from '../mcp/instance.ts'
import { anyObject, type RawRequest } from '../mcp/verbatim.ts'
import { delimiter } from '../tools/tool-id.ts'
import { everyCapability } from './aggregate.ts'
import type { GatewayClient } from './client.ts'
import { forward } from './forward.ts'
import { audienceOf, callForModel, serveCalls, visibleTools } from './model-tools.ts'
import { type Endpoint, relayed } from './relay.ts'

/**
 * Methods that are never passed on unread: they would go around the checks on tools and tasks, or change the session
 * that we hold with the server. A server may match them in any case, or run one that comes as a notification.
 */
const reservedPrefixes = [
  'tools/',
  'tasks/',
  'logging/',
  'subscriptions/',
  'server/',
  'initialize',
  'resources/subscribe',
  'resources/unsubscribe',
  'notifications/initialized',
  'notifications/cancelled',
  'notifications/progress',
  'notifications/roots/',
  'notifications/gatehouse/',
]
const taskMethods = new Set(['tasks/get', 'tasks/result', 'tasks/list', 'tasks/update', 'tasks/cancel'])

function isReserved(method: string): boolean {
  const folded = method.normalize('NFKC').trim().toLowerCase()
  return reservedPrefixes.some((prefix) => folded.startsWith(prefix))
}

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
  const { tools, resources, prompts } = capabilities
  return {
    instructions: connection.instructions,
    capabilities: {
      ...capabilities,
      tools: { ...tools, listChanged: true },
      ...(resources && { resources: { ...resources, listChanged: true } }),
      ...(prompts && { prompts: { ...prompts, listChanged: true } }),
    },
  }
}

/** Passes on a notification that the gateway does not know. */
export async function notifyServer(client: GatewayClient, notification: RawRequest): Promise<void> {
  if (isReserved(notification.method)) return
  await client.servers.ownInstance(theServer(client)).use((link) => link.notify(client.peer, notification))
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
    own?.link?.serve(client.peer)
    return own?.connection.state === 'ready'
  }

  const passOn = (request: RawRequest, context: ServerContext): Promise<JsonObject> =>
    relayed(endpoint, context, (caller) => forward(servers, theServer(client), request, caller))

  server.setRequestHandler('tools/list', (_request, context) =>
    relayed(endpoint, context, async ({ relay }) => ({
      tools: (await isReady()) ? visibleTools(servers, audienceOf(relay.capabilities), 'name') : [],
    })),
  )
  serveCalls(endpoint, (name, input, caller) => {
    const wanted = theServer(client).spec.identity.name + delimiter + name
    return callForModel(endpoint, wanted, input, caller, { listed: true })
  })

  const lists = [
    { needs: 'resources', method: 'resources/list', empty: { resources: [] } },
    { needs: 'resources', method: 'resources/templates/list', empty: { resourceTemplates: [] } },
    { needs: 'prompts', method: 'prompts/list', empty: { prompts: [] } },
  ] as const
  for (const { needs, method, empty } of lists.filter((list) => capabilities[list.needs])) {
    server.setRequestHandler(method, { params: anyObject }, (params, context) =>
      relayed(endpoint, context, async (caller) =>
        (await isReady()) && theServer(client).capabilities?.[needs]
          ? forward(servers, theServer(client), { method, params }, caller)
          : (empty as JsonObject),
      ),
    )
  }
  const requests = [
    { needs: 'resources', method: 'resources/read' },
    { needs: 'prompts', method: 'prompts/get' },
    { needs: 'completions', method: 'completion/complete' },
  ] as const
  // The SDK serves the task methods of the stateless revision only if they have a handler of their own.
  for (const method of [
    ...requests.flatMap((each) => (capabilities[each.needs] ? each.method : [])),
    ...taskMethods,
  ])
    server.setRequestHandler(method, { params: anyObject }, (params, context) =>
      passOn({ method, params }, context),
    )
  server.fallbackRequestHandler = async (request, context) => {
    if (isReserved(request.method))
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found')
    return passOn(request, context)
  }
}
