import type { Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import { attempt, describeProblem } from '#shared/errors.ts'
import { leavingMethod, maxMessageLength } from '../gateway/wire.ts'
import { readLines } from '../storage/lines.ts'
import { WriteQueue } from '../storage/write-queue.ts'
import type { HostFinder } from './host-finder.ts'
import {
  cancelledMethod,
  type Id,
  isRequest,
  lineOf,
  type Message,
  parseMessage,
  type Request,
} from './message.ts'
import { Questions } from './questions.ts'
import { SessionMemory } from './session-memory.ts'

const lookAgainMs = 1000
/** For answers to what was asked just before the input ended. */
const lingerMs = 10_000
/** Reading stops while this much of what it led to is still waiting. */
const mostWaiting = 1024 * 1024
const codes = { unreadable: -32_700, failed: -32_603 }
const lost = 'Gatehouse stopped before this was answered. It may or may not have run, and was not sent again.'

/** Carries one agent's session to the host, and on to each host that follows it. */
export class Pipe {
  readonly #finder: HostFinder
  readonly #input: Readable
  /** What the host sent and what we answered ourselves are counted apart, since each holds back its own source. */
  readonly #relayed: WriteQueue
  readonly #failures: WriteQueue
  readonly #memory = new SessionMemory()
  readonly #questions = new Questions()
  /** Sent to the present host, which may have acted on them. */
  readonly #sent = new Map<Id, Request>()
  /** Seen by no host yet. */
  readonly #waiting = new Map<Id, { request: Request; line: string }>()
  #waitingSize = 0
  #host: { socket: Socket; queue: WriteQueue; leaving: boolean } | undefined
  #linger: NodeJS.Timeout | undefined
  #looking = false
  #onQuiet: (() => void) | undefined

  constructor(finder: HostFinder, input: Readable, output: Writable) {
    this.#finder = finder
    this.#input = input
    this.#relayed = new WriteQueue(output, () => this.#regulate())
    this.#failures = new WriteQueue(output, () => this.#regulate())
  }

  /** Resolves when the agent has gone. Fails only if no host would have it in the first place. */
  async run(): Promise<void> {
    const input = this.#input
    this.#attach(await this.#finder.findOrStart((line) => this.#fromHost(line)))
    const lookout = setInterval(() => void this.#look(), lookAgainMs)
    readLines(input, maxMessageLength, (line) => {
      this.#fromAgent(line)
      this.#regulate()
    })
    await new Promise((resolve) => input.once('end', resolve).once('error', resolve))
    await new Promise<void>((resolve) => {
      this.#onQuiet = resolve
      this.#linger = setTimeout(() => this.#host?.socket.isPaused() || resolve(), lingerMs).unref()
      this.#noticeQuiet()
    })
    clearInterval(lookout)
    this.#waiting.clear()
    this.#host?.socket.destroy()
  }

  #fromAgent(line: string): void {
    if (line.trim() === '') return
    const message = parseMessage(line)
    if (!message)
      return this.#fail(null, 'A message must be one JSON object of at most 64 MiB.', codes.unreadable)
    if (isRequest(message)) return this.#request(message, line)
    if (message.method === undefined) {
      const answer = this.#questions.answer(message)
      return answer && this.#toHost(lineOf(answer))
    }
    this.#toHost(line)
    const cancelled = message.method === cancelledMethod ? message.params?.requestId : undefined
    if (cancelled === undefined) return
    this.#waiting.delete(cancelled)
    this.#sent.delete(cancelled)
    this.#memory.close(cancelled)
    this.#noticeQuiet()
  }

  #request(request: Request, line: string): void {
    if (!this.#host || this.#host.leaving) {
      this.#waiting.set(request.id, { request, line })
      this.#waitingSize += line.length
      return void this.#look()
    }
    this.#toHost(line)
    if (!this.#memory.keepOpen(request)) this.#sent.set(request.id, this.#memory.essentials(request))
  }

  #fromHost(line: string): void {
    const message = parseMessage(line)
    if (!message || this.#memory.isRepeat(message)) return
    if (isRequest(message)) return this.#tell([this.#questions.ask(message)])
    if (message.method === cancelledMethod && !this.#memory.close(message.params?.requestId ?? ''))
      return this.#tell(this.#questions.withdraw(message.params?.requestId ?? ''))
    if (message.method === leavingMethod && this.#host) this.#host.leaving = true
    else if (message.method !== undefined) return this.#toAgent(line)
    else this.#answered(message, line)
    this.#noticeQuiet()
  }

  #answered({ id, error }: Message, line: string): void {
    const request = this.#sent.get(id ?? '')
    if (request || this.#memory.close(id ?? '')) this.#toAgent(line)
    if (request) this.#sent.delete(request.id)
    if (request && !error) this.#memory.granted(request)
  }

  #noticeQuiet(): void {
    if (this.#sent.size > 0) return
    if (this.#host?.leaving) this.#host.socket.end()
    if (this.#waiting.size === 0) this.#onQuiet?.()
  }

  /** A host is started only for a request, so that `gatehouse stop` is not undone by an agent that is idle. */
  async #look(): Promise<void> {
    if (this.#host || this.#looking) return
    this.#looking = true
    const needed = this.#waiting.size > 0
    const found = await attempt(() =>
      this.#finder[needed ? 'findOrStart' : 'find']((line) => this.#fromHost(line)),
    )
    this.#looking = false
    if (found.ok && found.value) return this.#attach(found.value)
    if (!found.ok) {
      for (const id of this.#waiting.keys()) this.#fail(id, describeProblem(found.problem))
      this.#waiting.clear()
      this.#regulate()
      this.#noticeQuiet()
    }
    if (this.#waiting.size > 0) await this.#look()
  }

  #attach(socket: Socket): void {
    if (this.#onQuiet && this.#waiting.size === 0) return void socket.destroy()
    this.#host = { socket, queue: new WriteQueue(socket, () => this.#regulate()), leaving: false }
    socket.once('close', () => this.#detach())
    for (const message of this.#memory.replay()) this.#toHost(lineOf(message))
    const waiting = [...this.#waiting.values()]
    this.#waiting.clear()
    for (const { request, line } of waiting) this.#request(request, line)
  }

  #detach(): void {
    this.#host = undefined
    this.#linger?.refresh()
    for (const id of this.#sent.keys()) this.#fail(id, lost)
    this.#sent.clear()
    this.#tell(this.#questions.withdraw())
    this.#regulate()
    this.#noticeQuiet()
    if (this.#waiting.size > 0) void this.#look()
  }

  /** Each side is read only as fast as the other takes it, which leaves it to the host what a slow agent misses. */
  #regulate(): void {
    if (this.#waiting.size === 0) this.#waitingSize = 0
    const fromAgent = this.#waitingSize + this.#failures.backlog + (this.#host?.queue.backlog ?? 0)
    if (fromAgent > mostWaiting) this.#input.pause()
    else if (this.#input.isPaused()) this.#input.resume()

    const socket = this.#host?.socket
    if (this.#relayed.backlog > mostWaiting) socket?.pause()
    else if (socket?.isPaused()) {
      socket.resume()
      // Time spent waiting for the agent is not held against its answers.
      this.#linger?.refresh()
    }
  }

  #toHost(line: string): void {
    this.#host?.queue.write(`${line}\n`)
  }

  #toAgent(line: string): void {
    this.#relayed.write(`${line}\n`)
    this.#regulate()
  }

  #tell(messages: readonly Message[]): void {
    for (const message of messages) this.#toAgent(lineOf(message))
  }

  #fail(id: Id | null, message: string, code = codes.failed): void {
    this.#failures.write(`${lineOf({ id, error: { code, message } })}\n`)
  }
}
