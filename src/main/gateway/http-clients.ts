import type { IncomingMessage, ServerResponse } from 'node:http'
import {
  classifyInboundRequest,
  isJSONRPCRequest,
  type JSONRPCMessage,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server'
import { fromClient } from '../mcp/envelope.ts'
import { clientNameIn, type GatewayClient } from './client.ts'
import { createSessionEndpoint } from './endpoint.ts'
import { addressOf, type Body, HttpRefusal, readBody } from './http-guard.ts'
import { HttpSession } from './http-session.ts'
import type { StatelessEndpoint } from './http-stateless.ts'
import { tooManyRequests } from './open-requests.ts'
import type { Address } from './wire.ts'

const maxClients = 1000
const idleTimeoutMs = 30 * 60_000

/** HTTP does not say when a client has gone, so a client is closed after `idleTimeoutMs` with no open request. */
interface TrackedClient<Endpoint> {
  endpoint: Endpoint
  openRequests: number
  lastSeen: number
}

/** The gateway's HTTP clients. Each one on a 2025 revision has a session; stateless ones share an endpoint per address and name. */
export class HttpClients {
  readonly #openClient: (address: Address) => Promise<GatewayClient>
  readonly #sessions = new Map<string, TrackedClient<HttpSession> & { url: string | undefined }>()
  readonly #stateless = new Map<string, TrackedClient<Promise<StatelessEndpoint>>>()

  constructor(openClient: (address: Address) => Promise<GatewayClient>) {
    this.#openClient = openClient
  }

  async serve(request: IncomingMessage, response: ServerResponse, leaving: boolean): Promise<void> {
    const { method = '' } = request
    if (!['GET', 'POST', 'DELETE'].includes(method)) throw new HttpRefusal(405, `${method} is not served.`)
    const { value, size } = method === 'POST' ? await readBody(request) : { value: undefined, size: 0 }
    const body = Array.isArray(value) ? value.map(fromClient) : fromClient(value as JSONRPCMessage)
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

    const tracked =
      requests[0]?.method === 'initialize'
        ? await this.#beginSession(request, response, requests[0])
        : this.#findSession(request)
    const { endpoint: session } = tracked
    trackRequest(tracked, response)
    if (requests.some(({ id }) => session.requests.has(id)))
      throw new HttpRefusal(400, 'A request with this id is still running.', -32600)
    if (requests.length > 0 && session.requests.full) throw new HttpRefusal(429, tooManyRequests)
    if (method === 'POST') session.receive(body as JSONRPCMessage, size, response)
    else if (method === 'GET') session.listen(response)
    else await session.close().then(() => response.end())
  }

  /** Sends keep-alives and closes idle clients. Call it periodically. */
  async tend(): Promise<void> {
    for (const { endpoint } of this.#sessions.values()) endpoint.keepAlive()
    await this.#close(
      ({ openRequests, lastSeen }) => openRequests === 0 && performance.now() - lastSeen > idleTimeoutMs,
    )
  }

  close(): Promise<void> {
    return this.#close(() => true)
  }

  /** A request in a known session skips the SDK's classifier, which tries every message schema in turn. */
  #classify({ method = '', headers }: IncomingMessage, body: unknown): 'legacy' | 'modern' | 'reject' {
    if (this.#sessions.has(String(headers['mcp-session-id'])) && isJSONRPCRequest(body)) return 'legacy'
    const protocolVersionHeader = headers['mcp-protocol-version'] as string | undefined
    return classifyInboundRequest({ httpMethod: method, body, protocolVersionHeader }).kind
  }

  async #close(due: (tracked: TrackedClient<unknown>) => boolean): Promise<void> {
    for (const tracked of this.#sessions.values()) if (due(tracked)) await tracked.endpoint.close()
    for (const [key, tracked] of this.#stateless) {
      if (due(tracked) && this.#stateless.delete(key))
        await Promise.allSettled([tracked.endpoint.then((endpoint) => endpoint.close())])
    }
  }

  async #beginSession(
    { url }: IncomingMessage,
    response: ServerResponse,
    initialize: JSONRPCMessage,
  ): Promise<TrackedClient<HttpSession>> {
    const client = await this.#admit(addressOf(url ?? ''), initialize)
    const endpoint = new HttpSession(client.pacer)
    response.setHeader('mcp-session-id', endpoint.sessionId)
    endpoint.onclose = () => {
      this.#sessions.delete(endpoint.sessionId)
      client.close()
    }
    const tracked = { endpoint, url, openRequests: 0, lastSeen: performance.now() }
    this.#sessions.set(endpoint.sessionId, tracked)
    await (await createSessionEndpoint(client, false)).connect(endpoint)
    return tracked
  }

  #findSession({ url = '', headers }: IncomingMessage): TrackedClient<HttpSession> {
    const { 'mcp-session-id': id, 'mcp-protocol-version': version } = headers
    const tracked = this.#sessions.get(String(id))
    if (tracked?.url !== url) {
      addressOf(url)
      throw id === undefined
        ? new HttpRefusal(400, 'The Mcp-Session-Id header is missing. Begin with `initialize`.')
        : new HttpRefusal(404, 'There is no such session. Begin again with `initialize`.', -32001)
    }
    if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)))
      throw new HttpRefusal(400, 'The MCP-Protocol-Version header names a revision that is not served.')
    return tracked
  }

  async #serveStateless(request: IncomingMessage, response: ServerResponse, body: Body): Promise<void> {
    const address = addressOf(request.url ?? '')
    const key = JSON.stringify([address, clientNameIn(body.value)])
    const open = async (): Promise<StatelessEndpoint> => {
      const { StatelessEndpoint } = await import('./http-stateless.ts')
      return new StatelessEndpoint(await this.#admit(address, body.value))
    }
    const tracked = this.#stateless.get(key) ?? { endpoint: open(), openRequests: 0, lastSeen: 0 }
    this.#stateless.set(key, tracked)
    trackRequest(tracked, response)
    const endpoint = await tracked.endpoint.catch((error: unknown) => {
      this.#stateless.delete(key)
      throw error
    })
    await endpoint.serve(request, response, body)
  }

  /** Many clients never end their session, so the limit is kept by closing the one that has been idle longest. */
  async #admit(address: Address, firstRequest: unknown): Promise<GatewayClient> {
    const all = [...this.#sessions.values(), ...this.#stateless.values()]
    if (all.length >= maxClients) {
      const [longestIdle] = all
        .filter(({ openRequests }) => openRequests === 0)
        .toSorted((a, b) => a.lastSeen - b.lastSeen)
      if (!longestIdle) throw new HttpRefusal(503, `The limit of ${maxClients} clients has been reached.`)
      await this.#close((tracked) => tracked === longestIdle)
    }
    const client = await this.#openClient(address)
    client.start(firstRequest)
    return client
  }
}

function trackRequest(tracked: TrackedClient<unknown>, response: ServerResponse): void {
  if (response.destroyed) return
  tracked.openRequests++
  response.once('close', () => {
    tracked.openRequests--
    tracked.lastSeen = performance.now()
  })
}
