import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Fetch } from '../auth/login.ts'
import { mebibyte } from '../storage/files.ts'
import { maxMessageLength } from './stdio-transport.ts'

const blankLines = ['\n\n', '\r\r', '\n\r\n']

/** The SDK reads a remote server's message whole, however long. This ends a body, or an event of a stream, at the limit. */
export function limitedFetch(fetch: Fetch): Fetch {
  return async (url, init) => {
    const response = await fetch(url, init)
    if (!response.body) return response
    const events = /^text\/event-stream/i.test(response.headers.get('content-type') ?? '')
    const limited = new Response(response.body.pipeThrough(limiter(events)), response)
    return Object.defineProperty(limited, 'url', { value: response.url })
  }
}

function limiter(events: boolean): TransformStream<Uint8Array, Uint8Array> {
  let size = 0
  let tail = Buffer.alloc(0)
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length
      if (events) {
        const seen = Buffer.concat([tail, chunk])
        const end = Math.max(...blankLines.map((blank) => seen.lastIndexOf(blank)))
        if (end >= 0) size = seen.length - end
        tail = seen.subarray(-2)
      }
      if (size <= maxMessageLength) return controller.enqueue(chunk)
      throw new GatehouseError(
        'too-large',
        msg('The server sent a message over the limit of {limit} MiB.', {
          limit: maxMessageLength / mebibyte,
        }),
        'Ask it for less at a time.',
      )
    },
  })
}
