import type { JSONRPCMessage } from '@modelcontextprotocol/client'
import { inEnglish } from '#shared/i18n/translatable.ts'
import { isTooDeep, tooDeep } from '../storage/nesting.ts'

const codes = { invalidRequest: -32_600, internal: -32_603 }

/**
 * What becomes of a message from a server or a client. One that is nested too deep fails its own request and no other:
 * a request gets a `reply`, an answer turns into an error, and a notification is dropped.
 */
export function screenDepth(message: JSONRPCMessage): { deliver?: JSONRPCMessage; reply?: JSONRPCMessage } {
  if (!isTooDeep(message)) return { deliver: message }
  const id = 'id' in message ? message.id : undefined
  if (typeof id !== 'string' && typeof id !== 'number') return {}
  const failure = (what: string, code: number): JSONRPCMessage => ({
    jsonrpc: '2.0',
    id,
    error: { code, message: `The ${what} is ${inEnglish(tooDeep)}.` },
  })
  return 'method' in message
    ? { reply: failure('request', codes.invalidRequest) }
    : { deliver: failure('answer', codes.internal) }
}
