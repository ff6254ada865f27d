import { entryPoints } from '#shared/activity.ts'
import { attempt, type Problem } from '#shared/errors.ts'
import { noteStart } from '../agents/records.ts'
import { writeLauncher } from '../config/launcher.ts'
import type { Variables } from '../config/variables.ts'
import { Gateway } from '../gateway/gateway.ts'
import { type Clock, systemClock } from '../mcp/clock.ts'
import type { Change } from '../mcp/instance-status.ts'
import type { Instance } from '../mcp/instance.ts'
import { Supervisor } from '../mcp/supervisor.ts'
import type { Scope } from '../scope/resolve.ts'
import { activityFile } from '../storage/activity-file.ts'
import type { Homes } from '../storage/homes.ts'
import { PathWatcher } from '../storage/watch.ts'
import { Approvals } from '../tools/approvals.ts'
import type { CallerServers, Selection } from '../tools/caller-servers.ts'
import { lacksBaseline } from '../tools/tool-changes.ts'
import { Accounts } from './accounts.ts'
import { ActivityLog } from './activity-log.ts'
import { sweepAfterKills } from './leftovers.ts'
import { LiveWorkspace } from './live-workspace.ts'
import { Scopes } from './scopes.ts'
import { createServices, type Services } from './services.ts'
import { StatusFeed } from './status-feed.ts'
import { ViewKeeper } from './view-keeper.ts'
import { allowAlways } from './workflows/tool-rules.ts'
import { type Workspace, WorkspaceLoader, type WorkspaceOptions } from './workspace/workspace.ts'
import { loadWorkspaces, type Workspaces } from './workspace/workspaces.ts'

export interface HostOptions extends WorkspaceOptions {
  env: NodeJS.ProcessEnv
  /**
   * A `persistent` host keeps servers running and follows the files. The others serve one command, and start only what
   * it needs; a `secondary` one does so beside a persistent host, and leaves the views to it.
   */
  role: 'persistent' | 'one-shot' | 'secondary'
  /** Set where nobody uses the host's own scope, whose servers then need not start. */
  servesAgentsOnly?: boolean
  clock?: Clock
  /** Servers and background work wait for this, so that a window can have the processors first. */
  startAfter?: Promise<void>
  /** For a failure in the background, which no caller is waiting to hear of. */
  report: (problem: Problem) => void
}

type Load = (env: Variables, scopes: readonly Scope[], skipPlugins?: boolean) => Promise<Workspaces>

/** The composition root. Data flows one way through it: files, workspaces, scopes, then processes, views and events. */
export class Host {
  readonly homes: Homes
  readonly services: Services
  readonly supervisor: Supervisor
  readonly scopes: Scopes
  readonly accounts: Accounts
  readonly activity: ActivityLog
  readonly approvals: Approvals
  readonly feed: StatusFeed
  readonly gateway: Gateway
  readonly options: HostOptions
  readonly #live: LiveWorkspace
  readonly #views: ViewKeeper
  /** Hooks write to the activity log by themselves. */
  readonly #logWatcher = new PathWatcher(() => this.feed.activityChanged())
  #env: Variables
  #updatingViews: Promise<unknown> = Promise.resolve()
  #recording: Promise<unknown> = Promise.resolve()
  #stopped: Promise<void> | undefined

  static async open(options: HostOptions): Promise<Host> {
    const services = await createServices(options.env)
    const loader = new WorkspaceLoader(services)
    const load: Load = (env, scopes, skipPlugins) =>
      loadWorkspaces(
        (project = options.project) => loader.load({ ...options, project }, env, { skipPlugins }),
        scopes,
        {
          homes: services.homes,
          baseEnv: env,
        },
      )
    // A window is drawn before the plugins are read. Whatever acts reads the files again first.
    const first = await load(options.env, [], options.startAfter !== undefined)
    await sweepAfterKills(services.homes, first.own)
    // A persistent host does this with its first refresh, which waits for the window.
    if (options.role !== 'persistent') await first.own.saveFindings()
    return new Host(options, services, load, first)
  }

  private constructor(options: HostOptions, services: Services, load: Load, first: Workspaces) {
    const { clock = systemClock, role } = options
    const { homes } = services
    const persistent = role === 'persistent'
    this.options = options
    this.services = services
    this.homes = homes
    this.#env = options.env
    this.#views = new ViewKeeper(homes, persistent ? () => this.#live.markStale() : undefined)
    this.supervisor = new Supervisor({
      ...services,
      clock,
      supervised: persistent,
      // The files are read once more first, since a change to them has had to wait as well.
      startAfter: options.startAfter?.then(() => attempt(() => this.reload())),
      reread: () => this.reload(),
      onChange: (instance, change) => this.#onInstanceChange(instance, change),
    })
    this.scopes = new Scopes(
      {
        homes,
        clock,
        supervisor: this.supervisor,
        baseEnv: () => this.#env,
        reload: () => this.reload(),
        onChange: () => {
          this.feed.scopesChanged()
          this.gateway.scopesChanged()
        },
      },
      first,
    )
    this.activity = new ActivityLog(homes, {
      keepsArguments: () => this.workspace.status.settings.logArguments,
      onWritten: () => this.feed.activityChanged(),
      report: options.report,
    })
    this.accounts = new Accounts(services, (instance) => this.feed.instanceChanged(instance, 'status'))
    this.approvals = new Approvals({
      clock,
      onChange: () => this.feed.waitingCallsChanged(),
      allowAlways: async ({ tool, rule }, answeredIn) => {
        // An agent chooses its own name, and must not pass for the window, whose grants raise no notice.
        const agent = answeredIn === 'window' ? entryPoints.window : `Answer in ${answeredIn.agent}`
        await allowAlways(this, tool, rule, agent)
        await this.reload()
      },
    })
    this.feed = new StatusFeed(this, clock)
    this.gateway = new Gateway({
      homes,
      clock,
      activity: this.activity,
      approvals: this.approvals,
      refresh: () => this.refresh(),
      onAgentStarted: (agent, startedAt) => this.#noticeStart(agent, startedAt),
      openScope: (scope, selection) => this.openScope(scope, selection),
    })
    this.#live = new LiveWorkspace(first, {
      load: () => load(this.#env, this.scopes.all()),
      onLoaded: (workspaces) => this.#apply(workspaces),
      // Updating the views changes files too, and one refresh after its end covers them all.
      onStale: persistent
        ? () => this.#inBackground(() => this.#updatingViews.then(() => this.refresh()))
        : undefined,
    })
    this.#apply(first)
    if (!persistent) return
    this.#logWatcher.watch([activityFile(homes.gatehouse)])
    if (!options.servesAgentsOnly) this.scopes.own.start()
    this.#inBackground(() => writeLauncher(homes))
    this.#inBackground(() => this.environment().then(() => this.refresh()))
  }

  /** What the files say for the host's own scope. */
  get workspace(): Workspace {
    return this.#live.current.own
  }

  async environment(): Promise<Variables> {
    return (this.#env = await this.services.environment())
  }

  /** A caller's variables are compared with the login shell's, so those are asked for first. */
  async openScope(scope: Scope, selection: Selection): Promise<CallerServers> {
    await this.environment()
    return this.scopes.open(scope, selection)
  }

  /** Reads the files that have changed. Processes follow at once. */
  reload(): Promise<void> {
    return this.#live.reload()
  }

  /** Like `reload`, and resolves once what may no longer run has ended, its view is gone, and the window is told. */
  async refresh(): Promise<void> {
    this.#live.cancelStale()
    await this.reload()
    await this.supervisor.drained()
    if (this.options.role === 'secondary') await this.workspace.saveFindings()
    if (this.options.role === 'secondary' || this.#stopped) return
    // Reload before releasing the queue, or the next caller would see the old views.
    const updated = this.#updatingViews.then(async () => {
      const { own, others } = this.#live.current
      for (const workspace of others) await workspace.saveFindings()
      if (!(await this.#views.update(own))) return
      // This round covers our own writes too, which the watchers would otherwise have read a third time.
      this.#live.cancelStale()
      await this.reload()
      if (await this.#views.update(this.workspace)) await this.reload()
    })
    this.#updatingViews = Promise.allSettled([updated])
    await updated
    // An answer that overtook these events would leave the window offering a step that is already taken.
    this.feed.flush()
  }

  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.scopes.close()
      await this.gateway.close()
      this.#views.close()
      this.#logWatcher.close()
      await Promise.all([this.supervisor.stop(), this.#live.close()])
      await Promise.all([this.#updatingViews, this.#recording, this.activity.flush(), this.services.close()])
      this.feed.flush()
    })()
    return this.#stopped
  }

  #apply(workspaces: Workspaces): void {
    this.scopes.update(workspaces)
    this.feed.workspaceChanged()
    for (const instance of this.supervisor.all()) this.#noticeAccount(instance)
  }

  #onInstanceChange(instance: Instance, change: Change): void {
    this.feed.instanceChanged(instance, change)
    this.gateway.instanceChanged(instance, change)
    if (change === 'status') this.#noticeAccount(instance)
    if (change !== 'status' && change !== 'tools') return
    const { offer, spec } = instance
    if (!offer || !lacksBaseline(offer, spec.toolRules.accepted)) return
    const server = { key: spec.key, name: spec.identity.name }
    this.#recording = this.#recording.then(() =>
      attempt(() => this.services.knownTools.recordBaseline(server, offer)),
    )
  }

  #noticeStart(agent: string, startedAt: number): void {
    if (!this.workspace.agents.some(({ adapter, record }) => adapter.id === agent && record?.changed)) return
    this.#recording = this.#recording.then(() => attempt(() => noteStart(this.homes, agent, startedAt)))
  }

  #noticeAccount(instance: Instance): void {
    if (this.options.role === 'persistent' && !instance.unstarted) void this.accounts.notice(instance)
  }

  #inBackground(work: () => Promise<void>): void {
    void attempt(async () => {
      await this.options.startAfter
      if (!this.#stopped) await work()
    }).then((outcome) => outcome.ok || this.#stopped || this.options.report(outcome.problem))
  }
}
