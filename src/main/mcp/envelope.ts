import type { JSONRPCMessage } from '@modelcontextprotocol/client'
import { approximate } from '#shared/exact-json.ts'
import { isTable, type Table } from '../storage/documents.ts'

/** Fields in which the protocol allows any JSON, so that a null there is a value. */
const freeForm = new Set(['_meta', 'experimental', 'extensions', 'inputSchema', 'outputSchema', 'default'])

/**
 * Many serializers write `null` for a field that is absent, and the SDK silently drops a message that has one in its
 * envelope. This mends the envelope in place, and leaves what it carries alone.
 */
export function mendEnvelope<T>(message: T): T {
  if (!isTable(message)) return message
  const envelope: Table = message
  const { params, result, error } = envelope
  if (params === null) delete envelope.params
  if (error === null) delete envelope.error
  if (result === null && error) delete envelope.result
  if (isTable(params) && params._meta === null) delete params._meta
  if (isTable(params) && isTable(params._meta) && params._meta.progressToken === null)
    delete params._meta.progressToken
  if (isTable(result) && result._meta === null) delete result._meta
  if (isTable(error)) error.code = approximate(error.code)
  return message
}

/** For the protocol's own structures, where null can only mean that an optional field is absent. */
export function withoutNulls<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutNulls) as T
  if (!isTable(value)) return value
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      item === null ? [] : [[key, freeForm.has(key) ? item : withoutNulls(item)]],
    ),
  ) as T
}

/** A client's message, as the SDK's server can take it. */
export function fromClient(message: JSONRPCMessage): JSONRPCMessage {
  const mended = mendEnvelope(message)
  return isTable(mended) && 'method' in mended && mended.method === 'initialize'
    ? withoutNulls(mended)
    : mended
}
