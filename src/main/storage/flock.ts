import { open } from 'node:fs/promises'
import { constants } from 'node:os'
import { dirname } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { makeFolder } from './files.ts'
import { waitForLock, withOwnLock } from './lock.ts'

const exclusiveWithoutWaiting = 2 | 4

/**
 * Guards a file that Grok writes too. Grok honours only `flock(2)` on its own lock file, which is never
 * deleted. Our lock takes another name, because Grok fails if it finds a directory under one of its own.
 */
export function withGrokLock<T>(file: string, grokLockFile: string, work: () => Promise<T>): Promise<T> {
  const guarded = process.platform === 'win32' ? work : () => withFlock(grokLockFile, work)
  return withOwnLock(file, guarded)
}

async function withFlock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const release = await waitForLock(file, () => tryFlock(file))
  try {
    return await work()
  } finally {
    await release()
  }
}

/** Takes one of Grok's locks if it is free, and yields the function that lets it go. Windows has none. */
export async function tryFlock(file: string): Promise<(() => Promise<void>) | undefined> {
  if (process.platform === 'win32') return undefined
  const { default: koffi } = await import('koffi')
  const flock = koffi.load(null).func('int flock(int fd, int operation)')
  await makeFolder(dirname(file))
  const handle = await open(file, 'a', 0o600)
  if (flock(handle.fd, exclusiveWithoutWaiting) === 0) return () => handle.close()
  const errno = koffi.errno()
  await handle.close()
  if (errno === constants.errno.EWOULDBLOCK || errno === constants.errno.EINTR) return undefined
  throw new GatehouseError('locked', msg('{file} could not be locked (error {errno}).', { file, errno }))
}
