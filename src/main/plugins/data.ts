import { cp, lstat, readFile, readlink, realpath, rename, rmdir } from 'node:fs/promises'
import { join } from 'node:path'
import { canonicalOrResolved, listFolder } from '../storage/files.ts'

/** A plugin's data folder goes by its path, so one that moves is given a copy. Other data there is set aside. */
export async function copyData(from: string, to: string): Promise<void> {
  if ((await listFolder(from)).length === 0) return
  const [source, target] = [await realpath(from), await canonicalOrResolved(to)]
  if ((await listFolder(target)).length > 0) {
    if (await hasSameFiles(source, target)) return
    await rename(target, `${target}.before-${Date.now()}`)
  }
  await cp(source, target, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    filter: isStored,
  })
}

export async function firstWithData(usual: string, other: string): Promise<string> {
  return (await listFolder(usual)).length === 0 && (await listFolder(other)).length > 0 ? other : usual
}

async function hasSameFiles(a: string, b: string): Promise<boolean> {
  const [first, second] = await Promise.all([lstat(a), lstat(b)])
  if (first.mode !== second.mode && !(first.isDirectory() && second.isDirectory())) return false
  if (first.isSymbolicLink()) return (await readlink(a)) === (await readlink(b))
  if (!first.isDirectory())
    return first.isFile() && first.size === second.size && (await readFile(a)).equals(await readFile(b))
  const names = await listFolder(a)
  if (names.join('/') !== (await listFolder(b)).join('/')) return false
  for (const name of names) if (!(await hasSameFiles(join(a, name), join(b, name)))) return false
  return true
}

/** Adds to `to` what it lacks, and sets `from` aside whole, since both may have a file of one name. */
export async function mergeData(from: string, to: string): Promise<void> {
  if ((await listFolder(from)).length === 0) return rmdir(from)
  await cp(from, to, { recursive: true, force: false, verbatimSymlinks: true, filter: isStored })
  await rename(from, `${from}.before-${Date.now()}`)
}

/** A running server may keep a socket or a pipe among its data. */
async function isStored(path: string): Promise<boolean> {
  const stats = await lstat(path)
  return !stats.isSocket() && !stats.isFIFO()
}
