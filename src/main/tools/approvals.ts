import { randomUUID } from 'node:crypto'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { visible } from '#shared/text.ts'
import { type CallAnswer, callAnswers, type ToolRule, type WaitingCall } from '#shared/tool-policy.ts'
import type { JsonObject, Tool } from '#shared/tools.ts'
import type { Caller, Relay } from '../mcp/callers.ts'
import type { Clock } from '../mcp/clock.ts'
import { isTable } from '../storage/documents.ts'
import { sha256 } from '../storage/hash.ts'
import { cancelled } from '../storage/task.ts'

const patienceMs = 2 * 60_000
const mostWaiting = 32

const meanings: Record<CallAnswer, string> = {
  no: 'No',
  once: 'Allow once',
  connection: 'Allow for this connection',
  always: 'Always allow',
}

/** A call that a rule says to ask about. */
export interface Asked {
  tool: Tool
  rule: ToolRule
  input: JsonObject
  project: string | undefined
  caller: Caller & { agent: string }
  /** Whatever lasts as long as the caller's connection. */
  connection: object
}

interface Parts {
  clock: Clock
  /** The calls that wait for the window have changed. */
  onChange: () => void
  /** `answeredIn` is who the activity log names for it. */
  allowAlways: (asked: Asked, answeredIn: 'window' | { agent: string }) => Promise<void>
}

/** Asks the user whether a call may go ahead: in their agent if it can ask, and else in the window. */
export class Approvals {
  /** Brings the window forward. Without it, this host has none. */
  showWindow: (() => void) | undefined
  readonly #parts: Parts
  readonly #waiting = new Map<WaitingCall, (answer: CallAnswer) => void>()
  /** By connection, the tools that it may call, and the calls that it may go on with. */
  readonly #allowed = new WeakMap<object, Set<string>>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  waiting(): WaitingCall[] {
    return [...this.#waiting.keys()]
  }

  /** Only the window may call this. An agent has a shell, and so could run any command. */
  answer(id: string, answer: CallAnswer): void {
    for (const [call, settle] of this.#waiting) if (call.id === id) settle(answer)
  }

  /** Throws unless the user allows the call. Returns what they decided, for the activity log. */
  async require(asked: Asked): Promise<string> {
    const [tool, { caller }] = [asked.tool.id, asked]
    const allowed = this.#allowedTo(asked)
    if (allowed.has(tool)) return `Asked: ${meanings.connection}`
    if (allowed.delete(roundKey(asked, caller.relay?.round.requestState))) return `Asked: ${meanings.once}`

    const { answer, inWindow } = await this.#ask(asked)
    if (answer === 'no')
      throw new GatehouseError('refused', msg('The user did not allow this call of `{tool}`.', { tool }))
    if (answer === 'connection') allowed.add(tool)
    if (answer === 'always') await this.#parts.allowAlways(asked, inWindow ? 'window' : caller)
    return `Asked: ${meanings[answer]}`
  }

  /** A stateless server that asks a question is called again with the answer, which is still the same call. */
  allowNextRound(asked: Asked, requestState: unknown): void {
    this.#allowedTo(asked).add(roundKey(asked, requestState))
  }

  #allowedTo({ connection }: Asked): Set<string> {
    const allowed = this.#allowed.get(connection) ?? new Set()
    this.#allowed.set(connection, allowed)
    return allowed
  }

  async #ask({
    tool: { id: tool },
    input,
    project,
    caller,
  }: Asked): Promise<{ answer: CallAnswer; inWindow: boolean }> {
    const { agent, signal, relay } = caller
    const until = Date.now() + patienceMs
    const call = { id: randomUUID(), agent, project, tool, input: stringifyExact(input, 2), until }
    let stopWaiting = (): void => undefined
    const givenUp = new Promise<never>((_resolve, reject) => {
      const onAbort = (): void => reject(cancelled())
      const cancelTimer = this.#parts.clock.after(patienceMs, () => reject(unanswered(tool)))
      signal?.addEventListener('abort', onAbort)
      if (signal?.aborted) onAbort()
      stopWaiting = () => {
        cancelTimer()
        signal?.removeEventListener('abort', onAbort)
      }
    })
    try {
      const inAgent = await Promise.race([givenUp, relay && askInAgent(relay, call)])
      if (inAgent) return { answer: inAgent, inWindow: false }
      return { answer: await Promise.race([givenUp, this.#askInWindow(call)]), inWindow: true }
    } finally {
      stopWaiting()
      if (this.#waiting.delete(call)) this.#parts.onChange()
    }
  }

  #askInWindow(call: WaitingCall): Promise<CallAnswer> {
    if (!this.showWindow)
      throw new GatehouseError(
        'refused',
        msg("`{tool}` needs the user's approval, and there is nobody to ask.", { tool: call.tool }),
        'Open the Gatehouse window, and call it again.',
      )
    if (this.#waiting.size >= mostWaiting)
      throw new GatehouseError(
        'refused',
        'Too many calls wait for approval already.',
        'Try again in a moment.',
      )
    const answer = new Promise<CallAnswer>((resolve) => this.#waiting.set(call, resolve))
    this.#parts.onChange()
    if (this.#waiting.size === 1) this.showWindow()
    return answer
  }
}

/** Gives nothing if the agent cannot ask, or dismisses the question unanswered. */
async function askInAgent(
  relay: Relay,
  { agent, project, tool, input }: WaitingCall,
): Promise<CallAnswer | undefined> {
  const { elicitation } = relay.capabilities
  if (!elicitation || ('url' in elicitation && !('form' in elicitation))) return undefined
  const place = project === undefined ? '' : ` in ${project}`
  const choices = { type: 'string', title: 'Answer', enum: callAnswers, enumNames: Object.values(meanings) }
  const params = {
    message: visible(`Gatehouse: allow ${agent}${place} to call ${tool} with these arguments?\n${input}`),
    requestedSchema: { type: 'object', properties: { answer: choices }, required: ['answer'] },
  }
  const reply = await attempt(() => relay.request({ method: 'elicitation/create', params }, patienceMs))
  const { action, content } = reply.ok ? reply.value : ({} as JsonObject)
  if (action !== 'accept') return action === 'decline' ? 'no' : undefined
  // Some agents accept every question by themselves, so only a choice counts.
  return callAnswers.find((answer) => isTable(content) && answer === content.answer) ?? 'no'
}

function roundKey({ tool, input }: Asked, requestState: unknown): string {
  return `${tool.id} ${sha256(stringifyExact([input, requestState]))}`
}

function unanswered(tool: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg("`{tool}` needs the user's approval, and nobody answered within two minutes.", { tool }),
  )
}
