import type { Socket } from 'node:net'
import type { JSONRPCMessage, RequestId, Transport } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { stringifyExact } from '#shared/exact-json.ts'
import { screenDepth } from '../mcp/deep-messages.ts'
import { fromClient } from '../mcp/envelope.ts'
import { parseExactToLimit } from '../storage/nesting.ts'
import type { GatewayClient } from './client.ts'
import { createSessionEndpoint, followListen } from './endpoint.ts'
import { OpenRequests, tooManyRequests } from './open-requests.ts'
import type { Outbox } from './outbox.ts'

/** How long a client at its limit is left waiting. After that it is read again, since it may want to cancel. */
const patienceMs = 5000

/** Serves either era over a socket. `connect` sends nothing but JSON objects. */
export class PipeSession {
  readonly #socket: Socket
  readonly #client: GatewayClient
  readonly #outbox: Outbox
  readonly #open = new OpenRequests<RequestId>()
  readonly #transport: Transport = {
    start: async () => undefined,
    send: async (message) => {
      this.#write(message)
      if (!('method' in message) && message.id !== undefined) this.#settle(message.id)
    },
    close: async () => this.#socket.destroySoon(),
  }
  #patience: NodeJS.Timeout | undefined
  #refusing = false

  constructor(socket: Socket, client: GatewayClient) {
    this.#socket = socket
    this.#client = client
    this.#outbox = client.pacer.outbox(socket, () => this.#regulate())
    serveStdio(({ era }) => createSessionEndpoint(client, era === 'modern'), { transport: this.#transport })
    const end = (): void => {
      clearTimeout(this.#patience)
      this.#transport.onclose?.()
      client.close()
    }
    if (socket.destroyed) end()
    else socket.once('close', end)
  }

  receive(line: string): void {
    try {
      const { deliver, reply } = screenDepth(parseExactToLimit(line) as JSONRPCMessage)
      if (reply) this.#write(reply)
      if (deliver) this.#take(fromClient(deliver), line.length)
      this.#regulate()
    } catch {
      this.#socket.destroy()
    }
  }

  #take(message: JSONRPCMessage, size: number): void {
    if ('method' in message && 'id' in message) {
      const { id } = message
      this.#client.start(message)
      if (this.#open.has(id)) return this.#refuse(id, 'A request with this id is still running.')
      if (this.#refusing) return this.#refuse(id, tooManyRequests)
      this.#open.add(id, size)
    } else if ('method' in message && message.method === 'notifications/cancelled') {
      this.#settle(message.params?.requestId as RequestId)
    }
    followListen(this.#client, message)
    this.#transport.onmessage?.(message)
  }

  #refuse(id: RequestId, message: string): void {
    this.#write({ jsonrpc: '2.0', id, error: { code: -32_000, message } })
  }

  #write(message: JSONRPCMessage): void {
    this.#outbox.send(`${stringifyExact(message)}\n`, message)
  }

  #settle(id: RequestId): void {
    this.#open.delete(id)
    this.#regulate()
  }

  /** Reads the client only while it takes its answers and has room for another request. */
  #regulate(): void {
    const { stalled } = this.#client.pacer
    const { full } = this.#open
    if (!full) this.#refusing = false
    if (full && !stalled && !this.#socket.destroyed) {
      this.#patience ??= setTimeout(() => {
        this.#refusing = true
        this.#regulate()
      }, patienceMs)
    } else {
      clearTimeout(this.#patience)
      this.#patience = undefined
    }
    if (stalled || (full && !this.#refusing)) this.#socket.pause()
    else this.#socket.resume()
  }
}
