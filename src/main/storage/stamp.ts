import type { Stats } from 'node:fs'

/** Changes whenever a file or folder does: a program can restore a size and an mtime, but not a ctime. */
export type Stamp = [inode: number, size: number, mtime: number, ctime: number, mode: number] | null

const fineTickMs = 100
const coarseTickMs = 2000

export function stampOf(stats: Stats | undefined): Stamp {
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs, stats.mode] : null
}

export function isSameStamp(a: Stamp, b: Stamp): boolean {
  return a && b ? a[0] === b[0] && a[1] === b[1] && a[2] === b[2] && a[3] === b[3] && a[4] === b[4] : a === b
}

/**
 * Whether a reading that began at `since` saw the last content that this stamp can stand for. The clocks of file
 * systems tick coarsely, some in whole seconds, so a file written just before could change again under one stamp.
 */
export function isSettled(stamp: Stamp, since: number): boolean {
  if (!stamp) return true
  const [, , mtime, ctime] = stamp
  const tickMs = ctime % 1000 === 0 || mtime % 1000 === 0 ? coarseTickMs : fineTickMs
  return ctime < since - tickMs
}
