import type { IncomingMessage, ServerResponse } from 'node:http'
import {
  classifyInboundRequest,
  isJSONRPCRequest,
  type JSONRPCMessage,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server'
import type { GatewayClient } from './client.ts'
import { createSessionEndpoint } from './endpoint.ts'
import { addressOf, type Body, HttpRefusal, readBody } from './http-guard.ts'
import { HttpSession } from './http-session.ts'
import type { StatelessEndpoint } from './http-stateless.ts'
import { tooManyRequests } from './open-requests.ts'
import type { Address } from './wire.ts'

const maxClients = 1000
const forgetAfterMs = 30 * 60_000

/** HTTP does not say when a client has gone, so one that has long had no request open is taken to have. */
interface Tenant<Door> {
  door: Door
  openRequests: number
  lastSeen: number
}

/** The clients that come over HTTP: a session for each older one, and an endpoint for each address of the stateless. */
export class HttpClients {
  readonly #openClient: (address: Address) => Promise<GatewayClient>
  readonly #sessions = new Map<string, Tenant<HttpSession> & { url: string | undefined }>()
  readonly #stateless = new Map<string, Tenant<Promise<StatelessEndpoint>>>()

  constructor(openClient: (address: Address) => Promise<GatewayClient>) {
    this.#openClient = openClient
  }

  async serve(request: IncomingMessage, response: ServerResponse, leaving: boolean): Promise<void> {
    const { method = '' } = request
    if (!['GET', 'POST', 'DELETE'].includes(method)) throw new HttpRefusal(405, `${method} is not served.`)
    const { value: body, size } = method === 'POST' ? await readBody(request) : { value: undefined, size: 0 }
    const kind = this.#classify(request, body)
    const messages = (method === 'POST' ? [body].flat() : []) as JSONRPCMessage[]
    if (kind === 'reject' && messages.length > 0 && !messages[0])
      throw new HttpRefusal(400, 'The body is not a JSON-RPC message.', -32600)
    const requests =
      kind === 'reject'
        ? []
        : messages.flatMap((message) => ('method' in message && 'id' in message ? message : []))
    if (leaving && requests.length > 0)
      throw new HttpRefusal(503, 'The host is being replaced. The request was not started.')
    if (kind !== 'legacy') return this.#serveStateless(request, response, { value: body, size })

    const tenant =
      requests[0]?.method === 'initialize'
        ? await this.#beginSession(request, response)
        : this.#findSession(request)
    const { door: session } = tenant
    visit(tenant, response)
    if (requests.some(({ id }) => session.requests.has(id)))
      throw new HttpRefusal(400, 'A request with this id is still running.', -32600)
    if (requests.length > 0 && session.requests.full) throw new HttpRefusal(429, tooManyRequests)
    if (method === 'POST') session.receive(body as JSONRPCMessage, size, response)
    else if (method === 'GET') session.listen(response)
    else await session.close().then(() => response.end())
  }

  /** To be called now and then. */
  async tend(): Promise<void> {
    for (const { door } of this.#sessions.values()) door.keepAlive()
    await this.#close(
      ({ openRequests, lastSeen }) => openRequests === 0 && performance.now() - lastSeen > forgetAfterMs,
    )
  }

  close(): Promise<void> {
    return this.#close(() => true)
  }

  /** The SDK tries each shape of message in turn, which the usual request, one in a session, can do without. */
  #classify({ method = '', headers }: IncomingMessage, body: unknown): 'legacy' | 'modern' | 'reject' {
    if (this.#sessions.has(String(headers['mcp-session-id'])) && isJSONRPCRequest(body)) return 'legacy'
    const protocolVersionHeader = headers['mcp-protocol-version'] as string | undefined
    return classifyInboundRequest({ httpMethod: method, body, protocolVersionHeader }).kind
  }

  async #close(due: (tenant: Tenant<unknown>) => boolean): Promise<void> {
    for (const tenant of this.#sessions.values()) if (due(tenant)) await tenant.door.close()
    for (const [key, tenant] of this.#stateless) {
      if (due(tenant) && this.#stateless.delete(key))
        await Promise.allSettled([tenant.door.then((door) => door.close())])
    }
  }

  async #beginSession({ url }: IncomingMessage, response: ServerResponse): Promise<Tenant<HttpSession>> {
    const client = await this.#admit(addressOf(url ?? ''))
    const door = new HttpSession(client.pacer)
    response.setHeader('mcp-session-id', door.sessionId)
    door.onclose = () => {
      this.#sessions.delete(door.sessionId)
      client.close()
    }
    const tenant = { door, url, openRequests: 0, lastSeen: performance.now() }
    this.#sessions.set(door.sessionId, tenant)
    await (await createSessionEndpoint(client, false)).connect(door)
    return tenant
  }

  #findSession({ url = '', headers }: IncomingMessage): Tenant<HttpSession> {
    const { 'mcp-session-id': id, 'mcp-protocol-version': version } = headers
    const tenant = this.#sessions.get(String(id))
    if (tenant?.url !== url) {
      addressOf(url)
      throw id === undefined
        ? new HttpRefusal(400, 'The Mcp-Session-Id header is missing. Begin with `initialize`.')
        : new HttpRefusal(404, 'There is no such session. Begin again with `initialize`.', -32001)
    }
    if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)))
      throw new HttpRefusal(400, 'The MCP-Protocol-Version header names a revision that is not served.')
    return tenant
  }

  async #serveStateless(request: IncomingMessage, response: ServerResponse, body: Body): Promise<void> {
    const address = addressOf(request.url ?? '')
    const key = JSON.stringify(address)
    const open = async (): Promise<StatelessEndpoint> => {
      const { StatelessEndpoint } = await import('./http-stateless.ts')
      return new StatelessEndpoint(await this.#admit(address))
    }
    const tenant = this.#stateless.get(key) ?? { door: open(), openRequests: 0, lastSeen: 0 }
    this.#stateless.set(key, tenant)
    visit(tenant, response)
    const door = await tenant.door.catch((error: unknown) => {
      this.#stateless.delete(key)
      throw error
    })
    await door.serve(request, response, body)
  }

  /** Many clients never end their session, so the limit is kept by forgetting the one that is quiet longest. */
  async #admit(address: Address): Promise<GatewayClient> {
    const tenants = [...this.#sessions.values(), ...this.#stateless.values()]
    if (tenants.length >= maxClients) {
      const [quietest] = tenants
        .filter(({ openRequests }) => openRequests === 0)
        .toSorted((a, b) => a.lastSeen - b.lastSeen)
      if (!quietest) throw new HttpRefusal(503, `The limit of ${maxClients} clients has been reached.`)
      await this.#close((tenant) => tenant === quietest)
    }
    return this.#openClient(address)
  }
}

function visit(tenant: Tenant<unknown>, response: ServerResponse): void {
  if (response.destroyed) return
  tenant.openRequests++
  response.once('close', () => {
    tenant.openRequests--
    tenant.lastSeen = performance.now()
  })
}
