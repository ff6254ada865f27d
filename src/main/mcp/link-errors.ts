import type { ProtocolError } from '@modelcontextprotocol/client'
import { GatehouseError, hintOf, messageOf } from '#shared/errors.ts'

/** The server no longer knows our session, and so has not acted on the request. */
export class SessionExpired extends GatehouseError {}

/** The server answered with an error, which an agent gets as it was sent. */
export class ServerRefusal extends GatehouseError {
  readonly answer: ProtocolError

  constructor(cause: GatehouseError, answer: ProtocolError) {
    super(cause.code, messageOf(cause), hintOf(cause))
    this.answer = answer
  }
}

export function isUnsupported(error: unknown): boolean {
  return (
    error instanceof Error && (('code' in error && error.code === -32601) || error.message.includes('-32601'))
  )
}
