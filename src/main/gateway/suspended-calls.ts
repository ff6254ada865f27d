import { randomUUID } from 'node:crypto'
import type { Request, Result } from '@modelcontextprotocol/server'
import { GatehouseError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tools.ts'
import type { Cancel, Clock } from '../mcp/clock.ts'

const statePrefix = 'gatehouse-suspended:'
const answerWithinMs = 10 * 60_000

/** One request of a stateless client. A call that asks questions spans several. */
export interface Round<Context> {
  context: Context
  signal: AbortSignal
  requestState: string | undefined
  inputResponses: JsonObject | undefined
}

/** A call to an older server, which stays open there while its questions go to the client and back. */
export class OpenCall<Context> {
  readonly abort = new AbortController()
  /** That of the client's latest request. */
  context: Context
  readonly #questions = new Map<string, { request: Request; answer: (result: Result) => void }>()
  #onQuestion: (() => void) | undefined
  #lastKey = 0

  constructor(context: Context) {
    this.context = context
  }

  ask(request: Request): Promise<Result> {
    return new Promise((answer) => {
      this.#questions.set(`question-${++this.#lastKey}`, { request, answer })
      this.#onQuestion?.()
    })
  }

  /** Takes the answers given, and resolves with the questions that are open or the next to come. */
  async exchange(answers: JsonObject = {}): Promise<Record<string, Request>> {
    for (const [key, answer] of Object.entries(answers)) {
      this.#questions.get(key)?.answer(answer as Result)
      this.#questions.delete(key)
    }
    if (this.#questions.size === 0) await new Promise<void>((resolve) => (this.#onQuestion = resolve))
    return Object.fromEntries([...this.#questions].map(([key, { request }]) => [key, request]))
  }
}

interface Suspended {
  call: OpenCall<unknown>
  result: Promise<Result>
  cancelExpiry?: Cancel
}

/**
 * A stateless client takes a question as a result, and repeats its request with the answer. That repeat must
 * not run the tool again, so it is joined to the call that is still open.
 */
export class SuspendedCalls {
  readonly #clock: Clock
  readonly #suspended = new Map<string, Suspended>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  async run<Context>(
    round: Round<Context>,
    start: (call: OpenCall<Context>) => Promise<Result>,
  ): Promise<Result> {
    const suspended = round.requestState?.startsWith(statePrefix)
      ? this.#take(round.requestState)
      : begin(round, start)
    const { call, result } = suspended
    const cancel = (): void => call.abort.abort()
    call.context = round.context
    round.signal.addEventListener('abort', cancel)
    if (round.signal.aborted) cancel()
    try {
      const asked = call.exchange(round.inputResponses).then((inputRequests) => ({ inputRequests }))
      const next = await Promise.race([result.then((value) => ({ value })), asked])
      return 'value' in next
        ? next.value
        : { resultType: 'input_required', ...next, requestState: this.#suspend(suspended) }
    } finally {
      round.signal.removeEventListener('abort', cancel)
    }
  }

  close(): void {
    for (const state of this.#suspended.keys()) this.#take(state).call.abort.abort()
  }

  #suspend(suspended: Suspended): string {
    const state = statePrefix + randomUUID()
    suspended.cancelExpiry = this.#clock.after(answerWithinMs, () => this.#take(state).call.abort.abort())
    this.#suspended.set(state, suspended)
    return state
  }

  #take(state: string): Suspended {
    const suspended = this.#suspended.get(state)
    if (!suspended) throw new GatehouseError('usage', 'The call that this answer belongs to has ended.')
    this.#suspended.delete(state)
    suspended.cancelExpiry?.()
    return suspended
  }
}

function begin<Context>(
  { context }: Round<Context>,
  start: (call: OpenCall<Context>) => Promise<Result>,
): Suspended {
  const call = new OpenCall(context)
  return { call, result: start(call) }
}
