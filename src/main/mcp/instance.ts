import { isDeepStrictEqual } from 'node:util'
import type { ServerCapabilities, Tool } from '@modelcontextprotocol/client'
import { attempt, GatehouseError, messageOf, type Problem, toProblem } from '#shared/errors.ts'
import { because, msg, reasonOf, type Wording } from '#shared/i18n/translatable.ts'
import type { Connection, ServerStatus } from '#shared/servers.ts'
import { grouped } from '#shared/text.ts'
import { nextRetry, stableAfterMs } from './backoff.ts'
import type { Cancel, Clock } from './clock.ts'
import type { DialParts } from './dial.ts'
import type { Dialect } from './handshake.ts'
import { patienceMs } from './health.ts'
import { IdleTimer } from './idle-timer.ts'
import { SessionExpired } from './link-errors.ts'
import type { Link } from './link.ts'
import { ResourceWatches } from './resource-watches.ts'
import { ServerLog } from './server-log.ts'
import type { Offer, Plan, Recipe, ServerSpec } from './server-spec.ts'
import { Session, type SessionEvent } from './session.ts'

const keptTransitions = 100

export type Change = 'status' | 'tools' | 'log' | 'resources' | 'prompts'

export interface InstanceParts extends DialParts {
  clock: Clock
  /** Without a host, a server starts only when it is needed, and is tried once. */
  supervised: boolean
  /** Brings every spec up to date with the files. */
  reread: () => Promise<void>
  onChange: (server: string, change: Change) => void
}

/** One configured server: its state, and the rules by which clients come and go. */
export class Instance {
  readonly log: ServerLog
  readonly timeline: ServerStatus['timeline'] = []
  spec: ServerSpec
  connection: Connection = { state: 'initializing' }
  tools: readonly Tool[] = []
  /** What it last said that it can do. */
  capabilities: ServerCapabilities | undefined

  readonly #parts: InstanceParts
  readonly #watches = new ResourceWatches()
  readonly #idle: IdleTimer
  #waiting: (() => void)[] = []
  #session: Session | undefined
  #link: Link | undefined
  #gone: Promise<void>
  #lastClientId = 0
  #failures = 0
  #dialect: Dialect | undefined
  #cancelTimer: Cancel | undefined
  #retired = false
  #instructions: string | undefined

  constructor(spec: ServerSpec, parts: InstanceParts, after: Promise<void>, log?: ServerLog) {
    this.spec = spec
    this.#parts = parts
    this.#gone = after
    this.log = log ?? new ServerLog(parts.homes, spec.identity.id, () => this.#announce('log'))
    this.#idle = new IdleTimer(parts.clock, () => this.#doze())
    this.#follow('Started')
  }

  /** Resolves once no client but the current one has a process left. */
  get drained(): Promise<void> {
    return this.#gone
  }

  /** What it tells models now, before anything is held back. */
  get offer(): Offer | undefined {
    return this.connection.state === 'ready'
      ? { tools: this.tools, instructions: this.#instructions }
      : undefined
  }

  apply(spec: ServerSpec): void {
    const before = this.spec
    // Its registered tools are kept for as long as the rules are the same object.
    const sameRules = isDeepStrictEqual(before.toolRules, spec.toolRules)
    this.spec = sameRules ? { ...spec, toolRules: before.toolRules } : spec
    if (!sameRules) {
      this.connection = this.#withAllowedInstructions(this.connection)
      this.#announce('tools')
      this.#announce('status')
    }
    if (!isDeepStrictEqual(essence(before.plan), essence(spec.plan))) this.#follow('Its settings changed')
    else if (!isDeepStrictEqual(before.identity, spec.identity)) {
      this.#announce('status')
      if (!spec.identity.mode.onDemand) void this.#wake()
      this.#awaitIdle()
    }
  }

  /** Starts afresh, with earlier failures forgotten. */
  restart(note: Wording): void {
    this.#failures = 0
    this.#start(note)
  }

  /** After sleep or a change of network, neither a connection nor an outage can be taken for granted. */
  recheck(): void {
    if (this.recipe?.endpoint.transport !== 'http') return
    if (this.connection.state === 'unavailable') this.restart('The network may be back')
    else this.#session?.checkHealth()
  }

  /** For a server that left the config, or a host that is shutting down. */
  async retire(): Promise<void> {
    this.#retired = true
    this.#release()
    this.#become({ state: 'disabled', hold: { kind: 'off', ...because('It has been stopped.') } }, 'Stopped')
    await this.#gone
    await this.log.flush()
  }

  /** Waits for the attempt under way. With `revive`, an address that was down is tried again first. */
  async settled({ revive = false } = {}): Promise<void> {
    const down = this.connection.state === 'unavailable' && this.recipe?.endpoint.transport === 'http'
    if ((revive && down) || (this.connection.state === 'initializing' && !this.#session))
      this.#start('Needed for a request')
    if (this.connection.state === 'initializing')
      await new Promise<void>((resolve) => this.#waiting.push(resolve))
  }

  /** Finds out how the server is now, rather than how it last was. */
  async verify(): Promise<void> {
    await this.#wake()
    const link = this.#link
    const answered = link && (await attempt(() => link.ping(AbortSignal.timeout(patienceMs))))
    const failed = answered
      ? !answered.ok && !link.busy && link === this.#link
      : this.connection.state !== 'initializing'
    if (failed) this.restart('Checked by you')
    await this.settled()
  }

  /** Runs `work` on the live client. It runs a second time only if the server says it did not act on the first. */
  async use<T>(work: (link: Link, recipe: Recipe) => Promise<T>, mayRepeat = true): Promise<T> {
    this.#idle.enter()
    try {
      if (!this.#link) await this.#wake().then(() => this.settled({ revive: true }))
      return await this.#onLink(work)
    } catch (error) {
      if (error instanceof SessionExpired && mayRepeat) return await this.use(work, false)
      throw error
    } finally {
      this.#idle.leave()
      this.#awaitIdle()
    }
  }

  /** Returns the way to stop watching. */
  async watchResource(uri: string, listener: () => void): Promise<() => void> {
    const remove = await this.use((link) => this.#watches.add(link, uri, listener))
    return () => {
      remove()
      this.#awaitIdle()
    }
  }

  async announceRoots(): Promise<void> {
    await this.#link?.announceRoots()
  }

  whyNotReady(): GatehouseError {
    const { connection } = this
    const { id, name } = this.spec.identity
    switch (connection.state) {
      case 'needs-auth':
        return new GatehouseError(
          'needs-auth',
          msg('`{name}` needs sign-in. {reason}', { name, reason: reasonOf(connection) }),
          msg('Run `gatehouse mcp login {id}`.', { id }),
        )
      case 'unavailable':
        return GatehouseError.from(connection.cause)
      case 'disabled':
        return new GatehouseError(
          'refused',
          msg('`{name}` is disabled. {reason}', { name, reason: reasonOf(connection.hold) }),
        )
      default:
        return new GatehouseError(
          'unavailable',
          msg('`{name}` is still starting.', { name }),
          'Try again in a moment.',
        )
    }
  }

  /** Absent while shutting down, once disabled, and once removed from the config. */
  get recipe(): Recipe | undefined {
    return !this.#retired && this.spec.plan.kind === 'run' ? this.spec.plan.recipe : undefined
  }

  async #onLink<T>(work: (link: Link, recipe: Recipe) => Promise<T>): Promise<T> {
    const [link, recipe] = [this.#link, this.recipe]
    if (!link || !recipe) throw this.whyNotReady()
    try {
      return await work(link, recipe)
    } catch (error) {
      const cause = toProblem(error)
      if (link === this.#link && error instanceof SessionExpired) this.#start(messageOf(cause))
      if (link === this.#link && cause.code === 'needs-auth') this.#fail(cause)
      throw cause.code === 'needs-auth' ? this.whyNotReady() : error
    }
  }

  #awaitIdle(): void {
    if (this.spec.identity.mode.onDemand && this.#link && !this.#watches.active) this.#idle.start()
    else this.#idle.stop()
  }

  #doze(): void {
    if (this.connection.state !== 'ready') return
    this.#hangUp()
    this.#become({ ...this.connection, idle: true }, 'Idle')
  }

  /** It stays Ready meanwhile, so that its tools do not leave and come back with every nap. */
  async #wake(): Promise<void> {
    const { connection, recipe } = this
    if (connection.state !== 'ready' || !connection.idle || !recipe) return
    if (!this.#session) this.#dial(recipe)
    await new Promise<void>((resolve) => this.#waiting.push(resolve))
  }

  #follow(note: Wording): void {
    const { plan } = this.spec
    this.#dialect = undefined
    this.#release()
    if (plan.kind === 'held') this.#become({ state: 'disabled', hold: plan.hold }, reasonOf(plan.hold))
    else if (plan.kind === 'invalid')
      this.#become({ state: 'unavailable', cause: plan.problem }, messageOf(plan.problem))
    else if (this.#parts.supervised) this.restart(note)
    else this.connection = { state: 'initializing' }
  }

  #start(note: Wording): void {
    const recipe = this.recipe
    if (!recipe) return
    this.#release()
    this.#dial(recipe)
    this.#become({ state: 'initializing' }, note)
  }

  #dial(recipe: Recipe): void {
    const { name } = this.spec.identity
    const plan = {
      clientId: ++this.#lastClientId,
      name,
      recipe,
      dialect: this.#dialect,
      log: this.log,
      after: this.#gone,
    }
    // A server may have been upgraded, so what worked last time is trusted for one attempt only.
    this.#dialect = undefined
    this.#session = new Session(this.#parts, plan, (event) => this.#onEvent(event))
  }

  #onEvent(event: SessionEvent): void {
    // A replaced client can still report its own close; only the current one may be evicted.
    if (event.clientId !== this.#session?.clientId) return
    if (event.kind === 'lost') return this.#fail(event.cause)
    if (event.kind === 'changed') return this.#announce(event.list)
    if (event.kind === 'updated') return this.#watches.updated(event.uri)

    const { link, listing, dialect } = event
    if (!this.#link) {
      this.#cancelTimer = this.#parts.clock.after(stableAfterMs, () => void (this.#failures = 0))
      this.#watches.renew(link)
    }
    this.capabilities = link.capabilities
    this.#link = link
    this.#dialect = dialect
    const connection = link.describe(listing.warnings)
    const instructions = connection.state === 'ready' ? connection.instructions : undefined
    this.#setOffer({ tools: listing.tools, instructions })
    this.#become(
      this.#withAllowedInstructions(connection),
      msg('Ready with {count} [tool|tools]', { count: grouped(listing.tools.length) }),
    )
    this.#awaitIdle()
  }

  /** Every endpoint reads the instructions from the connection, so this is the one place that holds them back. */
  #withAllowedInstructions(connection: Connection): Connection {
    if (connection.state !== 'ready') return connection
    const { accepted, holdChanges } = this.spec.toolRules
    const changed = accepted.instructions !== undefined && accepted.instructions !== this.#instructions
    return { ...connection, instructions: holdChanges && changed ? undefined : this.#instructions }
  }

  #fail(cause: Problem): void {
    const recipe = this.recipe
    this.#release()
    if (cause.code === 'needs-auth')
      return this.#become({ state: 'needs-auth', ...because(messageOf(cause)) }, messageOf(cause))
    const { clock, supervised } = this.#parts
    const next =
      supervised && recipe?.restarts
        ? nextRetry(recipe.endpoint.transport, ++this.#failures, cause.code)
        : undefined
    if (next) this.#cancelTimer = clock.after(next.delayMs, () => void this.#retry())
    const retry = next && { at: clock.now() + next.delayMs, attempt: next.attempt, of: next.of }
    this.#become({ state: 'unavailable', cause, retry }, messageOf(cause))
  }

  /** The files are read again first: a change that has not been noticed yet must stop the try too. */
  async #retry(): Promise<void> {
    const failed = this.connection
    await Promise.allSettled([this.#parts.reread()])
    if (this.connection === failed) this.#start(msg('Trying again ({attempt})', { attempt: this.#failures }))
  }

  #release(): void {
    this.#hangUp()
    this.#setOffer({ tools: [], instructions: undefined })
  }

  #hangUp(): void {
    this.#idle.stop()
    this.#cancelTimer?.()
    this.#session?.end()
    this.#gone = this.#session?.gone ?? this.#gone
    this.#session = undefined
    this.#link = undefined
  }

  #setOffer({ tools, instructions }: Offer): void {
    const before = { tools: this.tools, instructions: this.#instructions }
    this.#instructions = instructions
    if (!isDeepStrictEqual(tools, before.tools)) {
      this.tools = tools
      this.#announce('tools')
    }
    // The status counts the tools that are offered, and those that are missing.
    const sameNames =
      tools.length === before.tools.length && tools.every(({ name }, at) => name === before.tools[at]?.name)
    if (!sameNames || instructions !== before.instructions) this.#announce('status')
  }

  #become(connection: Connection, wording: Wording): void {
    const { reason: note, translatable } = because(wording)
    const before = this.connection
    if (connection.state === 'ready' && isDeepStrictEqual(before, connection)) return
    this.connection = connection
    if (connection.state !== 'ready' || before.state !== 'ready') {
      if (
        this.timeline.push({ at: this.#parts.clock.now(), state: connection.state, note, translatable }) >
        keptTransitions
      )
        this.timeline.shift()
      // Listing servers is no reason to write a log for each.
      if (this.#lastClientId > 0) this.log.add('gatehouse', note)
    }
    this.#announce('status')
    if (connection.state !== 'initializing') for (const resolve of this.#waiting.splice(0)) resolve()
  }

  #announce(change: Change): void {
    this.#parts.onChange(this.spec.identity.id, change)
  }
}

function essence(plan: Plan): unknown {
  return plan.kind === 'run' ? plan.recipe.fingerprint : plan
}
