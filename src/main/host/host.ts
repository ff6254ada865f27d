import { attempt, GatehouseError, type Problem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { writeLauncher } from '../config/launcher.ts'
import type { Variables } from '../config/variables.ts'
import { Gateway } from '../gateway/gateway.ts'
import { type Clock, systemClock } from '../mcp/clock.ts'
import type { Change } from '../mcp/instance.ts'
import { Supervisor } from '../mcp/supervisor.ts'
import { findPlugin } from '../plugins/plugin.ts'
import type { Homes } from '../storage/homes.ts'
import { ToolRegistry } from '../tools/registry.ts'
import { lacksBaseline } from '../tools/tool-changes.ts'
import { Accounts } from './accounts.ts'
import { ActivityLog } from './activity-log.ts'
import { LiveWorkspace } from './live-workspace.ts'
import { createServices, type Services } from './services.ts'
import { StatusFeed } from './status-feed.ts'
import { ViewKeeper } from './view-keeper.ts'
import type { PluginState } from './workspace/plugin-state.ts'
import type { ConfiguredServer } from './workspace/server-specs.ts'
import { type Workspace, WorkspaceLoader, type WorkspaceOptions } from './workspace/workspace.ts'

export interface HostOptions extends WorkspaceOptions {
  env: NodeJS.ProcessEnv
  /**
   * A `resident` starts every server and follows the files. The others serve one command, and start only what
   * it needs; a `guest` does so beside a resident, and leaves the views to it.
   */
  role: 'resident' | 'visitor' | 'guest'
  clock?: Clock
  /** Servers and background work wait for this, so that a window can have the processors first. */
  startAfter?: Promise<void>
  /** For a failure in the background, which no caller is waiting to hear of. */
  report: (problem: Problem) => void
}

/** The composition root: it joins what the files say to the servers that run. */
export class Host {
  readonly homes: Homes
  readonly services: Services
  readonly supervisor: Supervisor
  readonly tools: ToolRegistry
  readonly accounts: Accounts
  readonly activity: ActivityLog
  readonly feed: StatusFeed
  readonly gateway: Gateway
  readonly options: HostOptions
  readonly #live: LiveWorkspace
  readonly #views: ViewKeeper
  #env: Variables
  #roots: string[] = []
  #tidying: Promise<unknown> = Promise.resolve()
  #recording: Promise<unknown> = Promise.resolve()
  #stopped: Promise<void> | undefined

  static async open(options: HostOptions): Promise<Host> {
    const services = await createServices(options.env)
    const loader = new WorkspaceLoader(services)
    const first = await loader.load(options, options.env)
    // A resident does this with its first refresh, which waits for the window.
    if (options.role !== 'resident') await first.saveFindings()
    return new Host(options, services, loader, first)
  }

  private constructor(options: HostOptions, services: Services, loader: WorkspaceLoader, first: Workspace) {
    const { clock = systemClock, role } = options
    const resident = role === 'resident'
    this.options = options
    this.services = services
    this.homes = services.homes
    this.#env = options.env
    this.#views = new ViewKeeper(services.homes, resident ? () => this.#live.markStale() : undefined)
    this.supervisor = new Supervisor({
      ...services,
      clock,
      supervised: resident,
      // The files are read once more first, since a change to them has had to wait as well.
      startAfter: options.startAfter?.then(() => attempt(() => this.#live.reload())),
      roots: () => this.#roots,
      reread: () => this.#live.reload(),
      onChange: (server, change) => this.#onServerChange(server, change),
    })
    this.tools = new ToolRegistry(() => this.supervisor.all())
    this.activity = new ActivityLog(services.homes, {
      keepsArguments: () => this.workspace.status.settings.logArguments,
      onWritten: () => this.feed.activityChanged(),
      report: options.report,
    })
    this.accounts = new Accounts(services, (server) => this.feed.serverChanged(server, 'status'))
    this.feed = new StatusFeed(this, clock, first.status)
    this.gateway = new Gateway({
      homes: this.homes,
      clock,
      supervisor: this.supervisor,
      tools: this.tools,
      activity: this.activity,
      refresh: () => this.refresh(),
      projectRoot: () => this.workspace.project?.root,
      loadedBy: (agent) => this.workspace.status.agents.find(({ id }) => id === agent)?.direct ?? [],
    })
    this.feed.subscribe((events) => this.gateway.hear(events))
    this.#live = new LiveWorkspace(first, {
      load: () => loader.load(options, this.#env),
      onLoaded: (workspace) => this.#apply(workspace),
      // Updating the views changes files too, and one refresh after its end covers them all.
      onStale: resident
        ? () => this.#inBackground(() => this.#tidying.then(() => this.refresh()))
        : undefined,
    })
    this.#apply(first)
    if (resident) this.#inBackground(() => writeLauncher(this.homes))
    if (resident) this.#inBackground(() => this.environment().then(() => this.refresh()))
  }

  get workspace(): Workspace {
    return this.#live.current
  }

  async environment(): Promise<Variables> {
    return (this.#env = await this.services.environment())
  }

  /** Reads the files again. Resolves once what may no longer run has ended, and its view is gone. */
  async refresh(): Promise<void> {
    this.#live.cancelStale()
    await this.#live.reload()
    await this.supervisor.drained()
    if (this.options.role === 'guest') await this.workspace.saveFindings()
    if (this.options.role === 'guest' || this.#stopped) return
    // The second reading is part of the turn, since a caller next in line finds its work done and reads no more.
    const tidied = this.#tidying.then(async () => {
      if (await this.#views.update(this.workspace)) await this.#live.reload()
    })
    this.#tidying = Promise.allSettled([tidied])
    await tidied
  }

  server(wanted: string): ConfiguredServer {
    const { id } = this.supervisor.find(wanted).spec.identity
    const server = this.workspace.servers.find(({ identity }) => identity.id === id)
    if (!server)
      throw new GatehouseError('not-found', msg('There is no server named `{wanted}`.', { wanted }))
    return server
  }

  async plugin(wanted: string): Promise<PluginState> {
    const { plugins } = this.workspace
    const found = await findPlugin(
      plugins.map(({ plugin }) => plugin),
      wanted,
    )
    return plugins.find(({ plugin }) => plugin === found) as PluginState
  }

  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      await this.gateway.close()
      this.#views.close()
      await Promise.all([this.supervisor.stop(), this.#live.close()])
      await Promise.all([this.#tidying, this.#recording, this.activity.flush(), this.services.close()])
      this.feed.flush()
    })()
    return this.#stopped
  }

  #apply(workspace: Workspace): void {
    // A server may take its roots for leave to read them, so it hears only of a folder that was trusted by name.
    const roots = workspace.project?.recorded ? [workspace.project.folder] : []
    const moved = roots.join() !== this.#roots.join()
    this.#roots = roots
    this.supervisor.reconcile(workspace.servers)
    this.feed.workspaceLoaded(workspace.status)
    void this.gateway.checkFolders()
    for (const instance of this.supervisor.all()) {
      if (moved) void attempt(() => instance.announceRoots())
      if (this.options.role === 'resident') void this.accounts.notice(instance)
    }
  }

  #onServerChange(server: string, change: Change): void {
    this.feed.serverChanged(server, change)
    const instance = (change === 'status' || change === 'tools') && this.supervisor.get(server)
    if (!instance) return
    if (change === 'status' && this.options.role === 'resident') void this.accounts.notice(instance)
    const { offer, spec } = instance
    if (offer && lacksBaseline(offer, spec.toolRules.accepted))
      this.#recording = this.#recording.then(() =>
        attempt(() => this.services.knownTools.recordBaseline(server, offer)),
      )
  }

  #inBackground(work: () => Promise<void>): void {
    void attempt(async () => {
      await this.options.startAfter
      if (!this.#stopped) await work()
    }).then((outcome) => outcome.ok || this.#stopped || this.options.report(outcome.problem))
  }
}
