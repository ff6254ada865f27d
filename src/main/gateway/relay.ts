import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { describeProblem, toProblem } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tools.ts'
import type { Caller, Channel, Peer, Relay } from '../mcp/callers.ts'
import { ServerRefusal } from '../mcp/link-errors.ts'
import { anyObject, type RawRequest } from '../mcp/verbatim.ts'
import { isTable } from '../storage/documents.ts'
import { type GatewayClient, unnamedClient } from './client.ts'
import { canAnswer, unanswerable } from './questions.ts'
import type { OpenCall } from './suspended-calls.ts'

/** A person may take their time over a question. */
const answerWithinMs = 10 * 60_000
/** Unlike progress, a question cannot be dropped unseen, so a server that floods with them is declined. */
const mostOpenQuestions = 64
/** All that a stateless client can be asked. */
const inputMethods = new Set(['elicitation/create', 'sampling/createMessage', 'roots/list'])
const tasksExtension = 'io.modelcontextprotocol/tasks'

const logLevels = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency']

export type AgentCaller = Caller & { agent: string; relay: Relay }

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
      const result = await work(callerOf(endpoint, context, call))
      // In the stateless revision `_meta` has to name the server.
      if (modern && result._meta === null) delete result._meta
      return result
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
  const capabilities = capabilitiesOf(endpoint, first)
  client.servers.capabilities = capabilities
  const current = (): ServerContext['mcpReq'] => (call?.context ?? first).mcpReq
  const logLevel = modern
    ? (envelope[LOG_LEVEL_META_KEY] as string | undefined)
    : (client.peer.logLevel ?? 'debug')

  const { notify, request: ask } = guarded(endpoint, () => ({ capabilities, logLevel }), {
    notify: (notification) => void Promise.allSettled([current().notify(notification)]),
    request: async (request, timeout = answerWithinMs) => {
      if (!call) return first.mcpReq.send(request, anyObject, { signal, timeout })
      return inputMethods.has(request.method) ? call.ask(request) : unanswerable(request)
    },
  })
  const relay: Relay = {
    notify,
    request: ask,
    peer: client.peer,
    client: anonymous ? first : client,
    capabilities,
    meta,
    round: { inputResponses, requestState: requestState() },
    logLevel,
    progressToken,
    onprogress:
      progressToken === undefined
        ? undefined
        : (progress) => {
            const params = { ...progress, progressToken: current()._meta?.progressToken ?? progressToken }
            void Promise.allSettled([current().notify({ method: 'notifications/progress', params })])
          },
  }
  return {
    agent: info?.name ?? client.address.agent ?? unnamedClient,
    signal: call?.abort.signal ?? signal,
    relay,
  }
}

/** What the client can do, as far as this endpoint passes it on. */
export function capabilitiesOf({ client, modern }: Endpoint, { mcpReq }: ServerContext): ClientCapabilities {
  const envelope: JsonObject = mcpReq.envelope ?? {}
  const declared = (envelope[CLIENT_CAPABILITIES_META_KEY] ??
    client.servers.capabilities) as ClientCapabilities
  if ((modern && client.address.server !== undefined) || !isTable(declared.extensions)) return declared
  // A server that saw this could answer with a task, which the client has no way to ask about here.
  const { [tasksExtension]: _tasks, ...extensions } = declared.extensions
  return { ...declared, extensions }
}

/** The way to a client that stays connected, for what a server sends between its requests. */
export function standingChannel(endpoint: Endpoint): Peer {
  const { client, server, modern } = endpoint
  const wishes = (): Wishes => ({
    capabilities: client.servers.capabilities,
    logLevel: modern || client.address.server === undefined ? undefined : (client.peer.logLevel ?? 'debug'),
  })
  return guarded(endpoint, wishes, {
    notify: (notification) => void Promise.allSettled([server.notification(notification)]),
    request: async (request, timeout = answerWithinMs) =>
      modern ? unanswerable(request) : server.request(request, anyObject, { timeout }),
  })
}

type Wishes = Pick<Relay, 'capabilities' | 'logLevel'>

/** Lets through only what the client wants and can take. */
function guarded({ client }: Endpoint, wishes: () => Wishes, channel: Channel): Channel {
  let openQuestions = 0
  const wanted = ({ method, params }: RawRequest): boolean => {
    const { logLevel } = wishes()
    if (method === 'notifications/message')
      return logLevel !== undefined && logLevels.indexOf(String(params?.level)) >= logLevels.indexOf(logLevel)
    // In the aggregate, nothing would say which server any other came from.
    return client.address.server !== undefined || method === 'notifications/elicitation/complete'
  }
  return {
    notify: (notification) => {
      if (wanted(notification)) channel.notify(notification)
    },
    request: async (request, timeoutMs) => {
      const flooding = openQuestions >= (client.pacer.stalled ? 1 : mostOpenQuestions)
      const known = client.address.server !== undefined || inputMethods.has(request.method)
      if (flooding || !known || !canAnswer(wishes().capabilities, request)) return unanswerable(request)
      openQuestions++
      try {
        return await channel.request(request, timeoutMs)
      } finally {
        openQuestions--
      }
    },
  }
}
