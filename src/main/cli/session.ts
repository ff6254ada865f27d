import { resolve } from 'node:path'
import { entryPoints } from '#shared/activity.ts'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import {
  attempt,
  describeProblem,
  GatehouseError,
  type Outcome,
  type Problem,
  unwrap,
} from '#shared/errors.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { ownVariables } from '../config/variables.ts'
import type { Call } from '../host/call.ts'
import { reachCurrentHost, type RunningHost } from '../host/control/client.ts'
import { execute } from '../host/execute.ts'
import { Host, type HostOptions } from '../host/host.ts'
import { hasOutdatedView, isBehind, withdrawViews } from '../host/view-keeper.ts'
import { isFolder } from '../storage/files.ts'
import { findHomes } from '../storage/homes.ts'
import { resourcesFolder } from '../storage/installation.ts'
import type { GlobalOptions } from './options.ts'
import { askAtTerminal } from './questions.ts'
import { print, showProgress, tell } from './terminal.ts'

interface Hosts {
  own: Host
  running: RunningHost | undefined
}

/**
 * One run of the command. Files are changed here, where the user's folder and environment are, and a running
 * host is then told. Servers are asked through that host; without one, they are started for this run alone.
 */
export class Session {
  /** Lets a verb go on although Grok's config cannot be read. */
  tolerant = false
  readonly #options: () => GlobalOptions
  readonly #interrupt = new AbortController()
  #hosts: Promise<Hosts> | undefined
  #scopeSent: Promise<void> | undefined

  constructor(options: () => GlobalOptions) {
    this.#options = options
  }

  async hostOptions(): Promise<Omit<HostOptions, 'role'>> {
    const { project = '.', pluginDir = [] } = this.#options()
    if (!(await isFolder(project)))
      throw new GatehouseError('not-found', msg('The project folder {project} does not exist.', { project }))
    return {
      env: process.env,
      resources: resourcesFolder,
      project: resolve(project),
      pluginDirs: pluginDir.map((folder) => resolve(folder)),
      report: (problem) => tell(describeProblem(problem)),
    }
  }

  /** Runs a command on the files, without a running host's help. */
  async local<Name extends CommandName>(
    name: Name,
    input: Input<Name>,
    extra?: Partial<Call>,
  ): Promise<Output<Name>> {
    const { own } = await this.#open()
    const call: Call = {
      agent: entryPoints.commandLine,
      signal: this.#interrupt.signal,
      progress: showProgress,
      ask: askAtTerminal,
      openBrowser: async () => undefined,
      ...extra,
    }
    return (await execute(own, {}, name, input, call)) as Output<Name>
  }

  /** Like `local`, and returns once a running host has acted on the change. */
  async change<Name extends CommandName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    const { running } = await this.#open()
    // A command that fails may still have changed something.
    return this.local(name, input).finally(() => running?.bridge.start('host.refresh', {}).outcome)
  }

  /** Like `change`, or else `live`, for many inputs at the cost of one. */
  changeAll<Name extends CommandName>(
    command: Name,
    inputs: Input<Name>[],
    way: 'change' | 'live' = 'change',
  ): Promise<Outcome<Output<Name>>[]> {
    return this[way]('batch.run', { command, inputs }) as Promise<Outcome<Output<Name>>[]>
  }

  /** Runs a command that needs servers. */
  async live<Name extends CommandName>(
    name: Name,
    input: Input<Name>,
    extra?: Pick<Call, 'openBrowser'>,
  ): Promise<Output<Name>> {
    const running = await this.runningHost()
    if (!running) return this.local(name, input, extra)
    const { outcome, cancel } = running.bridge.start(name, input, {
      onProgress: showProgress,
      onQuestion: async (question) => {
        if (!extra || question.mode !== 'url') return askAtTerminal(question)
        await extra.openBrowser(question.url)
        return { action: 'accept' }
      },
    })
    this.#interrupt.signal.addEventListener('abort', cancel)
    return unwrap(await outcome)
  }

  /** The running host, unless these plugin folders have servers that it does not know. */
  async runningHost(): Promise<RunningHost | undefined> {
    const { own, running } = await this.#open()
    const theirs = await this.runningServers()
    const known = own.workspace.servers.every(
      ({ identity, overridden }) => overridden || theirs?.some((status) => isSameServer(status, identity)),
    )
    return known ? running : undefined
  }

  async runningServers(): Promise<ServerStatus[] | undefined> {
    const { running } = await this.#open()
    if (!running) return undefined
    await (this.#scopeSent ??= this.#sendScope(running))
    unwrap(await running.bridge.start('host.refresh', {}).outcome)
    return unwrap(await running.bridge.start('host.snapshot', {}).outcome).servers
  }

  get wantsJson(): boolean {
    return this.#options().json === true
  }

  /** Prints the result: `value` with `--json`, and otherwise `text`. */
  done(value: unknown, text: string | readonly string[]): void {
    if (this.wantsJson) process.stdout.write(`${stringifyExact(value, 2)}\n`)
    else print(process.stdout, text)
  }

  /** Prints what leads up to the result. With `--json`, standard output is kept for that alone. */
  say(text: string | readonly string[]): void {
    print(this.wantsJson ? process.stderr : process.stdout, text)
  }

  /** For one of several things that failed, where the others go on. */
  partlyFailed(subject: string, problem: Problem): void {
    tell(`${subject}: ${describeProblem(problem)}`)
    process.exitCode = 1
  }

  fail(problem: Problem): void {
    tell(describeProblem(problem))
    this.done({ error: problem }, [])
    process.exitCode = problem.code === 'usage' ? 2 : 1
  }

  async close(): Promise<void> {
    const opened = await attempt(() => this.#hosts)
    if (!opened.ok || !opened.value) return
    opened.value.running?.close()
    await opened.value.own.stop()
  }

  async #sendScope({ bridge }: RunningHost): Promise<void> {
    const scope = { folder: resolve(this.#options().project ?? '.'), env: ownVariables(process.env) }
    unwrap(await bridge.start('host.setScope', scope).outcome)
  }

  async #open(): Promise<Hosts> {
    const hosts = await (this.#hosts ??= this.#connect())
    const { configProblem } = hosts.own.workspace
    if (configProblem && !this.tolerant) throw GatehouseError.from(configProblem)
    return hosts
  }

  async #connect(): Promise<Hosts> {
    const options = await this.hostOptions()
    const running = await reachCurrentHost(await findHomes(process.env))
    const own = await Host.open({ ...options, role: running ? 'secondary' : 'one-shot' }).catch(
      (error: unknown) => {
        running?.close()
        throw error
      },
    )
    process.once('exit', () => own.services.ledger.killAll())
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        if (this.#interrupt.signal.aborted) process.exit(1)
        process.exitCode = 1
        this.#interrupt.abort()
        void own.supervisor.stop()
      })
    }
    const { status, configProblem } = own.workspace
    tell(
      status.problems
        .filter((problem) => this.tolerant || problem !== configProblem)
        .map((problem) => `Warning: ${describeProblem(problem)}`),
    )
    // With no host to notice it, a plugin whose files have changed is withdrawn by the next command.
    if (!running)
      await attempt(async () =>
        isBehind(own.workspace) || (await hasOutdatedView(own.homes, own.workspace))
          ? own.refresh()
          : withdrawViews(own.homes, own.workspace),
      )
    return { own, running }
  }
}

export function isSameServer(
  a: Pick<ServerStatus, 'id' | 'source'>,
  b: Pick<ServerStatus, 'id' | 'source'>,
): boolean {
  return a.id === b.id && a.source.file === b.source.file
}
