// An agent waits for this at every event, so nothing here may import a library, even by way of another file.
import { mkdirSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { Activity } from '#shared/activity.ts'
import type { HookSandboxRequest } from '#shared/rights.ts'
import type { Lease } from '../sandbox/confinement.ts'
import { activityFile, appendActivity } from '../storage/activity-file.ts'
import { findCaller, launchOf } from './hook-launch.ts'
import { type HookPlan, hookPlanFile, isInProfile, readCurrentPlan } from './hook-plan.ts'
import { type Ending, type Run, runProcess } from './hook-process.ts'

/** The parts that take long to load, and that most runs do without. Each throws a reason for the user. */
export interface HookGates {
  /** Asks the gates. Gives nothing if the user has shut one. */
  planHooks: (key: string, env: NodeJS.ProcessEnv) => Promise<HookPlan | undefined>
  leaseSandbox: (request: HookSandboxRequest, env: NodeJS.ProcessEnv) => Promise<Lease>
  readSecrets: (key: string, env: NodeJS.ProcessEnv) => Promise<Record<string, string>>
}

type Result = Pick<Activity, 'outcome' | 'detail'>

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
    if (!isInProfile(plan, caller?.id, project)) return

    const hasSecrets = plan.options.some(({ inKeychain }) => inKeychain)
    const secrets = hasSecrets ? await (await loadGates()).readSecrets(key, env) : {}
    const event = { caller, project, env, secrets }
    const launch = launchOf(plan, hook, event)
    mkdirSync(plan.data, { recursive: true, mode: 0o700 })
    const lineIfKilled = lineOf({ outcome: 'cancelled', detail: 'Ended by SIGKILL' })
    const run: Run = (started, wiring) => runProcess(started, log, lineIfKilled, wiring)
    const { sandbox } = plan
    const ending = await (sandbox
      ? import('./sandboxed-hook.ts').then(({ runSandboxed }) =>
          runSandboxed({ key, id, plan, sandbox, hook, event, launch }, run, loadGates),
        )
      : run(launch))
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
