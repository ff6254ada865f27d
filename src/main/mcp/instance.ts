import { isDeepStrictEqual } from 'node:util'
import type { ServerCapabilities, Tool } from '@modelcontextprotocol/client'
import { attempt, type GatehouseError, messageOf, type Problem, toProblem } from '#shared/errors.ts'
import { because, msg, reasonOf, type Wording } from '#shared/i18n/translatable.ts'
import type { Connection, ServerStatus } from '#shared/servers.ts'
import type { LaunchSpec, Offer, ServerSpec } from '../scope/server-spec.ts'
import { nextRetry, stableAfterMs } from './backoff.ts'
import type { Caller, Peer } from './callers.ts'
import type { Cancel } from './clock.ts'
import type { DescriptionCache } from './description-cache.ts'
import type { DialParts } from './dial.ts'
import type { Dialect } from './handshake.ts'
import { patienceMs } from './health.ts'
import { IdleTimer } from './idle-timer.ts'
import { descriptionIn, type InstanceState, readyNote, sessionOf, whyNotReady } from './instance-state.ts'
import { type Change, InstanceStatus } from './instance-status.ts'
import { SessionExpired } from './link-errors.ts'
import type { Link } from './link.ts'
import type { Lists } from './lists.ts'
import { ResourceWatches } from './resource-watches.ts'
import type { ServerLog } from './server-log.ts'
import { Session, type SessionEvent } from './session.ts'

export interface InstanceParts extends DialParts {
  descriptions: DescriptionCache
  /** Without a persistent host, a server is tried once. */
  supervised: boolean
  /** Brings every spec up to date with the files. */
  reread: () => Promise<void>
  onChange: (instance: Instance, change: Change) => void
}

/** One process of a server, or one connection to it, through all its restarts. `InstanceState` draws its life. */
export class Instance {
  readonly log: ServerLog
  spec: ServerSpec
  /** The agent whose own process this is. */
  owner: Peer | undefined
  readonly #parts: InstanceParts
  readonly #status: InstanceStatus
  readonly #watches = new ResourceWatches()
  readonly #idle: IdleTimer
  #state: InstanceState = { name: 'unstarted', note: 'Started' }
  readonly #waitingForChange: (() => void)[] = []
  /** Ends the timer of the present state: the retry of `failed`, or the one that finds `running` stable. */
  #cancelTimer: Cancel | undefined
  #drained: Promise<void>
  #lastClientId = 0
  #failures = 0
  #dialect: Dialect | undefined

  /** Its first process waits for `after`. */
  constructor(spec: ServerSpec, parts: InstanceParts, log: ServerLog, after: Promise<void>) {
    this.spec = spec
    this.log = log
    this.#parts = parts
    this.#drained = after
    this.#status = new InstanceStatus((change) => parts.onChange(this, change))
    this.#idle = new IdleTimer(parts.clock, () => this.#sleep())
    this.#followPlan('Started')
  }

  get connection(): Connection {
    return this.#status.connection
  }

  get tools(): readonly Tool[] {
    return this.#status.tools
  }

  get timeline(): Readonly<ServerStatus['timeline']> {
    return this.#status.timeline
  }

  get capabilities(): ServerCapabilities | undefined {
    return descriptionIn(this.#state)?.capabilities
  }

  /** What it tells models now, before anything is held back. */
  get offer(): Offer | undefined {
    return descriptionIn(this.#state) && { tools: this.tools, instructions: this.#status.instructions }
  }

  /** Absent unless it may run. */
  get launchSpec(): LaunchSpec | undefined {
    return this.spec.plan.kind === 'run' ? this.spec.plan.launch : undefined
  }

  get unstarted(): boolean {
    return this.#state.name === 'unstarted'
  }

  /** Present while it runs. */
  get link(): Link | undefined {
    return this.#state.name === 'running' ? this.#state.link : undefined
  }

  /** Resolves once no session but the present one has a process left. */
  get drained(): Promise<void> {
    return this.#drained
  }

  apply(spec: ServerSpec): void {
    const before = this.spec
    // Its registered tools are kept for as long as the rules are the same object.
    const sameRules = isDeepStrictEqual(before.toolRules, spec.toolRules)
    this.spec = sameRules ? { ...spec, toolRules: before.toolRules } : spec
    if (spec.processKey !== before.processKey) return this.#followPlan('Its settings changed')
    if (!sameRules) {
      if (this.offer) this.#status.show(this.#state, spec.toolRules)
      this.#parts.onChange(this, 'tools')
    }
    if (sameRules && isDeepStrictEqual(before.identity, spec.identity)) return
    this.#parts.onChange(this, 'status')
    if (!spec.identity.mode.onDemand) this.#wake()
    this.#keepForLater()
  }

  /** Does nothing if it has been started before. */
  start(): void {
    if (this.#state.name === 'unstarted') this.#begin(this.#state.note)
  }

  /** Starts afresh, with earlier failures forgotten. */
  restart(note: Wording): void {
    this.#failures = 0
    this.#launch(note)
  }

  /** After sleep or a change of network, neither a connection nor an outage can be taken for granted. */
  recheck(): void {
    if (this.#addressIsDown) this.restart('The network may be back')
    else if (this.launchSpec?.endpoint.transport === 'http') sessionOf(this.#state)?.checkHealth()
  }

  /** For a server that no caller has any more, or a host that is shutting down. */
  async retire(): Promise<void> {
    const hold = { kind: 'off', ...because('It has been stopped.') } as const
    this.spec = { ...this.spec, plan: { kind: 'held', hold } }
    this.#enter({ name: 'held', hold }, 'Stopped')
    await this.#drained
    await this.log.flush()
  }

  /** Waits until its tools are known, or cannot be. With `revive`, an address that was down is tried again first. */
  async settled({ revive = false } = {}): Promise<void> {
    this.start()
    if (revive && this.#addressIsDown) this.#launch('Needed for a request')
    while (this.#state.name === 'recalling' || this.#state.name === 'starting') await this.#nextState()
  }

  /** Finds out how the server is now, rather than how it last was. */
  async verify(): Promise<void> {
    const { link } = this
    const unanswered = link && !(await attempt(() => link.ping(AbortSignal.timeout(patienceMs)))).ok
    if (this.#state.name === 'failed' || (unanswered && !link.busy && link === this.link))
      this.restart('Checked by you')
    await this.#awake()
  }

  /** Runs `work` on the live link. It runs a second time only if the server says it did not act on the first. */
  async use<T>(work: (link: Link, launch: LaunchSpec) => Promise<T>, mayRepeat = true): Promise<T> {
    this.#idle.enter()
    try {
      if (!this.link) await this.#awake()
      return await this.#onLink(work)
    } catch (error) {
      if (error instanceof SessionExpired && mayRepeat) return await this.use(work, false)
      throw error
    } finally {
      this.#idle.leave()
      this.#awaitIdle()
    }
  }

  /** An on-demand server is not woken for a list that it has given before. */
  async list<Kind extends keyof Lists>(kind: Kind, caller: Caller, timeoutMs: number): Promise<Lists[Kind]> {
    const known = this.#state.name === 'asleep' ? this.#state.description.lists[kind] : undefined
    if (known) return known
    const items = await this.use((link) => link.list(kind, caller, timeoutMs))
    const description = descriptionIn(this.#state)
    if (description && this.spec.identity.mode.onDemand) description.lists[kind] = items
    this.#keepForLater()
    return items
  }

  /** Returns the way to stop watching. */
  async watchResource(uri: string, listener: () => void): Promise<() => void> {
    const remove = await this.use((link) => this.#watches.add(link, uri, listener))
    return () => {
      remove()
      this.#awaitIdle()
    }
  }

  whyNotReady(): GatehouseError {
    return whyNotReady(this.connection, this.spec.identity)
  }

  get #addressIsDown(): boolean {
    return this.connection.state === 'unavailable' && this.launchSpec?.endpoint.transport === 'http'
  }

  /** Waits until it runs, or cannot. */
  async #awake(): Promise<void> {
    await this.settled({ revive: true })
    while (this.#state.name === 'asleep' || this.#state.name === 'waking') {
      this.#wake()
      await this.#nextState()
      await this.settled()
    }
  }

  async #onLink<T>(work: (link: Link, launch: LaunchSpec) => Promise<T>): Promise<T> {
    const { link, launchSpec } = this
    if (!link || !launchSpec) throw this.whyNotReady()
    try {
      return await work(link, launchSpec)
    } catch (error) {
      const cause = toProblem(error)
      if (link === this.link && error instanceof SessionExpired) this.#launch(messageOf(cause))
      if (link === this.link && cause.code === 'needs-auth') this.#fail(cause)
      throw cause.code === 'needs-auth' ? this.whyNotReady() : error
    }
  }

  #followPlan(note: Wording): void {
    const { plan } = this.spec
    this.#dialect = undefined
    this.#failures = 0
    if (plan.kind === 'held') this.#enter({ name: 'held', hold: plan.hold }, reasonOf(plan.hold))
    else if (plan.kind === 'invalid')
      this.#enter({ name: 'failed', cause: plan.problem }, messageOf(plan.problem))
    else if (this.unstarted || this.#state.name === 'held') this.#enter({ name: 'unstarted', note })
    else this.#begin(note)
  }

  #begin(note: Wording): void {
    if (!this.spec.identity.mode.onDemand) return this.#launch(note)
    const recalling = { name: 'recalling' } as const
    this.#enter(recalling)
    void this.#parts.descriptions.read(this.spec).then((description) => {
      if (this.#state !== recalling) return
      if (description && this.spec.identity.mode.onDemand)
        this.#enter({ name: 'asleep', description }, readyNote(description))
      else this.#launch(note)
    })
  }

  #launch(note: Wording): void {
    if (this.launchSpec) this.#enter({ name: 'starting', session: this.#newSession(this.launchSpec) }, note)
  }

  #sleep(): void {
    if (this.#state.name === 'running') this.#enter({ name: 'asleep', description: this.#state.description })
  }

  #wake(): void {
    if (this.#state.name !== 'asleep' || !this.launchSpec) return
    this.#enter({ ...this.#state, name: 'waking', session: this.#newSession(this.launchSpec) })
  }

  #run(session: Session, { link, listing, dialect }: Extract<SessionEvent, { kind: 'listed' }>): void {
    const isNew = this.#state.name !== 'running'
    const description = { ...link.describe(listing), lists: descriptionIn(this.#state)?.lists ?? {} }
    const note = this.#state.name === 'starting' ? readyNote(description) : undefined
    this.#dialect = dialect
    this.#enter({ name: 'running', session, link, description }, note)
    if (isNew) {
      this.#cancelTimer = this.#parts.clock.after(stableAfterMs, () => void (this.#failures = 0))
      this.#watches.renew(link)
    }
    this.#keepForLater()
  }

  #fail(cause: Problem): void {
    const { clock, supervised } = this.#parts
    const launch = this.launchSpec
    const retries = supervised && launch?.restarts && cause.code !== 'needs-auth'
    const next = retries ? nextRetry(launch.endpoint.transport, ++this.#failures, cause.code) : undefined
    const retry = next && { at: clock.now() + next.delayMs, attempt: next.attempt, of: next.of }
    this.#enter({ name: 'failed', cause, retry }, messageOf(cause))
    if (next) this.#cancelTimer = clock.after(next.delayMs, () => void this.#retry())
  }

  /** The files are read again first: a change that has not been noticed yet must stop the try too. */
  async #retry(): Promise<void> {
    const failed = this.#state
    await Promise.allSettled([this.#parts.reread()])
    if (this.#state === failed) this.#launch(msg('Trying again ({attempt})', { attempt: this.#failures }))
  }

  /** Every transition comes through here. With a `note`, it shows in the timeline and the log. */
  #enter(next: InstanceState, note?: Wording): void {
    const session = sessionOf(this.#state)
    if (!session || session !== sessionOf(next)) {
      this.#idle.stop()
      this.#cancelTimer?.()
      session?.end()
      this.#drained = session?.gone ?? this.#drained
    }
    this.#state = next
    this.#status.show(next, this.spec.toolRules)
    if (note !== undefined) this.#status.addToTimeline(this.#parts.clock.now(), note)
    // Listing servers is no reason to write a log for each.
    if (note !== undefined && this.#lastClientId > 0) this.log.add('gatehouse', because(note).reason)
    for (const resume of this.#waitingForChange.splice(0)) resume()
  }

  #nextState(): Promise<void> {
    return new Promise((resolve) => this.#waitingForChange.push(resolve))
  }

  #newSession(launch: LaunchSpec): Session {
    const plan = {
      clientId: ++this.#lastClientId,
      name: this.spec.identity.name,
      launch,
      dialect: this.#dialect,
      log: this.log,
      owner: () => this.owner,
      after: sessionOf(this.#state)?.gone ?? this.#drained,
    }
    // A server may have been upgraded, so what worked last time is trusted for one attempt only.
    this.#dialect = undefined
    return new Session(this.#parts, plan, (event) => this.#onEvent(event))
  }

  #onEvent(event: SessionEvent): void {
    const session = sessionOf(this.#state)
    // A replaced client can still report its own close; only the current one may be evicted.
    if (event.clientId !== session?.clientId) return
    if (event.kind === 'listed') this.#run(session, event)
    else if (event.kind === 'lost') this.#fail(event.cause)
    else if (event.kind === 'updated') this.#watches.updated(event.uri)
    else this.#parts.onChange(this, event.list)
  }

  /** Readies a running on-demand server for going to sleep, and for the host's next start. */
  #keepForLater(): void {
    if (this.#state.name === 'running' && this.spec.identity.mode.onDemand)
      this.#parts.descriptions.save(this.spec, this.#state.description)
    this.#awaitIdle()
  }

  #awaitIdle(): void {
    if (this.spec.identity.mode.onDemand && this.link && !this.#watches.active) this.#idle.start()
    else this.#idle.stop()
  }
}
