import { appendFileSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'

export const activityRotatesAtBytes = 4 * 1024 * 1024

export function activityFile(gatehouseHome: string): string {
  return join(gatehouseHome, 'activity.log')
}

/** Writes as a `Journal` does, for a process that has no time to load one. */
export function appendActivity(file: string, lines: string): void {
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0
    const isFull = size >= activityRotatesAtBytes
    if (isFull) renameSync(file, `${file}.1`)
    appendFileSync(file, size === 0 || isFull ? `{"version":1}\n${lines}` : lines, { mode: 0o600 })
  } catch {
    // A record that cannot be written is no reason to disturb the work that it records.
  }
}
