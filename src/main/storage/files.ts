import type { Stats } from 'node:fs'
import { mkdir, readdir, readFile, realpath, rm, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg, type Translatable, withFullStop } from '#shared/i18n/translatable.ts'

export const mebibyte = 1024 * 1024
const maxTextBytes = 32 * mebibyte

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
  await makeFolder(dirname(file))
  await writeFileAtomic(file, text, { mode: mode ?? (await statIfPresent(file))?.mode ?? 0o600 }).catch(
    (error: unknown) => {
      if (!isOutOfSpace(error)) throw error
      throw new GatehouseError(
        'refused',
        msg('{file} cannot be written: the disk is full.', { file }),
        'Free some space, and try again.',
      )
    },
  )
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
