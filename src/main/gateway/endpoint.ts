import { CLIENT_INFO_META_KEY, type JSONRPCMessage, Server } from '@modelcontextprotocol/server'
import { attempt } from '#shared/errors.ts'
import { isTable } from '../storage/documents.ts'
import { appVersion } from '../storage/version.ts'
import { everyCapability, findResource, serveAggregate } from './aggregate.ts'
import type { Announcement, GatewayClient } from './client.ts'
import { type Endpoint, relayed } from './relay.ts'
import { introduceServer, serveSingle, theServer } from './single-server.ts'
import { resumedMethod } from './wire.ts'

const longestName = 200

/** An MCP server for one client, or for one request of a stateless client over HTTP. */
export async function createEndpoint(
  client: GatewayClient,
  { modern, anonymous = false }: { modern: boolean; anonymous?: boolean },
): Promise<Server> {
  const single = client.address.server !== undefined
  const server = new Server(
    { name: 'gatehouse', version: appVersion },
    single ? await introduceServer(client) : { capabilities: everyCapability },
  )
  const endpoint: Endpoint = { client, server, modern, anonymous }
  if (single) serveSingle(endpoint)
  else serveAggregate(endpoint)

  if (server.getCapabilities().resources?.subscribe) {
    server.setRequestHandler('resources/subscribe', ({ params }, context) =>
      relayed(endpoint, context, () => subscribe(client, params.uri).then(() => ({}))),
    )
    server.setRequestHandler('resources/unsubscribe', ({ params }) => {
      client.unwatch(params.uri)
      return {}
    })
  }
  server.fallbackNotificationHandler = async ({ method }) => {
    if (method === resumedMethod)
      for (const list of ['tools', 'resources', 'prompts'] as const) client.announce({ list })
  }
  return server
}

/** For a client that stays connected to one endpoint. */
export async function createSessionEndpoint(client: GatewayClient, modern: boolean): Promise<Server> {
  const server = await createEndpoint(client, { modern })
  // The SDK refuses to announce a kind of thing that was not declared, which is as it should be.
  client.announce = (announcement) => void attempt(() => announce(server, modern, announcement))
  return server
}

/** A client of a 2025 revision names itself in `initialize`, and a later one in every request. */
export function clientNameIn(message: unknown): string | undefined {
  const params = isTable(message) && isTable(message.params) ? message.params : {}
  const info = params.clientInfo ?? (isTable(params._meta) && params._meta[CLIENT_INFO_META_KEY])
  return isTable(info) && typeof info.name === 'string' ? info.name.slice(0, longestName) : undefined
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
