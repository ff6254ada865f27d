import { attempt, toProblem } from '#shared/errors.ts'
import { type Credential, hasExpired, refreshTime, tokenStamp } from './credential.ts'
import { keyOf, type Login } from './login.ts'
import type { Parts } from './parts.ts'
import { refresh } from './refresh.ts'
import { pause } from './waiting.ts'

/** How long a request waits for an early refresh before it goes with the token it has. */
const detourMs = 2000
const firstRetryMs = 1000
const lastRetryMs = 60_000
/** Timers stand still while the computer sleeps, and other programs save tokens, so no wait is long. */
const longestPauseMs = 10_000
const shortestPauseMs = 500

interface Setback {
  stamp: string
  failures: number
  retryAt: number
}

/** Decides when this process refreshes: early, once at a time, and less and less often while that fails. */
export class Tokens {
  readonly #parts: Parts
  readonly #refreshing = new Map<string, Promise<Credential>>()
  readonly #setbacks = new Map<string, Setback>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** The credential to send in place of `saved`. */
  async fresh(login: Login, saved: Credential): Promise<Credential> {
    const now = Date.now()
    if (hasExpired(saved, now) && saved.token_response.refresh_token) return this.replace(login, saved)
    if (now < this.#dueAt(login, saved) || this.#refreshing.has(flightOf(login, saved))) return saved
    const early = await Promise.race([attempt(() => this.replace(login, saved)), pause(detourMs)])
    return early?.ok ? early.value : saved
  }

  replace(login: Login, stale: Credential): Promise<Credential> {
    const id = flightOf(login, stale)
    const flight =
      this.#refreshing.get(id) ??
      refresh(this.#parts, login, stale)
        .catch((error: unknown) => {
          this.#noteSetback(login, stale, toProblem(error).code === 'needs-auth')
          throw error
        })
        .finally(() => this.#refreshing.delete(id))
    this.#refreshing.set(id, flight)
    return flight
  }

  /** Failures are not reported from here: the next request meets them again, and has a caller to tell. */
  async keepFresh(login: Login, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const read = await attempt(() => this.#parts.file.read(login))
      const saved = read.ok ? read.value : undefined
      const wait = saved ? this.#dueAt(login, saved) - Date.now() : Infinity
      if (saved && wait <= 0 && !signal.aborted) await attempt(() => this.replace(login, saved))
      await pause(Math.min(Math.max(wait, shortestPauseMs), longestPauseMs), signal)
    }
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#refreshing.values())
  }

  #dueAt(login: Login, credential: Credential): number {
    return Math.max(refreshTime(credential), this.#setbackOf(login, credential)?.retryAt ?? 0)
  }

  #setbackOf(login: Login, credential: Credential): Setback | undefined {
    const setback = this.#setbacks.get(keyOf(login))
    return setback && setback.stamp === tokenStamp(credential) ? setback : undefined
  }

  #noteSetback(login: Login, credential: Credential, definite: boolean): void {
    const failures = this.#setbackOf(login, credential)?.failures ?? 0
    const delay = definite ? Infinity : Math.min(firstRetryMs * 2 ** failures, lastRetryMs)
    this.#setbacks.set(keyOf(login), {
      stamp: tokenStamp(credential),
      failures: failures + 1,
      retryAt: Date.now() + delay,
    })
  }
}

function flightOf(login: Login, stale: Credential): string {
  return `${tokenStamp(stale)} ${keyOf(login)}`
}
