import type { ClientCapabilities } from '@modelcontextprotocol/server'
import type { JsonObject } from '#shared/tools.ts'
import type { RawRequest } from '../mcp/verbatim.ts'

const methodNotFound = -32_601

export function canAnswer(
  { elicitation, sampling }: ClientCapabilities,
  { method, params }: RawRequest,
): boolean {
  if (method === 'sampling/createMessage') return sampling !== undefined
  if (method !== 'elicitation/create') return true
  if (!elicitation) return false
  // Before there were two modes, the bare capability meant forms.
  return params?.mode === 'url' ? 'url' in elicitation : 'form' in elicitation || !('url' in elicitation)
}

/** What a server gets for a request that cannot be put to the client. */
export function unanswerable({ method }: RawRequest): JsonObject {
  if (method === 'elicitation/create') return { action: 'decline' }
  throw Object.assign(new Error('The client cannot be asked this now.'), { code: methodNotFound })
}
