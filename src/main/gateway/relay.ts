import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type Request,
  type Result,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { describeProblem, toProblem } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tools.ts'
import type { Caller, Relay } from '../mcp/callers.ts'
import { ServerRefusal } from '../mcp/link-errors.ts'
import { type GatewayClient, unnamedClient } from './client.ts'
import type { OpenCall } from './suspended-calls.ts'

/** A person may take their time over a question. */
const answerWithinMs = 10 * 60_000
/** Unlike progress, a question cannot be dropped unseen, so a server that floods with them is declined. */
const mostOpenQuestions = 64

export type AgentCaller = Caller & { agent: string }

/** One client's endpoint, as the handlers of its requests see it. */
export interface Endpoint {
  client: GatewayClient
  server: Server
  modern: boolean
  /** Several programs may be behind one client, where nothing tells them apart. */
  anonymous: boolean
}

/** Runs `work` for one request, with all that a server sends meanwhile going to the client that made it. */
export async function relayed<T extends Result>(
  endpoint: Endpoint,
  context: ServerContext,
  work: (caller: AgentCaller) => Promise<T>,
): Promise<T> {
  const { client, modern, anonymous } = endpoint
  const run = async (call?: OpenCall<ServerContext>): Promise<T> => {
    client.running++
    try {
      return await work(callerOf(endpoint, context, call))
    } finally {
      client.running--
    }
  }
  const { signal, inputResponses, requestState } = context.mcpReq
  const serve = async (): Promise<T> =>
    modern
      ? ((await client.suspendedCalls.run(
          { context, signal, inputResponses, requestState: requestState() },
          run,
        )) as T)
      : run()
  try {
    // Where programs cannot be told apart, pacing one would hold up the others.
    return await (anonymous ? serve() : client.pacer.run(signal, serve))
  } catch (error) {
    throw toProtocolError(error)
  }
}

/** A server's own error goes on as it came. */
function toProtocolError(error: unknown): Error {
  if (error instanceof ServerRefusal) return error.answer
  if (error instanceof Error && 'code' in error && typeof error.code === 'number') return error
  const problem = toProblem(error)
  const mistaken = problem.code === 'usage' || problem.code === 'not-found'
  return new ProtocolError(
    mistaken ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError,
    describeProblem(problem),
  )
}

function callerOf(
  endpoint: Endpoint,
  first: ServerContext,
  call: OpenCall<ServerContext> | undefined,
): AgentCaller {
  const { client, server, modern, anonymous } = endpoint
  const { _meta: { progressToken, ...meta } = {}, inputResponses, requestState, signal } = first.mcpReq
  const envelope: JsonObject = first.mcpReq.envelope ?? {}
  const info = (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion()
  const capabilities =
    (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ??
    server.getClientCapabilities() ??
    {}
  client.servers.capabilities = capabilities
  const current = (): ServerContext['mcpReq'] => (call?.context ?? first).mcpReq
  let openQuestions = 0

  const relay: Relay = {
    client: anonymous ? first : client,
    capabilities,
    meta,
    round: { inputResponses, requestState: requestState() },
    // An older client sets its level once, and the SDK filters by it.
    logLevel: modern ? (envelope[LOG_LEVEL_META_KEY] as string | undefined) : 'debug',
    log: ({ level, data, logger }) => void Promise.allSettled([current().log(level, data, logger)]),
    onprogress:
      progressToken === undefined
        ? undefined
        : (progress) => {
            const params = { ...progress, progressToken: current()._meta?.progressToken ?? progressToken }
            void Promise.allSettled([current().notify({ method: 'notifications/progress', params })])
          },
    request: async (request) => {
      const flooding = openQuestions >= (client.pacer.stalled ? 1 : mostOpenQuestions)
      if (flooding || !canAnswer(capabilities, request)) return { action: 'decline' }
      openQuestions++
      try {
        return await (call?.ask(request) ??
          first.mcpReq.send(request as { method: 'elicitation/create' }, { signal, timeout: answerWithinMs }))
      } finally {
        openQuestions--
      }
    },
  }
  return {
    agent: info?.name ?? client.address.agent ?? unnamedClient,
    signal: call?.abort.signal ?? signal,
    relay,
  }
}

function canAnswer({ elicitation = {} }: ClientCapabilities, { method, params }: Request): boolean {
  if (method !== 'elicitation/create') return true
  // Before there were two modes, the bare capability meant forms.
  return params?.mode === 'url' ? 'url' in elicitation : 'form' in elicitation || !('url' in elicitation)
}
