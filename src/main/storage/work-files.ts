import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** A new version of a file on its way into place, or a claim on a lock. */
type Kind = 'tmp' | 'lock'

/** A file that a process keeps beside another while it works on that one, and that a kill leaves behind. */
export interface WorkFile {
  path: string
  kind: Kind
  /** The file or lock that it is for. */
  subject: string
  pid: number
}

export function workFileFor(subject: string, kind: Kind): string {
  return `${subject}.gatehouse-${process.pid}-${randomBytes(4).toString('hex')}.${kind}`
}

/** None if the folder cannot be listed, since then nothing in it can be removed either. */
export function workFilesIn(folder: string): WorkFile[] {
  return orElse(() => readdirSync(folder), []).flatMap((name) => {
    const [, subject, pid, kind] = /^(.+)\.gatehouse-(\d+)-[\da-f]{8}\.(tmp|lock)$/.exec(name) ?? []
    return subject === undefined
      ? []
      : { path: join(folder, name), kind: kind as Kind, subject: join(folder, subject), pid: Number(pid) }
  })
}

/** A process that was killed keeps its id until its parent has noticed, and is not running. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
  return !/\) Z [^)]*$/.test(orElse(() => readFileSync(`/proc/${pid}/stat`, 'utf8'), ''))
}

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read()
  } catch {
    return fallback
  }
}
