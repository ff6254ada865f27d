import { execFileSync, spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode } from './files.ts'

export const markVariable = 'GATEHOUSE_PROCESS'
const graceMs = 2000

/** How a child and its descendants are known. A pid alone will not do, since the system hands it out again. */
export interface Mark {
  /** In the environment, which descendants inherit even when they leave the group. */
  token: string
  pid?: number
  started?: string
}

interface Row {
  pid: number
  group: number
  started?: string
  carries: (text: string) => boolean
}

/** Asks every process of the tree to end, then ends those that do not. `fresh` vouches for the pid. */
export async function endTree(mark: Mark, fresh: boolean): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    const deadline = performance.now() + graceMs
    if (!signalTree(mark, fresh, signal)) return
    do {
      await sleep(25)
      // A process may have forked since the last look, and a second SIGKILL does no harm.
      if (!signalTree(mark, fresh, signal === 'SIGKILL' ? signal : 0)) return
    } while (performance.now() < deadline)
  }
}

/** Returns whether any process was there to be signalled. */
export function signalTree(
  { token, pid, started }: Mark,
  fresh: boolean,
  signal: NodeJS.Signals | 0,
): boolean {
  if (process.platform === 'win32') {
    // Windows ends our children with us, so only a running host has any to end.
    if (fresh && pid) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true })
    return false
  }
  const rows = process.platform === 'linux' ? listFromProc() : listFromPs()
  const marked = rows.filter(
    (row) =>
      row.carries(`${markVariable}=${token}`) || (started && row.pid === pid && row.started === started),
  )
  const ownsGroup = fresh || marked.some(({ group }) => group === pid)
  const members = rows.filter((row) => marked.includes(row) || (ownsGroup && row.group === pid))
  return members.filter((row) => row.pid !== process.pid && send(row.pid, signal)).length > 0
}

/** Tells one process from a later one with the same pid, where the system says so cheaply. */
export function startOf(pid: number): string | undefined {
  return process.platform === 'linux' ? readRow(pid)?.started : undefined
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch (error) {
    if (errorCode(error) === 'ESRCH' || errorCode(error) === 'EPERM') return false
    throw error
  }
}

function listFromProc(): Row[] {
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && readRow(Number(name))) || [])
}

function readRow(pid: number): Row | undefined {
  const stat = readProc(`${pid}/stat`)
  const [state, , group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  if (!state || state === 'Z') return undefined
  return {
    pid,
    group: Number(group),
    // Start times count from boot, so they mean nothing without the boot.
    get started() {
      return `${readProc('sys/kernel/random/boot_id').trim()}:${rest[16]}`
    },
    carries: (text) => readProc(`${pid}/environ`).includes(text),
  }
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1')
  } catch {
    // It has ended, or is another user's.
    return ''
  }
}

function listFromPs(): Row[] {
  const table = execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,pgid=,stat=,command='], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  return table.split('\n').flatMap((line) => {
    const [, pid, group] = /^\s*(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? []
    return pid ? { pid: Number(pid), group: Number(group), carries: (text) => line.includes(text) } : []
  })
}
