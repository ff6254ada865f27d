import type { IncomingMessage, ServerResponse } from 'node:http'
import { type NodeServerResponseLike, toNodeHandler } from '@modelcontextprotocol/node'
import {
  createMcpHandler,
  type JSONRPCMessage,
  type McpHttpHandler,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server'
import { unmarkNumbers } from '#shared/exact-json.ts'
import { isTable } from '../storage/documents.ts'
import type { GatewayClient } from './client.ts'
import { createEndpoint, followListen } from './endpoint.ts'
import { type Body, HttpRefusal } from './http-guard.ts'
import { OpenRequests, tooManyRequests } from './open-requests.ts'
import { Outbox } from './outbox.ts'
import { maxMessageLength } from './wire.ts'

const coreMethod = /^(?:tools|resources|prompts|completion)\//

/** Serves one address to every client that uses the stateless revision. */
export class StatelessEndpoint {
  readonly #client: GatewayClient
  readonly #handler: McpHttpHandler
  readonly #serve: ReturnType<typeof toNodeHandler>
  readonly #open = new OpenRequests<ServerResponse>()

  constructor(client: GatewayClient) {
    const limits = { maxRequestBodySize: maxMessageLength }
    this.#client = client
    this.#handler = createMcpHandler(() => createEndpoint(client, { modern: true, anonymous: true }), {
      legacy: 'reject',
      ...limits,
    })
    this.#serve = toNodeHandler(this.#handler, limits)
    const { notify } = this.#handler
    client.announce = (announcement) =>
      'uri' in announcement
        ? notify.resourceUpdated(announcement.uri)
        : notify[`${announcement.list}Changed`]()
  }

  async serve(request: IncomingMessage, response: ServerResponse, { value, size }: Body): Promise<void> {
    if (this.#open.full) throw new HttpRefusal(429, tooManyRequests)
    if (isTable(value)) followListen(this.#client, value as JSONRPCMessage)
    if (!response.destroyed) this.#open.add(response, size)
    response.once('close', () => this.#open.delete(response))
    // Only this answer holds the servers' instructions.
    if (isTable(value) && value.method === 'server/discover') await this.#client.discovered()
    await this.#serve(
      request,
      throughOutbox(response, isTable(value) && !coreMethod.test(String(value.method))),
      value,
    )
  }

  async close(): Promise<void> {
    this.#client.close()
    await this.#handler.close()
  }
}

/**
 * The SDK queues events without limit while a response is not writable, so pass them to an `Outbox` instead. It also
 * cannot know that a `custom` method does not exist until the server has said so, for which the status must be 404.
 */
function throughOutbox(response: ServerResponse, custom: boolean): NodeServerResponseLike {
  const outbox = new Outbox(response)
  const decoder = new TextDecoder()
  let streaming = false
  let body = ''
  return {
    destroyed: response.destroyed,
    on: (event, listener) => response.on(event, listener),
    writeHead: (status, headers) => {
      streaming = headers?.['content-type'] === 'text/event-stream'
      if (streaming) return response.writeHead(status, headers)
      response.statusCode = status
      for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value)
      return response
    },
    write: (chunk) => {
      const text = typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true })
      if (streaming) outbox.send(unmarkNumbers(text), outbox.behind ? messageIn(text) : undefined)
      else body += text
      return true
    },
    end: () => {
      if (custom && response.statusCode === 200 && isMethodNotFound(body)) response.statusCode = 404
      return response.end(unmarkNumbers(body))
    },
  }
}

function isMethodNotFound(body: string): boolean {
  const answer: unknown = body && JSON.parse(body)
  return isTable(answer) && isTable(answer.error) && answer.error.code === ProtocolErrorCode.MethodNotFound
}

function messageIn(event: string): JSONRPCMessage | undefined {
  const data = event.split('\n').find((line) => line.startsWith('data: '))
  return data === undefined ? undefined : (JSON.parse(data.slice('data: '.length)) as JSONRPCMessage)
}
