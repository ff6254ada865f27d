import { stringifyExact } from '#shared/exact-json.ts'
import { parseExactToLimit } from '../storage/nesting.ts'

export type Id = string | number

/** As much of a JSON-RPC message as `connect` looks at. The host checks the rest. */
export interface Message {
  id?: Id | null
  method?: string
  params?: { requestId?: Id; uri?: string }
  result?: unknown
  error?: { code: number; message: string }
}

export type Request = Message & { id: Id; method: string }

export const cancelledMethod = 'notifications/cancelled'

export function isRequest(message: Message): message is Request {
  return message.method !== undefined && message.id !== undefined && message.id !== null
}

export function parseMessage(line: string): Message | undefined {
  try {
    const value: unknown = parseExactToLimit(line)
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined
  } catch {
    return undefined
  }
}

export function lineOf(message: Message): string {
  return stringifyExact({ jsonrpc: '2.0', ...message })
}
