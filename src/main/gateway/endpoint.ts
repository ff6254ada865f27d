import { type JSONRPCMessage, Server } from '@modelcontextprotocol/server'
import { attempt } from '#shared/errors.ts'
import { withoutNulls } from '../mcp/envelope.ts'
import { isTable } from '../storage/documents.ts'
import { appVersion } from '../storage/version.ts'
import { everyCapability, findResource, serveAggregate } from './aggregate.ts'
import type { Announcement, GatewayClient } from './client.ts'
import { type Endpoint, relayed, standingChannel } from './relay.ts'
import { introduceServer, notifyServer, serveSingle, theServer } from './single-server.ts'
import { joinInstructions } from './summary.ts'
import { resumedMethod } from './wire.ts'

/** Requests that the SDK checks, though a null in them only means that a field is absent. */
const checkedInAggregate = [
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'prompts/list',
  'prompts/get',
  'completion/complete',
] as const

/** An MCP server for one client, or for one request of a stateless client over HTTP. */
export async function createEndpoint(
  client: GatewayClient,
  { modern, anonymous = false }: { modern: boolean; anonymous?: boolean },
): Promise<Server> {
  const single = client.address.server !== undefined
  const server = new Server(
    { name: 'gatehouse', version: appVersion },
    single
      ? await introduceServer(client)
      : { capabilities: everyCapability, instructions: joinInstructions(client.servers.tools) },
  )
  const endpoint: Endpoint = { client, server, modern, anonymous }
  if (single) serveSingle(endpoint)
  else serveAggregate(endpoint)
  for (const method of ['tools/list' as const, ...(single ? [] : checkedInAggregate)])
    server.use(method, (request, context, next) => next(withoutNulls(request), context))
  if (!anonymous) Object.assign(client.peer, standingChannel(endpoint))

  if (server.getCapabilities().logging) {
    server.setRequestHandler('logging/setLevel', ({ params }) => {
      client.peer.logLevel = params.level
      // In the aggregate, each server is told before the next request that it gets.
      if (single) client.servers.ownInstance(theServer(client)).link?.serve(client.peer)
      return {}
    })
  }

  if (server.getCapabilities().resources?.subscribe) {
    server.setRequestHandler('resources/subscribe', ({ params }, context) =>
      relayed(endpoint, context, () => subscribe(client, params.uri).then(() => ({}))),
    )
    server.setRequestHandler('resources/unsubscribe', ({ params }) => {
      client.unwatch(params.uri)
      return {}
    })
  }
  server.fallbackNotificationHandler = async ({ method, params }) => {
    if (method === resumedMethod) {
      for (const list of ['tools', 'resources', 'prompts'] as const) client.announce({ list })
    } else if (method === 'notifications/roots/list_changed') {
      for (const { owner, link } of client.servers.instancesInUse())
        if (owner) void attempt(() => link?.notify(owner, { method, params }))
    } else if (single) await notifyServer(client, { method, params })
  }
  return server
}

/** For a client that stays connected to one endpoint. */
export async function createSessionEndpoint(client: GatewayClient, modern: boolean): Promise<Server> {
  // The first answer holds the servers' instructions.
  await client.discovered()
  const server = await createEndpoint(client, { modern })
  // The SDK refuses to announce a kind of thing that was not declared, which is as it should be.
  client.announce = (announcement) => void attempt(() => announce(server, modern, announcement))
  return server
}

/** The SDK serves a stateless client's subscription itself, and does not say which resources it names. */
export function followListen(client: GatewayClient, message: JSONRPCMessage): void {
  const wanted =
    'method' in message && message.method === 'subscriptions/listen' && message.params?.notifications
  const uris: unknown = isTable(wanted) && wanted.resourceSubscriptions
  for (const uri of Array.isArray(uris) ? uris : []) void attempt(() => subscribe(client, String(uri)))
}

async function subscribe(client: GatewayClient, uri: string): Promise<void> {
  const found =
    client.address.server === undefined
      ? await findResource(client, uri)
      : { instance: theServer(client), uri }
  await client.watch(uri, client.servers.ownInstance(found.instance), found.uri)
}

async function announce(server: Server, modern: boolean, announcement: Announcement): Promise<void> {
  if (!modern && !server.getClientVersion()) return
  await ('uri' in announcement
    ? server.sendResourceUpdated(announcement)
    : server.notification({ method: `notifications/${announcement.list}/list_changed` }))
}
