import type { ClientCapabilities } from '@modelcontextprotocol/client'
import type { Progress } from '#shared/messages.ts'
import type { Answer, JsonObject, Question } from '#shared/tools.ts'
import type { RawRequest } from './verbatim.ts'

/** Whoever waits for the answer to one request: a person, or an agent behind the gateway. */
export interface Caller {
  signal?: AbortSignal
  progress?: (progress: Progress) => void
  ask?: (question: Question) => Promise<Answer>
  relay?: Relay
}

/** A way to send an agent what a server says. */
export interface Channel {
  notify: (notification: RawRequest) => void
  request: (request: RawRequest, timeoutMs?: number) => Promise<JsonObject>
}

/** One agent, for as long as it is connected. Its channel needs no request to be running. */
export interface Peer extends Channel {
  /** What it asked for with `logging/setLevel`. */
  logLevel?: string
}

/** An agent speaks the protocol itself, so what a server sends during its request is passed on as it is. */
export interface Relay extends Channel {
  peer: Peer
  /** The same for all requests that are known to come from one program. */
  client: object
  capabilities: ClientCapabilities
  meta: JsonObject
  /** Set when the request repeats one that a stateless server answered with questions. */
  round: { inputResponses?: JsonObject; requestState?: string }
  logLevel: string | undefined
  progressToken: unknown
  onprogress: ((progress: JsonObject) => void) | undefined
  /** The parameters of a tool call besides its name and arguments, such as `task`. */
  callParams?: JsonObject
}

/**
 * The older revisions do not say which request a server's question belongs to. Among the requests of one client
 * the newest is the likeliest; among those of several, a guess could show one agent's business to another.
 */
export function addresseeOf(callers: readonly Caller[]): Caller | undefined {
  const newest = callers.at(-1)
  return callers.every(({ relay }) => relay?.client === newest?.relay?.client) ? newest : undefined
}

/** What a relayed request carries besides its own parameters. */
export function relayedParams({ meta, round, capabilities, logLevel }: Relay, modern: boolean): JsonObject {
  if (!modern) return Object.keys(meta).length > 0 ? { _meta: meta } : {}
  return {
    ...round,
    _meta: {
      ...meta,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      ...(logLevel && { 'io.modelcontextprotocol/logLevel': logLevel }),
    },
  }
}

/** How long the window or the command line waits for a resource or a prompt. */
export const requestTimeoutMs = 60_000
