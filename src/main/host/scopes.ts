import type { ServerProcess } from '#shared/servers.ts'
import { isTooWide } from '../config/folder-trust.ts'
import type { Variables } from '../config/variables.ts'
import type { Cancel, Clock } from '../mcp/clock.ts'
import type { Instance } from '../mcp/instance.ts'
import type { Supervisor } from '../mcp/supervisor.ts'
import type { Records, Scope } from '../scope/resolve.ts'
import { canonicalOrResolved } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import {
  CallerServers,
  type CallerServersParts,
  everyServer,
  type Selection,
} from '../tools/caller-servers.ts'
import { ToolRegistry } from '../tools/registry.ts'
import type { Workspace } from './workspace/workspace.ts'
import type { CallerFiles, Workspaces } from './workspace/workspaces.ts'

/** An agent that is restarted, or a command that follows another, finds its servers still running. */
const lingerMs = 60_000

interface Parts {
  homes: Homes
  clock: Clock
  supervisor: Supervisor
  /** The base environment, as far as it is known yet. */
  baseEnv: () => Variables
  /** Reads the files again, for `all` scopes, and hands them to `update`. */
  reload: () => Promise<void>
  /** Some caller has come or gone, or has other servers than before. */
  onChange: () => void
}

/** Every caller of the host. It gives each the files of its folder, and tells the supervisor what they all need. */
export class Scopes {
  /** For the window, for `serve`, or for the one command that this host serves. */
  readonly own: CallerServers
  readonly #parts: Parts
  readonly #callerParts: CallerServersParts
  /** A new caller has no workspace until its folder has been read. */
  readonly #callers = new Map<CallerServers, Workspace | undefined>()
  /** Callers that have gone, by the processes that they keep running. */
  readonly #lingering = new Map<string, { caller: CallerServers; cancel: Cancel }>()
  #workspaces: Workspaces

  constructor(parts: Parts, first: Workspaces) {
    this.#parts = parts
    this.#workspaces = first
    this.#callerParts = {
      supervisor: parts.supervisor,
      tools: new ToolRegistry(() => []),
      reconcile: () => this.#reconcile(),
      onClosed: (caller) => this.#linger(caller),
    }
    this.own = new CallerServers(this.#callerParts, { env: {} }, everyServer)
    this.#callers.set(this.own, undefined)
  }

  /** Nothing starts until the caller needs it, or calls `start`. It must be closed. */
  async open(scope: Scope, selection: Selection): Promise<CallerServers> {
    const folder = scope.folder === undefined ? undefined : await canonicalOrResolved(scope.folder)
    const caller = new CallerServers(this.#callerParts, { ...scope, folder }, selection)
    this.#callers.set(caller, undefined)
    try {
      // Its folder may have been replaced, or become a repository, which no watcher reports.
      await this.#parts.reload()
    } catch (error) {
      this.#callers.delete(caller)
      throw error
    }
    return caller
  }

  /** Those of every caller but the host's own. */
  all(): Scope[] {
    return [...this.#callers.keys()].flatMap((caller) => (caller === this.own ? [] : caller.scope))
  }

  workspaceOf(caller: CallerServers): Workspace {
    return this.#callers.get(caller) ?? this.#workspaces.own
  }

  /** A caller that has come since the reading began is not in it, and waits for the next. */
  update(workspaces: Workspaces): void {
    const { homes, baseEnv } = this.#parts
    this.#workspaces = workspaces
    for (const caller of this.#callers.keys()) {
      const files =
        caller === this.own
          ? { workspace: workspaces.own, trustedBy: [] }
          : workspaces.callers.get(caller.scope)
      if (!files) continue
      this.#callers.set(caller, files.workspace)
      caller.update(recordsOf(files, homes, baseEnv()))
    }
    this.#reconcile()
  }

  /** Each process that runs, and each open connection to a remote server. */
  processes(): ServerProcess[] {
    const clients = new Map<Instance, string[]>()
    for (const caller of this.#callers.keys()) {
      if (caller.name === undefined) continue
      for (const instance of caller.instancesInUse())
        clients.set(instance, [...(clients.get(instance) ?? []), caller.name])
    }
    return this.#parts.supervisor.all().flatMap((instance) => {
      const { link, launchSpec, spec } = instance
      if (!link || !launchSpec) return []
      const { target } = link.launch
      return {
        server: spec.identity.id,
        name: spec.identity.name,
        source: spec.identity.source,
        folder: target.transport === 'stdio' ? target.cwd : undefined,
        project: launchSpec.root,
        perClient: launchSpec.clientCapabilities !== undefined,
        clients: clients.get(instance) ?? [],
      }
    })
  }

  close(): void {
    for (const { cancel } of this.#lingering.values()) cancel()
    this.#lingering.clear()
    this.#callers.clear()
  }

  #reconcile(): void {
    const callers = [...this.#callers.keys()]
    this.#parts.supervisor.reconcile(callers.flatMap((caller) => caller.demands()))
    for (const caller of callers) caller.bind()
    this.#parts.onChange()
  }

  #linger(caller: CallerServers): void {
    if (!this.#callers.has(caller)) return
    const key = JSON.stringify([caller.scope.folder, caller.demands().map(({ spec }) => spec.processKey)])
    const earlier = this.#lingering.get(key)
    earlier?.cancel()
    if (earlier) this.#callers.delete(earlier.caller)
    const cancel = this.#parts.clock.after(lingerMs, () => {
      this.#lingering.delete(key)
      this.#callers.delete(caller)
      this.#reconcile()
    })
    this.#lingering.set(key, { caller, cancel })
    this.#reconcile()
  }
}

function recordsOf({ workspace, trustedBy }: CallerFiles, homes: Homes, baseEnv: Variables): Records {
  const { servers, project, agents } = workspace
  return {
    servers,
    profiles: workspace.status.profiles,
    baseEnv,
    loadedBy: new Map(agents.map(({ status }) => [status.id, status.direct])),
    project:
      project && !isTooWide(project.root, homes)
        ? {
            folder: project.folder,
            root: project.root,
            inode: project.inode,
            trusted: project.recorded,
            trustedBy,
          }
        : undefined,
  }
}
