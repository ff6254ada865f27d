import { randomUUID } from 'node:crypto'
import type { ClientCapabilities } from '@modelcontextprotocol/client'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Peer } from '../mcp/callers.ts'
import type { Instance } from '../mcp/instance.ts'
import type { Demand, Supervisor } from '../mcp/supervisor.ts'
import { forOneClient, profileOf, type Records, resolve, type Scope } from '../scope/resolve.ts'
import type { ServerRecord, ServerSpec } from '../scope/server-spec.ts'
import { hostStopped } from '../storage/task.ts'
import type { ToolRegistry } from './registry.ts'

export interface CallerServersParts {
  supervisor: Supervisor
  /** Callers that see the same tools share an index of them. */
  tools: ToolRegistry
  /** Has the supervisor follow the demands of every caller, since this one's have changed. */
  reconcile: () => void
  onClosed: (caller: CallerServers) => void
}

/** Which of a folder's servers a caller is offered. */
export type Selection = (records: Records) => readonly ServerRecord[]

export const everyServer: Selection = ({ servers }) => servers.filter(({ overridden }) => !overridden)

interface Entry {
  spec: ServerSpec
  /** The one that callers with an equal launch spec have in common. */
  common?: Instance
  /** For an agent, where the server is per client. */
  own?: { spec: ServerSpec; instance?: Instance }
}

/** The servers that one caller has in its scope, and the processes that serve it. */
export class CallerServers {
  readonly tools: ToolRegistry
  readonly scope: Scope
  /** What the caller calls itself. Absent for the window's own scope, and once the caller has gone. */
  name: string | undefined
  /** As the caller last declared them. */
  capabilities: ClientCapabilities = {}
  /** Set for an agent. It hears what its own processes send between its requests. */
  peer: Peer | undefined
  /** What narrows its servers and tools, as the files last said. */
  profile: ReturnType<typeof profileOf>
  /** Counts the changes of the files that have given it another instance of some server. */
  replacements = 0
  readonly #id = randomUUID()
  readonly #parts: CallerServersParts
  readonly #selection: Selection
  #records: Records | undefined
  #entries: Entry[] = []
  #use: 'when-needed' | 'at-once' | 'closed' = 'when-needed'

  constructor(parts: CallerServersParts, scope: Scope, selection: Selection) {
    this.#parts = parts
    this.scope = scope
    this.#selection = selection
    this.tools = parts.tools.over(
      () => this.instances(),
      () => ({ agent: scope.agent, profile: this.profile }),
    )
  }

  get projectFolder(): string | undefined {
    return this.#records?.project?.folder
  }

  /** One for each server. While its own process is not ready, a common one that is ready speaks for it. */
  instances(): Instance[] {
    return this.#entries.flatMap(({ common, own }) => {
      const standsIn = common?.connection.state === 'ready' && own?.instance?.connection.state !== 'ready'
      return (standsIn ? common : (own?.instance ?? common)) ?? []
    })
  }

  /** The instances that do its work, or will. */
  instancesInUse(): Instance[] {
    return this.#entries.flatMap(({ common, own }) => own?.instance ?? common ?? [])
  }

  /** By id, or by the name that the id is an alias of. */
  find(wanted: string): Instance {
    const specs = this.#entries.map(({ spec }) => spec)
    const instance = this.#entries[specs.indexOf(findServer(specs, wanted))]?.common
    if (!instance) throw hostStopped()
    return instance
  }

  /** The instance that does this caller's work: for a per-client server, its own. */
  ownInstance(instance: Instance): Instance {
    if (!instance.spec.identity.mode.perClient || this.#use === 'closed') return instance
    const entry = this.#entries.find(({ spec }) => spec.key === instance.spec.key)
    if (entry?.spec.plan.kind !== 'run') return instance
    if (!entry.own) {
      entry.own = { spec: this.#ownSpec(entry.spec) }
      this.#parts.reconcile()
    }
    const own = entry.own.instance ?? instance
    if (['unavailable', 'needs-auth'].includes(own.connection.state)) own.restart('Needed for a request')
    return own
  }

  /** From now on its servers start without waiting to be needed. `agent` counts if the scope named none. */
  start(agent?: string): void {
    if (this.#use !== 'when-needed') return
    this.#use = 'at-once'
    this.scope.agent ??= agent
    if (this.#records) this.update(this.#records)
    this.#parts.reconcile()
  }

  close(): void {
    if (this.#use === 'closed') return
    this.#use = 'closed'
    this.name = undefined
    for (const entry of this.#entries) entry.own = undefined
    this.#parts.onClosed(this)
  }

  /** Takes in a new reading of the files. The supervisor follows at the next `reconcile`. */
  update(records: Records): void {
    const before = new Map(this.#entries.map((entry) => [entry.spec.key, entry]))
    this.#records = records
    this.profile = profileOf(records, this.scope)
    this.#entries = resolve({ ...records, servers: this.#selection(records) }, this.scope).map((spec) => {
      const { common, own } = before.get(spec.key) ?? {}
      const { perClient, onDemand } = spec.identity.mode
      // The common process lacks this agent's environment, and may not even start without it.
      const needsOwn = perClient && (own || (this.peer && this.#use === 'at-once' && !onDemand))
      return { spec, common, own: needsOwn ? { ...own, spec: this.#ownSpec(spec) } : undefined }
    })
  }

  demands(): Demand[] {
    const start = this.#use === 'at-once'
    return this.#entries.flatMap(({ spec, common, own }) => [
      { spec, start: start && !own, previous: common },
      ...(own ? [{ spec: own.spec, start, previous: own.instance }] : []),
    ])
  }

  /** Looks up the instances that the supervisor has for its demands. */
  bind(): void {
    const { supervisor } = this.#parts
    for (const entry of this.#entries) {
      const before = entry.common
      entry.common = supervisor.get(entry.spec)
      if (before && before !== entry.common) this.replacements++
      if (entry.own) entry.own.instance = supervisor.get(entry.own.spec)
      if (entry.own?.instance) entry.own.instance.owner = this.peer
    }
  }

  #ownSpec(spec: ServerSpec): ServerSpec {
    return forOneClient(spec, { id: this.#id, env: this.scope.env, capabilities: this.capabilities })
  }
}

/** By id, or by the name that the id is an alias of. */
export function findServer<Server extends { identity: { id: string; name: string } }>(
  servers: readonly Server[],
  wanted: string,
): Server {
  const server =
    servers.find(({ identity }) => identity.id === wanted) ??
    servers.find(({ identity }) => identity.name === wanted)
  if (server) return server
  throw noSuchServer(wanted)
}

export function noSuchServer(wanted: string): GatehouseError {
  return new GatehouseError(
    'not-found',
    msg('There is no server named `{wanted}`.', { wanted }),
    'See `gatehouse mcp list`.',
  )
}
