import {
  type Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import type { Fetch } from '../auth/login.ts'
import { httpStatusOf, isAnswer } from './diagnosis.ts'
import { exactFetch } from './exact-fetch.ts'
import type { HttpTarget } from './launch.ts'
import { limitedFetch } from './limited-fetch.ts'

/** One way of greeting a server: the era of the protocol, and for HTTP the transport. */
export type Dialect = 'auto' | 'legacy' | 'sse'

/**
 * A local server is greeted the old way first, as some exit or fall silent on anything else. Over HTTP the
 * question costs nothing, and the newest revision is preferred.
 */
export function firstDialect(transport: 'stdio' | 'http'): Dialect {
  return transport === 'stdio' ? 'legacy' : 'auto'
}

/** What to try after `dialect` failed with `error`, if the failure may be the dialect's fault. */
export function nextDialect(
  transport: 'stdio' | 'http',
  dialect: Dialect,
  error: unknown,
): Dialect | undefined {
  if (transport === 'stdio') return dialect === 'legacy' && isAnswer(error) ? 'auto' : undefined
  const status = httpStatusOf(error) ?? 0
  if (dialect !== 'sse' && [400, 404, 405].includes(status)) return 'sse'
  const choked = status >= 500 || (error instanceof Error && /unusable reply/.test(error.message))
  return dialect === 'auto' && choked ? 'legacy' : undefined
}

export function httpTransport({ url, headers }: HttpTarget, dialect: Dialect, fetch: Fetch): Transport {
  const options = { fetch: exactFetch(limitedFetch(fetch)), requestInit: { headers } }
  if (dialect === 'sse') return new SSEClientTransport(url, options)
  return new StreamableHTTPClientTransport(url, {
    ...options,
    reconnectionOptions: {
      initialReconnectionDelay: 500,
      reconnectionDelayGrowFactor: 2,
      maxReconnectionDelay: 30_000,
      maxRetries: 8,
    },
  })
}

export function isModern(client: Client): boolean {
  return client.getProtocolEra() === 'modern'
}
