import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'

export interface Listener {
  origin: string
  close: () => Promise<void>
}

export async function listenOnLoopback(handle: RequestListener): Promise<Listener> {
  const server = createServer(handle).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

export interface Issuer {
  issuer: string
  /** The scopes of a token that is good for `resource`. */
  verify: (token: string, resource: string) => string[] | undefined | Promise<string[] | undefined>
}

export interface ProtectedServer extends Listener {
  url: string
  /** Replace it to move the server to another authorization server. */
  authority: Issuer
  metadataPath: string
  metadataStatus: number
  /** Laid over its metadata. */
  metadata: Record<string, unknown>
  /** Whether a request needs a token, by its method and the tool that it names. */
  guards: (method?: string, tool?: string) => boolean
  /** Every bearer token that it has been sent, good or not. */
  seen: string[]
}

/** An MCP server whose tool `balance` needs the scope `ledger:read`, and whose `transfer` needs `ledger:write`. */
export async function startProtectedServer(authority: Issuer): Promise<ProtectedServer> {
  const mcp = toNodeHandler(createMcpHandler(ledger))
  const listener = await listenOnLoopback((request, response) => void handle(request, response))
  const server: ProtectedServer = {
    ...listener,
    url: `${listener.origin}/mcp`,
    authority,
    metadataPath: '/.well-known/oauth-protected-resource/mcp',
    metadataStatus: 200,
    metadata: {},
    guards: () => true,
    seen: [],
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url === server.metadataPath) {
      return sendJson(response, server.metadataStatus, {
        resource: server.url,
        authorization_servers: [server.authority.issuer],
        scopes_supported: ['ledger:read'],
        ...server.metadata,
      })
    }
    if (request.url !== '/mcp') return sendJson(response, 404, {})

    const body = JSON.parse((await text(request).catch(() => '')) || 'null') as {
      method?: string
      params?: { name?: string }
    } | null
    const token = request.headers.authorization?.replace(/^Bearer /i, '')
    if (token) server.seen.push(token)
    const scopes = token ? await server.authority.verify(token, server.url) : undefined
    const needed = body?.params?.name === 'transfer' ? 'ledger:write' : 'ledger:read'
    if (scopes?.includes(needed) || !server.guards(body?.method, body?.params?.name))
      return mcp(request, response, body ?? undefined)

    const challenge = scopes ? `error="insufficient_scope", scope="${needed}"` : 'error="invalid_token"'
    response.setHeader(
      'www-authenticate',
      `Bearer ${challenge}, resource_metadata="${server.origin}${server.metadataPath}"`,
    )
    sendJson(response, scopes ? 403 : 401, {})
  }
  return server
}

function ledger(): McpServer {
  const server = new McpServer({ name: 'ledger', version: '1.0.0' })
  server.registerTool('balance', { description: 'Shows the balance' }, () => ({
    content: [{ type: 'text', text: '42' }],
  }))
  server.registerTool('transfer', { description: 'Moves money' }, () => ({
    content: [{ type: 'text', text: 'sent' }],
  }))
  return server
}
