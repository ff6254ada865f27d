import { createProblem, type Problem, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Cancel, Clock } from './clock.ts'
import type { Link } from './link.ts'

const intervalMs = 30_000
export const patienceMs = 10_000
const sleptIfLateByMs = 5000
/** A server with one thread cannot answer while it works on a call. */
const allowedMisses = { idle: 2, busy: 15 }

/** Finds a server that is connected but no longer answers. */
export class HealthWatch {
  readonly #link: Link
  readonly #clock: Clock
  readonly #onLost: (cause: Problem) => void
  #misses = 0
  #probe: AbortController | undefined
  #cancel: Cancel

  constructor(link: Link, clock: Clock, onLost: (cause: Problem) => void) {
    this.#link = link
    this.#clock = clock
    this.#onLost = onLost
    this.#cancel = clock.after(intervalMs, () => this.check())
  }

  check(): void {
    if (this.#probe) return
    const probe = (this.#probe = new AbortController())
    const askedAt = this.#clock.now()
    this.#cancel()
    this.#cancel = this.#clock.after(patienceMs, () => this.#missed(askedAt))
    this.#link.ping(probe.signal).then(
      () => probe.signal.aborted || this.#rest(0),
      (error: unknown) => probe.signal.aborted || this.#onLost(toProblem(error)),
    )
  }

  stop(): void {
    this.#cancel()
    this.#probe?.abort()
    this.#probe = new AbortController()
  }

  #missed(askedAt: number): void {
    this.#probe?.abort()
    // The server slept as long as we did, so its silence says nothing.
    if (this.#clock.now() - askedAt > patienceMs + sleptIfLateByMs) return this.#rest(0)
    if (this.#misses + 1 < allowedMisses[this.#link.busy ? 'busy' : 'idle'])
      return this.#rest(this.#misses + 1)
    const hung = msg('`{name}` has stopped answering.', { name: this.#link.launch.name })
    this.#onLost(createProblem('timeout', hung, 'Its log may show what it was doing.'))
  }

  #rest(misses: number): void {
    this.#misses = misses
    this.#probe = undefined
    this.#cancel()
    this.#cancel = this.#clock.after(intervalMs, () => this.check())
  }
}
