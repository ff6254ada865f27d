import { isDeepStrictEqual } from 'node:util'
import type { HostEvent, Snapshot, WorkspaceStatus } from '#shared/contract.ts'
import type { ServerStatus } from '#shared/servers.ts'
import type { Clock } from '../mcp/clock.ts'
import { Coalescer } from '../mcp/coalescer.ts'
import type { Change, Instance } from '../mcp/instance.ts'
import type { Supervisor } from '../mcp/supervisor.ts'
import type { ToolRegistry } from '../tools/registry.ts'
import { otherChanges } from '../tools/tool-changes.ts'
import type { Accounts } from './accounts.ts'

interface Parts {
  supervisor: Supervisor
  tools: ToolRegistry
  accounts: Accounts
}

/** Tells doors what changed. An event is built when its window closes, so it is never older than a snapshot. */
export class StatusFeed {
  readonly #listeners = new Set<(events: HostEvent[]) => void>()
  readonly #coalescer: Coalescer<() => HostEvent>
  readonly #parts: Parts
  #workspace: WorkspaceStatus

  constructor(parts: Parts, clock: Clock, workspace: WorkspaceStatus) {
    this.#parts = parts
    this.#workspace = workspace
    this.#coalescer = new Coalescer(clock, (builders) => {
      if (this.#listeners.size === 0) return
      const events = builders.map((build) => build())
      for (const listener of this.#listeners) listener(events)
    })
  }

  subscribe(listener: (events: HostEvent[]) => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  snapshot(): Snapshot {
    const { supervisor, tools } = this.#parts
    const servers = supervisor.all().map((instance) => this.statusOf(instance))
    return { workspace: this.#workspace, servers, tools: tools.snapshot('user').tools }
  }

  statusOf(instance: Instance): ServerStatus {
    const { spec, connection, tools, timeline, offer } = instance
    return {
      ...spec.identity,
      ...this.#parts.accounts.statusOf(instance),
      connection,
      changes: offer && otherChanges(offer, spec.toolRules.accepted),
      toolCount: tools.length,
      timeline: [...timeline],
    }
  }

  serverChanged(server: string, kind: Change): void {
    this.#coalescer.push(`${kind}:${server}`, () => {
      const instance = this.#parts.supervisor.get(server)
      if (kind === 'status') return { kind, server, status: instance ? this.statusOf(instance) : null }
      return kind === 'tools'
        ? { kind, server, tools: instance ? this.#parts.tools.toolsOf(instance) : [] }
        : { kind, server }
    })
  }

  activityChanged(): void {
    this.#coalescer.push('activity', () => ({ kind: 'activity' }))
  }

  workspaceLoaded(workspace: WorkspaceStatus): void {
    if (isDeepStrictEqual(workspace, this.#workspace)) return
    this.#workspace = workspace
    this.#coalescer.push('workspace', () => ({ kind: 'workspace', workspace: this.#workspace }))
  }

  flush(): void {
    this.#coalescer.flush()
  }
}
