import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process'
import type { Writable } from 'node:stream'
import { appendActivity } from '../storage/activity-file.ts'
import type { HookLaunch } from './hook-launch.ts'

/** For a caller that stands between the hook and the agent. */
interface Wiring {
  stdio: StdioOptions
  onStart?: (child: ChildProcess) => void
}

export type Run = (launch: HookLaunch, wiring?: Wiring) => Promise<Ending>

export type Ending = { code: number; signal?: undefined } | { code?: undefined; signal: NodeJS.Signals }

const forwarded = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const
/** Well under the shortest timeout, and more than most hooks take. */
const watchdogAfterMs = 200

/** The hook stays in our process group, so what an agent sends to the group reaches all that the hook started. */
export function runProcess(
  { program, args, env }: HookLaunch,
  log: string,
  lineIfKilled: string,
  { stdio, onStart }: Wiring = { stdio: 'inherit' },
): Promise<Ending> {
  let timer: NodeJS.Timeout | undefined
  let watchdog: Writable | undefined
  let child: ChildProcess | undefined
  const forward = (signal: NodeJS.Signals): void => void child?.kill(signal)
  for (const signal of forwarded) process.on(signal, forward)
  return new Promise<Ending>((resolve, reject) => {
    child = spawn(program, args, { env, stdio })
    child
      .on('error', reject)
      .on('close', (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }))
    onStart?.(child)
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
