import type { Writable } from 'node:stream'
import type { JSONRPCMessage } from '@modelcontextprotocol/server'
import { mebibyte } from '../storage/files.ts'
import { WriteQueue } from '../storage/write-queue.ts'

const behindAt = 4 * mebibyte
const changes = /^notifications\/(?:(?:tools|resources|prompts)\/list_changed|resources\/updated)$/
/** Each of these ends or confirms something that the client waits for, so a server cannot flood with them. */
const kept = new Set([
  'notifications/cancelled',
  'notifications/elicitation/complete',
  'notifications/subscriptions/acknowledged',
])

/**
 * What goes to a client over one stream. A server is shared, so it is never made to wait for a client that is behind.
 * Instead that client misses progress, logs and other notifications, and hears of each change once when it has
 * caught up. Answers are kept.
 */
export class Outbox {
  readonly #queue: WriteQueue
  readonly #changes = new Set<string>()

  constructor(stream: Writable, onTaken?: () => void) {
    this.#queue = new WriteQueue(stream, () => {
      if (!this.behind) {
        for (const text of this.#changes) this.#queue.write(text)
        this.#changes.clear()
      }
      onTaken?.()
    })
  }

  get backlog(): number {
    return this.#queue.backlog
  }

  get behind(): boolean {
    return this.backlog > behindAt
  }

  /** `text` is `message` as the stream carries it. Without a message, it only keeps the stream alive. */
  send(text: string, message?: JSONRPCMessage): void {
    if (!this.behind) return this.#queue.write(text)
    if (!message) return
    const notice = 'method' in message && !('id' in message) ? message.method : ''
    if (changes.test(notice)) this.#changes.add(text)
    else if (!notice || kept.has(notice)) this.#queue.write(text)
  }
}
