import { timingSafeEqual } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { isAbsolute } from 'node:path'
import { inEnglish } from '#shared/i18n/translatable.ts'
import { mebibyte } from '../storage/files.ts'
import { isTooDeep, parseExactToLimit, tooDeep } from '../storage/nesting.ts'
import { type Address, maxMessageLength } from './wire.ts'

const loopback = String.raw`(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?`
const ourHost = new RegExp(`^${loopback}$`, 'i')
const ourOrigin = new RegExp(`^https?://${loopback}$`, 'i')

export class HttpRefusal extends Error {
  readonly status: number
  readonly code: number

  constructor(status: number, message: string, code = -32000) {
    super(message)
    this.status = status
    this.code = code
  }

  send(response: ServerResponse): void {
    if (response.headersSent) return void response.destroy()
    const { status, code, message } = this
    response
      .writeHead(status, {
        'content-type': 'application/json',
        // The rest of its body has not been read.
        connection: 'close',
        ...(status === 401 && { 'www-authenticate': 'Bearer' }),
        ...(status === 405 && { allow: 'GET, POST, DELETE' }),
        ...((status === 429 || status === 503) && { 'retry-after': '1' }),
      })
      .end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }))
  }
}

/**
 * Checks Host and Origin against DNS rebinding and cross-site requests, and then the bearer token. The SDK's
 * checks are looser (they pass `Host: a@localhost`), and importing them would load the SDK at every start.
 */
export function checkAccess(
  { headers: { host = '', origin, authorization = '' } }: IncomingMessage,
  token: Buffer,
): void {
  if (!ourHost.test(host)) throw new HttpRefusal(403, 'The Host header does not name this computer.')
  if (origin !== undefined && !ourOrigin.test(origin))
    throw new HttpRefusal(403, 'Requests from other origins are refused.')
  const given = Buffer.from(/^bearer +(\S+)$/i.exec(authorization)?.[1] ?? '')
  if (given.length !== token.length || !timingSafeEqual(given, token))
    throw new HttpRefusal(
      401,
      'The bearer token is missing or wrong. `gatehouse gateway` says where it is kept.',
    )
}

export function addressOf(path: string): Address {
  const { pathname, searchParams } = new URL(path, 'http://localhost')
  const route = /^(?:\/servers\/([\w-]+))?\/mcp\/?$/.exec(pathname)
  if (!route) throw new HttpRefusal(404, 'The endpoints are /mcp and /servers/ID/mcp.')
  const tools = searchParams.get('tools') ?? 'search'
  if (tools !== 'search' && tools !== 'all')
    throw new HttpRefusal(400, '`tools` is either `search` or `all`.')
  const folder = searchParams.get('folder') ?? undefined
  if (folder !== undefined && !isAbsolute(folder)) throw new HttpRefusal(400, '`folder` must be a full path.')
  const [agent, profile] = ['agent', 'profile'].map((name) => searchParams.get(name) ?? undefined)
  return { server: route[1], tools, agent, profile, folder }
}

export interface Body {
  value: unknown
  size: number
}

export function readBody(request: IncomingMessage): Promise<Body> {
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new HttpRefusal(415, 'The body must be application/json.')
  const tooLarge = (): HttpRefusal =>
    new HttpRefusal(413, `The body is over the limit of ${maxMessageLength / mebibyte} MiB.`)
  if (Number(request.headers['content-length']) > maxMessageLength) throw tooLarge()
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let length = 0
    request.on('data', (chunk: Buffer) =>
      (length += chunk.length) > maxMessageLength ? reject(tooLarge()) : chunks.push(chunk),
    )
    request.on('error', reject)
    request.on('end', () => {
      try {
        const body = parseExactToLimit(Buffer.concat(chunks.splice(0)).toString())
        if (isTooDeep(body)) reject(new HttpRefusal(400, `The body is ${inEnglish(tooDeep)}.`, -32600))
        else resolve({ value: body, size: length })
      } catch {
        reject(new HttpRefusal(400, 'The body is not valid JSON.', -32700))
      }
    })
  })
}
