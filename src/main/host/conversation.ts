import { attempt } from '#shared/errors.ts'
import { type ClientMessage, clientMessageSchema, type HostMessage } from '#shared/messages.ts'
import type { Answer, Question } from '#shared/tools.ts'
import { coalescingMs } from '../mcp/coalescer.ts'
import type { CallerServers } from '../tools/caller-servers.ts'
import type { Call, EntryPointHandlers } from './call.ts'
import { execute } from './execute.ts'
import type { Host } from './host.ts'

export interface EntryPoint {
  name: string
  send: (message: HostMessage) => void
  handlers: EntryPointHandlers
  /** Without it, the client is asked to open the address itself. */
  openBrowser?: (url: string) => Promise<void>
}

/** One client's dealings with the host, whichever entry point it came through. */
export class Conversation {
  /** Set once the client has said where it runs. */
  servers: CallerServers | undefined
  readonly #host: Host
  readonly #entryPoint: EntryPoint
  readonly #calls = new Map<number, { command: string; abort: AbortController; done: Promise<void> }>()
  readonly #questions = new Map<number, (answer: Answer) => void>()
  #lastQuestion = 0

  constructor(host: Host, entryPoint: EntryPoint) {
    this.#host = host
    this.#entryPoint = entryPoint
  }

  /** Returns whether it was a message at all. */
  receive(written: unknown): boolean {
    const { data: message } = clientMessageSchema.safeParse(written)
    if (message?.type === 'call') this.#begin(message)
    if (message?.type === 'cancel') this.#calls.get(message.id)?.abort.abort()
    if (message?.type === 'answer') this.#questions.get(message.question)?.(message.answer)
    return message !== undefined
  }

  /** Resolves when the calls of `command` that are running now have been answered. */
  async finished(command: string): Promise<void> {
    await Promise.all(
      [...this.#calls.values()].filter((call) => call.command === command).map(({ done }) => done),
    )
  }

  /** The client has gone, so nobody waits for its work. */
  close(): void {
    for (const { abort } of this.#calls.values()) abort.abort()
    this.servers?.close()
  }

  #begin({ id, command, input }: Extract<ClientMessage, { type: 'call' }>): void {
    const { send, handlers, openBrowser } = this.#entryPoint
    const abort = new AbortController()
    const ask = (question: Question): Promise<Answer> => this.#ask(id, question, abort.signal)
    let lastProgress = -Infinity
    const call: Call = {
      agent: this.#entryPoint.name,
      servers: this.servers,
      signal: abort.signal,
      ask,
      openBrowser:
        openBrowser ?? (async (url) => void ask({ mode: 'url', server: '', message: 'Sign in here:', url })),
      progress: (progress) => {
        if (performance.now() - lastProgress < coalescingMs && progress.fraction !== undefined) return
        lastProgress = performance.now()
        send({ type: 'progress', id, progress })
      },
    }
    const done = attempt(() => execute(this.#host, handlers, command, input, call)).then((outcome) => {
      this.#calls.delete(id)
      abort.abort()
      send(
        outcome.ok
          ? { type: 'result', id, value: outcome.value }
          : { type: 'failure', id, problem: outcome.problem },
      )
    })
    this.#calls.set(id, { command, abort, done })
  }

  #ask(id: number, asked: Question, signal: AbortSignal): Promise<Answer> {
    const question = ++this.#lastQuestion
    return new Promise<Answer>((resolve) => {
      this.#questions.set(question, resolve)
      signal.addEventListener('abort', () => resolve({ action: 'cancel' }), { once: true })
      this.#entryPoint.send({ type: 'question', id, question, asked })
    }).finally(() => this.#questions.delete(question))
  }
}
