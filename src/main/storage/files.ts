import { readFileSync, renameSync, rmSync, type Stats, statSync } from 'node:fs'
import { mkdir, open, readdir, readFile, realpath, rm, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg, type Translatable, withFullStop } from '#shared/i18n/translatable.ts'
import { FolderLock } from './folder-lock.ts'
import { isSameStamp, type Stamp, stampOf } from './stamp.ts'
import { workFileFor } from './work-files.ts'

export const mebibyte = 1024 * 1024
const maxTextBytes = 32 * mebibyte
const mostTries = 40

export function errorCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined
}

/** A `catch` handler for reads where "not there" is an answer and anything else is a failure. */
export function ifMissing(error: unknown): undefined {
  if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined
  throw error
}

export function isOutOfSpace(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(String(errorCode(error)))
}

export function invalidFile(file: string | Translatable, cause: Translatable): GatehouseError {
  return new GatehouseError('invalid-file', msg('{file}: {cause}', { file, cause: withFullStop(cause) }))
}

export function unsafeLayout(file: string): GatehouseError {
  return new GatehouseError(
    'invalid-file',
    msg('{file} is laid out in a way that Gatehouse cannot edit safely, so it was left as it is.', { file }),
    'Make this change by hand.',
  )
}

export function statIfPresent(path: string): Promise<Stats | undefined> {
  return stat(path).catch(ifMissing)
}

export async function isFolder(path: string): Promise<boolean> {
  return (await statIfPresent(path))?.isDirectory() ?? false
}

/** The sorted names in a folder; none if it does not exist. */
export async function listFolder(path: string): Promise<string[]> {
  return ((await readdir(path).catch(ifMissing)) ?? []).toSorted()
}

/** Reads UTF-8, or nothing if there is no such file. A byte order mark is dropped unless it is to be written back. */
export async function readText(file: string, { keepBom = false } = {}): Promise<string | undefined> {
  try {
    const stats = await statIfPresent(file)
    if (!stats) return undefined
    // Reading a pipe or a device would never end.
    if (!stats.isFile()) throw new GatehouseError('invalid-file', 'it is not a regular file')
    if (stats.size > maxTextBytes)
      throw new GatehouseError(
        'too-large',
        msg('it is larger than the limit of {limit} MiB', { limit: maxTextBytes / mebibyte }),
      )
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: keepBom }).decode(await readFile(file))
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined
    const notText = errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
    throw invalidFile(file, notText ? msg('it is not saved as UTF-8 text') : messageOf(toProblem(error)))
  }
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 })
}

/** Replaces a file in one step. One that exists keeps its mode unless `mode` is given; a new one is private. */
export async function writeAtomically(file: string, text: string, mode?: number): Promise<void> {
  await replace(file, text, mode, () => true)
}

/**
 * Replaces a file by what `change` makes of its text, where no text stands for no file. Agents and editors save
 * without our locks, so if the file has changed by the time of the replace, `change` runs again on the new text.
 */
export async function updateFile(
  file: string,
  change: (text: string | undefined) => string | undefined | Promise<string | undefined>,
  mode?: number,
): Promise<void> {
  for (let tries = 0; tries < mostTries; tries++) {
    const before = await readText(file, { keepBom: true })
    const isUnchanged = (): boolean => holdsText(file, before)
    let after: string | undefined
    try {
      after = await change(before)
    } catch (error) {
      // What was read may have been half of someone's save.
      if (errorCode(error) !== 'invalid-file' || isUnchanged()) throw error
      continue
    }
    if (after === before || (await replace(file, after, mode, isUnchanged))) return
    await sleep(Math.random() * 20)
  }
  throw new GatehouseError(
    'conflict',
    msg('Another program keeps saving {file}, so it was left as it is.', { file }),
    'Try again once it has finished.',
  )
}

/** Reading a large file takes time, so its stamp has the last word. */
function holdsText(file: string, text: string | undefined): boolean {
  const stampNow = (): Stamp => stampOf(statSync(file, { throwIfNoEntry: false }))
  const stamp = stampNow()
  if (!stamp || text === undefined) return !stamp && text === undefined
  return readFileSync(file, 'utf8') === text && isSameStamp(stamp, stampNow())
}

/** Nothing is awaited between the checks and the replace. Returns whether `mayReplace` allowed it. */
async function replace(
  file: string,
  text: string | undefined,
  mode: number | undefined,
  mayReplace: () => boolean,
): Promise<boolean> {
  await makeFolder(dirname(file))
  const target = (await realpath(file).catch(ifMissing)) ?? file
  const temporary = workFileFor(target, 'tmp')
  try {
    if (text !== undefined) await writeLike(await statIfPresent(target), temporary, text, mode)
    FolderLock.checkHeld(file)
    if (!mayReplace()) return false
    if (text === undefined) rmSync(file)
    else renameSync(temporary, target)
    return true
  } catch (error) {
    FolderLock.checkHeld(file)
    if (!isOutOfSpace(error)) throw error
    throw new GatehouseError(
      'refused',
      msg('{file} cannot be written: the disk is full.', { file }),
      'Free some space, and try again.',
    )
  } finally {
    await rm(temporary, { force: true })
  }
}

/** Writes a new file through to the disk, with the owner and mode of the one that it is to replace. */
async function writeLike(old: Stats | undefined, file: string, text: string, mode?: number): Promise<void> {
  const handle = await open(file, 'wx', 0o600)
  try {
    await handle.writeFile(text)
    // Only root may give a file away, and some file systems have neither owners nor modes.
    if (old) await Promise.allSettled([handle.chown(old.uid, old.gid)])
    await Promise.allSettled([handle.chmod(mode ?? old?.mode ?? 0o600)])
    await handle.sync()
  } finally {
    await handle.close()
  }
}

export function removeTree(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 })
}

/** The canonical form of a path whose last parts may not exist yet. */
export async function canonicalOrResolved(path: string): Promise<string> {
  const absolute = resolve(path)
  const canonical = await realpath(absolute).catch(ifMissing)
  if (canonical || dirname(absolute) === absolute) return canonical ?? absolute
  return join(await canonicalOrResolved(dirname(absolute)), basename(absolute))
}

/** Compares whole segments, so `/a/bc` is not within `/a/b`. */
export function isWithin(root: string, path: string): boolean {
  const route = relative(root, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}
