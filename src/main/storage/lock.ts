import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isOutOfSpace, makeFolder } from './files.ts'
import { FolderLock } from './folder-lock.ts'

const patienceMs = 60_000

/** Polls, with jitter so that waiters do not move in step, until `take` yields the lock. */
export async function waitForLock<T>(
  file: string,
  take: () => T | undefined | Promise<T | undefined>,
): Promise<T> {
  await makeFolder(dirname(file))
  const deadline = performance.now() + patienceMs
  do {
    const taken = await take()
    if (taken !== undefined) return taken
    await sleep(10 + Math.random() * 30)
  } while (performance.now() < deadline)
  throw new GatehouseError(
    'locked',
    msg('Another program has held the lock on {file} for a minute.', { file }),
    'Try again once it has finished.',
  )
}

/**
 * Keeps other Gatehouse processes, and other work in this one, away from `file`. Work that is suspended for long
 * loses the lock, and then writes nothing more, since it would undo what was decided meanwhile.
 */
export async function withLock<T>(
  file: string,
  work: () => Promise<T>,
  lockPath = `${file}.lock`,
): Promise<T> {
  const lock = await waitForLock(file, () => FolderLock.take(lockPath))
  try {
    return await lock.guard(work)
  } finally {
    lock.release()
  }
}

/** Like `withLock`, for work whose result has to be saved even if the lock was lost on the way. */
export async function withAdvisoryLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const release = await waitForLock(file, () => tryLock(file))
  try {
    return await work()
  } finally {
    await release()
  }
}

/** Returns the way to release the lock, or nothing if someone else holds it. The file's folder must exist. */
export async function tryLock(file: string): Promise<(() => Promise<void>) | undefined> {
  const lock = FolderLock.take(`${file}.lock`)
  return lock && (async () => lock.release())
}

/** For work that takes something away. A lock is a new folder, which a full disk may have no room for. */
export async function withLockIfRoom<T>(file: string, work: () => Promise<T>): Promise<T> {
  let begun = false
  try {
    return await withLock(file, () => ((begun = true), work()))
  } catch (error) {
    if (begun || !isOutOfSpace(error)) throw error
    return work()
  }
}

/** For a file of another program, which may have its own use for the usual name of a lock. */
export function withOwnLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  return withLock(file, work, `${file}.gatehouse-lock`)
}
