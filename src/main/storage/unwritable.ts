import { accessSync, constants, statfsSync } from 'node:fs'
import { dirname } from 'node:path'
import { msg, type Translatable, type Wording } from '#shared/i18n/translatable.ts'
import { errorCode, isOutOfSpace } from './files.ts'

interface Unwritable {
  cause: Translatable
  hint: Wording
}

/** Says in the user's words why the system refused a write, if that is what `error` is. */
export function whyUnwritable(error: unknown): Unwritable | undefined {
  const { path = '', syscall = '' } = (error ?? {}) as NodeJS.ErrnoException
  if (!/^(open|write|mkdir|rename|rm|unlink)/.test(syscall)) return undefined
  const folder = dirname(path)
  if (isOutOfSpace(error) || isFull(folder, error))
    return { cause: msg('the disk is full'), hint: 'Free some space, and try again.' }
  return errorCode(error) === 'EROFS' || isReadOnly(folder)
    ? { cause: msg('{folder} is read-only', { folder }), hint: 'Make it writable, and try again.' }
    : undefined
}

/** Whatever stops a recursive `mkdir`, Node reports that the folder does not exist. */
function isFull(folder: string, error: unknown): boolean {
  try {
    return errorCode(error) === 'ENOENT' && statfsSync(folder).bavail === 0
  } catch {
    return false
  }
}

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK)
    return false
  } catch (error) {
    return ['EACCES', 'EPERM', 'EROFS'].includes(String(errorCode(error)))
  }
}
