import type { Writable } from 'node:stream'
import { mebibyte } from '../storage/files.ts'
import { Outbox } from './outbox.ts'

const stalledAt = 16 * mebibyte
const mostNewRequests = 32
const newForMs = 1000

/**
 * Starts one client's requests no faster than it reads their answers. An answer is never dropped, so the only way to
 * bound those that wait is not to ask for more. A request that takes long makes room for the next after a second.
 */
export class Pacer {
  readonly #outboxes = new Set<Outbox>()
  readonly #waiting = new Set<() => void>()
  #new = 0

  /** An outbox whose backlog counts against this client. */
  outbox(stream: Writable, onTaken?: () => void): Outbox {
    const outbox = new Outbox(stream, () => {
      this.#startWaiting()
      onTaken?.()
    })
    if (!stream.destroyed) this.#outboxes.add(outbox)
    stream.once('close', () => this.#outboxes.delete(outbox))
    return outbox
  }

  get stalled(): boolean {
    let backlog = 0
    for (const outbox of this.#outboxes) backlog += outbox.backlog
    return backlog > stalledAt
  }

  /** Runs `work` in its turn. A request that is cancelled before then never starts. */
  async run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    if (this.#waiting.size === 0 && this.#hasRoom()) this.#new++
    else await this.#turn(signal)
    let isNew = true
    const makeRoom = (): void => {
      if (isNew) this.#new--
      isNew = false
      this.#startWaiting()
    }
    const timer = setTimeout(makeRoom, newForMs)
    try {
      return await work()
    } finally {
      clearTimeout(timer)
      makeRoom()
    }
  }

  #turn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    return new Promise((start, reject) => {
      this.#waiting.add(start)
      signal.addEventListener('abort', () => this.#waiting.delete(start) && reject(signal.reason))
    })
  }

  #startWaiting(): void {
    for (const start of this.#waiting) {
      if (!this.#hasRoom()) return
      this.#waiting.delete(start)
      this.#new++
      start()
    }
  }

  #hasRoom(): boolean {
    return this.#new < mostNewRequests && !this.stalled
  }
}
