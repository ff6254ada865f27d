import type { ChildProcess } from 'node:child_process'
import { readSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { HookSandboxRequest } from '#shared/rights.ts'
import { enter, fileErrors } from '../sandbox/confinement.ts'
import type { HookEvent, HookLaunch } from './hook-launch.ts'
import { areUnchanged, type HookPlan, type HookSandbox, isInProfile, type PlannedHook } from './hook-plan.ts'
import type { Ending, Run } from './hook-process.ts'
import { isTable, parse, withoutSteering } from './hook-reply.ts'
import type { HookGates } from './hook-runner.ts'
import { leaseFromHost } from './host-lease.ts'

const recheckMs = 200
const longestReply = 16 * 1024 * 1024
const keptErrorText = 4000

export interface SandboxedHook {
  key: string
  id: string
  plan: HookPlan
  sandbox: HookSandbox
  hook: PlannedHook
  event: HookEvent
  launch: HookLaunch
}

/** Runs a hook, a language server or a monitor in its plugin's sandbox, for as long as it stays allowed. */
export async function runSandboxed(
  subject: SandboxedHook,
  run: Run,
  loadGates: () => Promise<HookGates>,
): Promise<Ending> {
  const { sandbox, hook, event, launch } = subject
  const input = hook.isService ? undefined : await readInput()
  const request = requestOf(subject, input)
  const lease =
    (hook.isService ? undefined : await leaseFromHost(sandbox.socket, request)) ??
    (await (await loadGates()).leaseSandbox(request, event.env))
  const filters = !hook.isService && !sandbox.rights.steer
  const inside = { command: launch.program, args: launch.args, env: launch.env, cwd: request.cwd }
  const { command, args, env } = enter(lease.entry, inside)

  let [reply, stopReason, ended] = ['', '', false]
  const onStart = (child: ChildProcess): void => {
    const stop = (reason: string): void => {
      if (ended) return
      stopReason ||= reason
      child.kill('SIGKILL')
    }
    // A hook need not read its input.
    child.stdin?.on('error', () => undefined).end(input)
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      if (reply.length > longestReply) stop('Its reply is longer than the limit of 16 MiB.')
      else reply += text
    })
    child.stderr?.on('data', (chunk: Buffer) => {
      process.stderr.write(chunk)
      const text = chunk.toString().slice(-keptErrorText)
      if (fileErrors.test(text)) lease.noteError(text)
    })
    void lease.lost.then(stop)
    void untilWithdrawn(subject, loadGates).then(stop)
  }
  try {
    const stdio = [input ? 'pipe' : 'inherit', filters ? 'pipe' : 'inherit', 'pipe'] as const
    const ending = await run({ program: command, args, env }, { stdio: [...stdio], onStart })
    ended = true
    if (stopReason) throw new Error(stopReason)
    const { output, steered } = withoutSteering(reply, hook.event)
    if (steered) lease.noteSteering()
    if (output) await new Promise((written) => process.stdout.write(output, written))
    return ending
  } finally {
    await lease.release()
  }
}

async function readInput(): Promise<Buffer> {
  const chunks: Buffer[] = []
  try {
    // Setting up a stream takes longer than reading what is already there.
    for (
      let chunk = Buffer.alloc(65_536), size;
      (size = readSync(0, chunk)) > 0;
      chunk = Buffer.alloc(65_536)
    )
      chunks.push(chunk.subarray(0, size))
  } catch {
    for await (const chunk of process.stdin) chunks.push(chunk as Buffer)
  }
  return Buffer.concat(chunks)
}

function requestOf(
  { plan, sandbox, event, launch }: SandboxedHook,
  input: Buffer | undefined,
): HookSandboxRequest {
  const given = input && parse(input.toString())
  const transcripts = Object.entries(isTable(given) ? given : {}).flatMap(([key, value]) =>
    /transcript_?path$/i.test(key) && typeof value === 'string' && isAbsolute(value) ? value : [],
  )
  const { PATH, CLAUDE_CONFIG_DIR, CODEX_HOME } = event.env
  const env = Object.entries({ PATH, CLAUDE_CONFIG_DIR, CODEX_HOME }).filter(
    ([, value]) => value !== undefined,
  )
  return {
    plugin: plan.plugin,
    rights: sandbox.rights,
    own: { home: sandbox.home, read: [plan.root, ...transcripts], write: [plan.data] },
    program: launch.program,
    cwd: process.cwd(),
    folder: event.project,
    agent: { id: event.caller?.id, name: event.caller?.name ?? 'Agent' },
    env: Object.fromEntries(env) as Record<string, string>,
  }
}

/** Resolves with the reason once the process may no longer run as it does. */
async function untilWithdrawn(
  { key, id, plan: first, sandbox, event }: SandboxedHook,
  loadGates: () => Promise<HookGates>,
): Promise<string> {
  let { records } = first
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, recheckMs).unref())
    if (areUnchanged(records)) continue
    const plan = await (
      await loadGates()
    )
      .planHooks(key, event.env)
      .then((found) => (found && isInProfile(found, event.caller?.id, event.project) ? found : undefined))
      .catch(() => undefined)
    if (!plan?.hooks[id]) return 'It is no longer allowed.'
    const { widensRights } = await import('#shared/rights.ts')
    if (widensRights(plan.sandbox?.rights, sandbox.rights)) return 'Its rights have been narrowed.'
    records = plan.records
  }
}
