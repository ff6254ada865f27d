import { isDeepStrictEqual } from 'node:util'
import type { HostEvent, Snapshot, WorkspaceStatus } from '#shared/contract.ts'
import type { ServerProcess, ServerStatus } from '#shared/servers.ts'
import type { Clock } from '../mcp/clock.ts'
import { Coalescer } from '../mcp/coalescer.ts'
import type { Change } from '../mcp/instance-status.ts'
import type { Instance } from '../mcp/instance.ts'
import type { Supervisor } from '../mcp/supervisor.ts'
import type { Approvals } from '../tools/approvals.ts'
import type { CallerServers } from '../tools/caller-servers.ts'
import { otherChanges } from '../tools/tool-changes.ts'
import type { Accounts } from './accounts.ts'
import type { Scopes } from './scopes.ts'

interface Parts {
  supervisor: Supervisor
  scopes: Scopes
  accounts: Accounts
  approvals: Approvals
}

/**
 * Tells the window what changed in the host's own scope. An event is built when it is sent, so it is never older
 * than a snapshot.
 */
export class StatusFeed {
  readonly #listeners = new Set<(events: HostEvent[]) => void>()
  readonly #coalescer: Coalescer<() => HostEvent | undefined>
  readonly #parts: Parts
  #instances = new Map<string, Instance>()
  #workspace: WorkspaceStatus
  readonly #changedPlugins = new Set<string>()
  /** As listeners were last told of them. Unknown once a snapshot has told someone something else. */
  #processes: ServerProcess[] | undefined = []

  constructor(parts: Parts, clock: Clock) {
    this.#parts = parts
    this.#workspace = parts.scopes.workspaceOf(parts.scopes.own).status
    this.#coalescer = new Coalescer(clock, (builders) => {
      if (this.#listeners.size === 0) return void (this.#processes = undefined)
      const events = builders.flatMap((build) => build() ?? [])
      if (events.length > 0) for (const listener of this.#listeners) listener(events)
    })
  }

  subscribe(listener: (events: HostEvent[]) => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  snapshot(caller: CallerServers = this.#parts.scopes.own): Snapshot {
    const { scopes, supervisor } = this.#parts
    const processes = scopes.processes()
    if (!isDeepStrictEqual(processes, this.#processes)) this.#processes = undefined
    return {
      workspace: scopes.workspaceOf(caller).status,
      // A listing starts nothing, so for a server that this caller has not needed, another's process speaks.
      servers: caller.instances().map((instance) => ({
        ...this.statusOf((instance.unstarted && supervisor.startedInstancesOf(instance.spec)[0]) || instance),
        ...instance.spec.identity,
      })),
      tools: caller.tools.snapshot('user').tools,
      processes,
      waitingCalls: this.#parts.approvals.waiting(),
    }
  }

  statusOf(instance: Instance): ServerStatus {
    const { spec, connection, tools, timeline, offer } = instance
    return {
      ...spec.identity,
      ...this.#parts.accounts.statusOf(instance),
      connection,
      unstarted: instance.unstarted || undefined,
      changes: offer && otherChanges(offer, spec.toolRules.accepted),
      toolCount: tools.length,
      timeline: [...timeline],
    }
  }

  instanceChanged(instance: Instance, kind: Change): void {
    const { id } = instance.spec.identity
    const shown = this.#instances.get(id)
    if (shown === instance || (kind === 'log' && shown?.log === instance.log)) this.#serverChanged(id, kind)
    if (kind === 'status') this.#processesChanged()
  }

  scopesChanged(): void {
    const before = this.#instances
    this.#instances = new Map(this.#parts.scopes.own.instances().map((each) => [each.spec.identity.id, each]))
    for (const id of new Set([...before.keys(), ...this.#instances.keys()])) {
      if (before.get(id) === this.#instances.get(id)) continue
      this.#serverChanged(id, 'status')
      if (before.has(id) || this.#instances.get(id)?.tools.length) this.#serverChanged(id, 'tools')
    }
    this.#processesChanged()
  }

  waitingCallsChanged(): void {
    this.#coalescer.push('waitingCalls', () => ({
      kind: 'waitingCalls',
      waitingCalls: this.#parts.approvals.waiting(),
    }))
  }

  activityChanged(): void {
    this.#coalescer.push('activity', () => ({ kind: 'activity' }))
  }

  workspaceChanged(): void {
    const { scopes } = this.#parts
    const { status } = scopes.workspaceOf(scopes.own)
    if (isDeepStrictEqual(status, this.#workspace)) return
    const before = new Set(this.#workspace.plugins)
    for (const plugin of status.plugins) if (!before.has(plugin)) this.#changedPlugins.add(plugin.id)
    this.#workspace = status
    this.#coalescer.push('workspace', () => {
      const { plugins } = this.#workspace
      const changed = plugins.filter(({ id }) => this.#changedPlugins.has(id))
      this.#changedPlugins.clear()
      return {
        kind: 'workspace',
        workspace: { ...this.#workspace, plugins: changed },
        pluginIds: plugins.map(({ id }) => id),
      }
    })
  }

  flush(): void {
    this.#coalescer.flush()
  }

  #serverChanged(server: string, kind: Change): void {
    this.#coalescer.push(`${kind}:${server}`, () => {
      const instance = this.#instances.get(server)
      if (kind === 'status') return { kind, server, status: instance ? this.statusOf(instance) : null }
      return kind === 'tools'
        ? { kind, server, tools: instance ? this.#parts.scopes.own.tools.toolsOf(instance) : [] }
        : { kind, server }
    })
  }

  #processesChanged(): void {
    this.#coalescer.push('processes', () => {
      const [before, processes] = [this.#processes, (this.#processes = this.#parts.scopes.processes())]
      return isDeepStrictEqual(before, processes) ? undefined : { kind: 'processes', processes }
    })
  }
}
