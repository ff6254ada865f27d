import { cp, lstat, rename, rmdir } from 'node:fs/promises'
import { listFolder } from '../storage/files.ts'

/** A plugin's data folder goes by its path, so one that moves is given a copy. What was there is set aside. */
export async function copyData(from: string, to: string): Promise<void> {
  if ((await listFolder(from)).length === 0) return
  if ((await listFolder(to)).length > 0) await rename(to, `${to}.before-${Date.now()}`)
  await cp(from, to, { recursive: true, verbatimSymlinks: true, filter: isStored })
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
