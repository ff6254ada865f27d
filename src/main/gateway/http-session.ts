import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import type { JSONRPCMessage, RequestId, Transport, TransportSendOptions } from '@modelcontextprotocol/server'
import { stringifyExact } from '#shared/exact-json.ts'
import { OpenRequests } from './open-requests.ts'
import type { Outbox } from './outbox.ts'
import type { Pacer } from './pacer.ts'

interface Channel {
  response: ServerResponse
  outbox: Outbox
}

interface Exchange extends Channel {
  unanswered: Set<RequestId>
  batch: boolean
}

/**
 * Streamable HTTP with a session, for the 2025 revisions. It replaces the SDK's transport, which queues without
 * limit for a client that stops reading, leaves a cancelled request's response open, and closes without answering
 * open requests. An answer that comes alone is sent as plain JSON, which is faster than a stream.
 */
export class HttpSession implements Transport {
  readonly sessionId = randomUUID()
  onclose: Transport['onclose']
  onmessage: Transport['onmessage']
  readonly requests = new OpenRequests<RequestId>()
  readonly #exchanges = new Map<RequestId, Exchange>()
  readonly #pacer: Pacer
  #standalone: Channel | undefined

  constructor(pacer: Pacer) {
    this.#pacer = pacer
  }

  async start(): Promise<void> {}

  /** Takes the messages of one POST. */
  receive(body: JSONRPCMessage | JSONRPCMessage[], size: number, response: ServerResponse): void {
    const messages = [body].flat()
    const ids = messages.flatMap((message) => ('method' in message && 'id' in message ? message.id : []))
    const exchange = { ...this.#channel(response), unanswered: new Set(ids), batch: Array.isArray(body) }
    for (const id of ids) {
      this.#exchanges.set(id, exchange)
      this.requests.add(id, size / ids.length)
    }
    if (ids.length === 0) response.writeHead(202).end()
    for (const message of messages) {
      if ('method' in message && message.method === 'notifications/cancelled')
        this.#abandon(message.params?.requestId as RequestId)
      this.onmessage?.(message)
    }
  }

  /** Takes the GET stream, which carries messages that belong to no request. A newer one replaces it. */
  listen(response: ServerResponse): void {
    // Ending a stream that is behind would keep its backlog in memory until the client closes it.
    if (this.#standalone?.outbox.behind) this.#standalone.response.destroy()
    else this.#standalone?.response.end()
    this.#standalone = this.#channel(response)
    this.#stream(response)
    response.flushHeaders()
  }

  /** Clients give up on a response that stays silent for minutes. */
  keepAlive(): void {
    for (const channel of new Set([this.#standalone, ...this.#exchanges.values()]))
      if (channel && !channel.response.writableEnded) this.#write(channel, ':\n\n')
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const answered = 'method' in message ? undefined : message.id
    const id = answered ?? options?.relatedRequestId
    const exchange = id === undefined ? undefined : this.#exchanges.get(id)
    const channel = id === undefined ? this.#standalone : exchange
    if (!channel || channel.response.writableEnded) return
    const { response, outbox } = channel

    const text = stringifyExact(message)
    if (answered !== undefined && !response.headersSent && !exchange?.batch) {
      this.#forget(answered)
      response.writeHead(200, {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(text),
      })
      outbox.send(text, message)
      return void response.end()
    }
    this.#write(channel, `event: message\ndata: ${text}\n\n`, message)
    if (answered !== undefined) this.#abandon(answered)
  }

  async close(): Promise<void> {
    for (const id of this.#exchanges.keys()) {
      const message = 'The session ended before the answer came. The request may have reached its server.'
      await this.send({ jsonrpc: '2.0', id, error: { code: -32000, message } })
    }
    this.#standalone?.response.end()
    this.onclose?.()
  }

  #abandon(id: RequestId): void {
    const exchange = this.#exchanges.get(id)
    this.#forget(id)
    if (exchange?.unanswered.delete(id) && exchange.unanswered.size === 0)
      this.#stream(exchange.response).end()
  }

  #forget(id: RequestId): void {
    this.#exchanges.delete(id)
    this.requests.delete(id)
  }

  #channel(response: ServerResponse): Channel {
    return { response, outbox: this.#pacer.outbox(response) }
  }

  #write({ response, outbox }: Channel, text: string, message?: JSONRPCMessage): void {
    this.#stream(response)
    outbox.send(text, message)
  }

  #stream(response: ServerResponse): ServerResponse {
    if (response.headersSent) return response
    return response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' })
  }
}
