import { randomUUID } from 'node:crypto'
import { lstatSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'
import { isRunning } from './work-files.ts'

const claimPrefix = '.gatehouse-sandbox-'

/**
 * Only a path that exists can be made read-only, so a protected name that is free gets an empty folder, which git
 * does not show. Each sandbox puts a claim in it, so that it stays until the last one has ended: removing it would
 * lift the protection in all of them. Returns the way to give it up, or nothing if the path is the user's own.
 */
export function holdPlaceholder(path: string): (() => void) | undefined {
  const found = lstatSync(path, { throwIfNoEntry: false })
  // An empty folder may be one that another sandbox is just taking or leaving.
  if (found && !(found.isDirectory() && namesIn(path).every(isClaim))) return undefined
  const claim = join(path, `${claimPrefix}${process.pid}-${randomUUID()}`)
  mkdirSync(claim, { recursive: true })
  return () => {
    const abandoned = namesIn(path).filter(
      (name) => isClaim(name) && !isRunning(Number.parseInt(name.slice(claimPrefix.length))),
    )
    for (const folder of [claim, ...abandoned.map((name) => join(path, name)), path]) removeIfEmpty(folder)
  }
}

/** Whether it is a folder that holds only claims, of sandboxes that run or were killed. */
export function isPlaceholder(path: string): boolean {
  const names = namesIn(path)
  return names.length > 0 && names.every(isClaim)
}

function isClaim(name: string): boolean {
  return name.startsWith(claimPrefix)
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    // It is a file, or is not there.
    return []
  }
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder)
  } catch {
    // Another sandbox still claims it, or the user has put files there.
  }
}
