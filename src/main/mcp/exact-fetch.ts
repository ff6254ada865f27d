import type { JSONRPCMessage } from '@modelcontextprotocol/client'
import { createParser } from 'eventsource-parser'
import { markNumbers, unmarkNumbers } from '#shared/exact-json.ts'
import type { Fetch } from '../auth/login.ts'
import { isTable } from '../storage/documents.ts'
import { parseExactToLimit } from '../storage/nesting.ts'

const carried = 'gatehouse/carried'

/**
 * The SDK's HTTP transports parse and check each message themselves, which rounds numbers and refuses nulls. So a
 * message that has either is put inside one that they accept, and `unpack` takes it out again.
 */
export function exactFetch(fetch: Fetch): Fetch {
  return async (url, init) => {
    const body = typeof init?.body === 'string' ? unmarkNumbers(init.body) : init?.body
    const response = await fetch(url, { ...init, body })
    const type = response.headers.get('content-type') ?? ''
    const events = /^text\/event-stream/i.test(type)
    if (!response.ok || !response.body || !(events || /^application\/json/i.test(type))) return response
    const packed = response.body.pipeThrough(events ? packEvents() : packBody())
    return Object.defineProperty(new Response(packed, response), 'url', { value: response.url })
  }
}

export function unpack(message: JSONRPCMessage): JSONRPCMessage {
  const holder: unknown = 'method' in message ? message.params : 'result' in message && message.result
  const inner = isTable(holder) && holder[carried]
  if (typeof inner !== 'string') return message
  // On a stream that was resumed, the transport has given the answer its request's id.
  return { ...JSON.parse(inner), ...('id' in message && { id: message.id }) } as JSONRPCMessage
}

function pack(text: string): string {
  const atRisk =
    markNumbers(text) !== text || ['null', '__proto__', carried].some((word) => text.includes(word))
  if (!atRisk) return text
  try {
    const value = parseExactToLimit(text)
    return JSON.stringify(Array.isArray(value) ? value.map(carrierOf) : carrierOf(value))
  } catch {
    // The transport says what is wrong with it.
    return text
  }
}

function carrierOf(message: unknown): unknown {
  if (!isTable(message) || message.jsonrpc !== '2.0') return message
  const holder = { [carried]: JSON.stringify(message) }
  return 'method' in message
    ? { jsonrpc: '2.0', method: carried, params: holder }
    : { jsonrpc: '2.0', id: message.id, result: holder }
}

function packBody(): TransformStream<Uint8Array, Uint8Array> {
  const chunks: Uint8Array[] = []
  return new TransformStream({
    transform: (chunk) => void chunks.push(chunk),
    flush: (controller) =>
      controller.enqueue(Buffer.from(pack(new TextDecoder().decode(Buffer.concat(chunks))))),
  })
}

function packEvents(): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder()
  let parser: ReturnType<typeof createParser>
  return new TransformStream({
    start(controller) {
      const write = (text: string): void => controller.enqueue(Buffer.from(text))
      parser = createParser({
        onRetry: (ms) => write(`retry: ${ms}\n\n`),
        onEvent: ({ id, event = 'message', data }) => {
          const lines = (event === 'message' ? pack(data) : data).replaceAll('\n', '\ndata: ')
          write(`${id === undefined ? '' : `id: ${id}\n`}event: ${event}\ndata: ${lines}\n\n`)
        },
      })
    },
    transform: (chunk) => parser.feed(decoder.decode(chunk, { stream: true })),
  })
}
