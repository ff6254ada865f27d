// An agent waits for this at every event, so nothing here may import a library, even by way of another file.
import { type ChildProcess, spawn } from 'node:child_process'
import { mkdirSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { Writable } from 'node:stream'
import type { Activity } from '#shared/activity.ts'
import { activityFile, appendActivity } from '../storage/activity-file.ts'
import { findCaller, type HookLaunch, launchOf } from './hook-launch.ts'
import { type HookPlan, hookPlanFile, readCurrentPlan } from './hook-plan.ts'

/** The parts that take long to load, and that most runs do without. Each throws a reason for the user. */
export interface HookGates {
  /** Asks the gates. Gives nothing if the user has shut one. */
  planHooks: (key: string, env: NodeJS.ProcessEnv) => Promise<HookPlan | undefined>
  readSecrets: (key: string, env: NodeJS.ProcessEnv) => Promise<Record<string, string>>
}

type Result = Pick<Activity, 'outcome' | 'detail'>
type Ending = { code: number; signal?: undefined } | { code?: undefined; signal: NodeJS.Signals }

const forwarded = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const
/** Well under the shortest timeout, and more than most hooks take. */
const watchdogAfterMs = 200
/** Agents go on after any code but 2. */
const cannotRun = 1

/** Runs the hook `KEY/ID` on this process's own stdio, and ends as the hook ended. */
export async function runHook(address: string, loadGates: () => Promise<HookGates>): Promise<void> {
  const { env } = process
  const at = Date.now()
  const home = env.GATEHOUSE_HOME || join(env.HOME || (await import('node:os')).homedir(), '.gatehouse')
  const log = activityFile(home)
  const project = env.CLAUDE_PROJECT_DIR || process.cwd()
  const [, key, id = ''] = /^(\w[\w.-]*)\/([\da-f]+)$/.exec(address) ?? []
  const entry: Omit<Activity, 'outcome'> = { at, kind: 'hook', agent: 'Agent', project, subject: address }
  const lineOf = (result: Result, durationMs?: number): string =>
    `${JSON.stringify({ ...entry, durationMs, ...result })}\n`

  try {
    if (!key) throw new Error('That is not the id of a hook.')
    const saved = readCurrentPlan(hookPlanFile(home, key), env)
    const plan = saved ? saved.plan : await (await loadGates()).planHooks(key, env)
    const hook = plan?.hooks[id]
    if (!hook) return
    const caller = findCaller(plan, env)
    const { plugin, commit } = plan
    Object.assign(entry, { agent: caller?.name ?? entry.agent, subject: hook.event, plugin, commit })

    const hasSecrets = plan.options.some(({ inKeychain }) => inKeychain)
    const secrets = hasSecrets ? await (await loadGates()).readSecrets(key, env) : {}
    const launch = launchOf(plan, hook, { caller, project, env, secrets })
    mkdirSync(plan.data, { recursive: true, mode: 0o700 })
    const ending = await run(launch, log, lineOf({ outcome: 'cancelled', detail: 'Ended by SIGKILL' }))
    appendActivity(log, lineOf(resultOf(ending), Date.now() - at))
    await endAs(ending)
  } catch (error) {
    const detail = error instanceof Error ? error.message : String(error)
    process.exitCode = cannotRun
    appendActivity(log, lineOf({ outcome: 'failed', detail: detail.slice(0, 500) }))
    const name = entry.plugin ? `the ${entry.subject} hook of \`${entry.plugin}\`` : `the hook ${address}`
    writeSync(2, `Gatehouse did not run ${name}. ${detail}\n`)
  }
}

/** The hook stays in our process group, so what an agent sends to the group reaches all that the hook started. */
function run({ program, args, env }: HookLaunch, log: string, lineIfKilled: string): Promise<Ending> {
  let timer: NodeJS.Timeout | undefined
  let watchdog: Writable | undefined
  let child: ChildProcess | undefined
  const forward = (signal: NodeJS.Signals): void => void child?.kill(signal)
  for (const signal of forwarded) process.on(signal, forward)
  return new Promise<Ending>((resolve, reject) => {
    child = spawn(program, args, { env, stdio: 'inherit' })
    child.on('error', reject).on('exit', (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }))
    const { pid } = child
    if (pid && process.platform !== 'win32')
      timer = setTimeout(() => (watchdog = startWatchdog(pid, log, lineIfKilled)), watchdogAfterMs)
  })
    .catch((error: NodeJS.ErrnoException) => {
      // Node's own message quotes the command, in which an option may have been filled in.
      throw new Error(`Its program could not be started (${error.code}).`)
    })
    .finally(async () => {
      clearTimeout(timer)
      if (watchdog) await new Promise((written) => watchdog?.write('\n', written))
    })
}

/**
 * An agent may end a hook that is late with SIGKILL, which we can neither pass on nor record. This shell does both
 * if its pipe closes without a line.
 */
function startWatchdog(pid: number, log: string, line: string): Writable | undefined {
  appendActivity(log, '')
  const script = '{ read -r _ <&3 || { kill -KILL "$1"; printf %s "$2" >>"$3"; }; } &'
  const shell = spawn('/bin/sh', ['-c', script, 'gatehouse-hook', String(pid), line, log], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  })
  // Without it the hook runs all the same.
  shell.on('error', () => undefined)
  return (shell.stdio[3] as Writable | undefined)?.on('error', () => undefined)
}

function resultOf(ending: Ending): Result {
  if (ending.signal) return { outcome: 'cancelled', detail: `Ended by ${ending.signal}` }
  if (ending.code === 0) return { outcome: 'ok' }
  return { outcome: ending.code === 2 ? 'refused' : 'error', detail: `Exit code ${ending.code}` }
}

/** It does not wait for Node to tidy up, which the agent would have to wait for too. */
async function endAs({ code, signal }: Ending): Promise<never> {
  if (!signal) process.exit(code)
  // A library of the gates may still listen for the signal, and SIGUSR1 would open Node's inspector.
  if (signal !== 'SIGUSR1') process.removeAllListeners(signal).kill(process.pid, signal)
  // Node ignores a few signals, and then ends as a shell reports them.
  process.exit(128 + (await import('node:os')).constants.signals[signal])
}
