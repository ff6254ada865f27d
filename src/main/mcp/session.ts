import { once } from 'node:events'
import { attempt, type Problem, toProblem } from '#shared/errors.ts'
import type { LaunchSpec } from '../scope/server-spec.ts'
import type { ListKind } from './client.ts'
import type { DialParts } from './dial.ts'
import type { Dialect } from './handshake.ts'
import { HealthWatch } from './health.ts'
import type { Link, LinkEvents, Listing } from './link.ts'
import { Relister } from './relister.ts'
import type { ServerLog } from './server-log.ts'

export type ClientId = number

export type SessionEvent = { clientId: ClientId } & (
  | { kind: 'listed'; link: Link; listing: Listing; dialect: Dialect }
  | { kind: 'lost'; cause: Problem }
  | { kind: 'changed'; list: Exclude<ListKind, 'tools'> }
  | { kind: 'updated'; uri: string }
)

interface SessionPlan {
  clientId: ClientId
  name: string
  launch: LaunchSpec
  dialect: Dialect | undefined
  log: ServerLog
  owner: LinkEvents['owner']
  /** The end of the client that this one replaces. Two processes of one server never overlap. */
  after: Promise<void>
}

/** The life of one client: dial, watch, close. It reports what happens and decides nothing. */
export class Session {
  readonly clientId: ClientId
  readonly gone: Promise<void>
  readonly #ended = new AbortController()
  #health: HealthWatch | undefined

  constructor(parts: DialParts, plan: SessionPlan, report: (event: SessionEvent) => void) {
    this.clientId = plan.clientId
    this.gone = this.#live(parts, plan, report)
  }

  checkHealth(): void {
    this.#health?.check()
  }

  end(): void {
    this.#health?.stop()
    this.#ended.abort()
  }

  async #live(parts: DialParts, plan: SessionPlan, report: (event: SessionEvent) => void): Promise<void> {
    const { clientId, launch, log } = plan
    const { signal } = this.#ended
    const lost = (cause: Problem): void => report({ clientId, kind: 'lost', cause })
    let relister: Relister<Listing> | undefined
    let changedEarly = false
    const events: LinkEvents = {
      owner: plan.owner,
      onClosed: (cause) => lost(toProblem(cause)),
      onDoubt: () => this.checkHealth(),
      onResourceUpdated: (uri) => report({ clientId, kind: 'updated', uri }),
      onListChanged: (list) => {
        if (list !== 'tools') report({ clientId, kind: 'changed', list })
        else if (relister) relister.request()
        else changedEarly = true
      },
    }
    await plan.after
    if (signal.aborted) return
    const dialed = await attempt(async () => {
      // The SDK is slow to load, and neither the window's first paint nor most commands need it.
      const { dial } = await import('./dial.ts')
      return dial(parts, { ...plan, events, signal })
    })
    if (!dialed.ok) return lost(dialed.problem)

    const { link, listing, dialect, close } = dialed.value
    if (!signal.aborted) {
      const ended = once(signal, 'abort')
      this.#health = new HealthWatch(link, parts.clock, lost)
      relister = new Relister(
        () => link.listTools(launch.startupTimeoutMs),
        (listed) => {
          if (listed.ok) report({ clientId, kind: 'listed', link, listing: listed.value, dialect })
          else if (!signal.aborted)
            log.add('gatehouse', `Its tools could not be listed again: ${listed.problem.message}`)
        },
      )
      report({ clientId, kind: 'listed', link, listing, dialect })
      if (changedEarly) relister.request()
      await ended
    }
    await close()
  }
}
