import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import type { WorkspaceStatus } from '#shared/contract.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { Project } from './project.ts'

export const setupFileName = 'gatehouse.json'

/** The nearest one, from the project's folder up to the top of its checkout. */
export async function findSetupFile(
  project: Project | undefined,
  tracker: ReadTracker,
): Promise<WorkspaceStatus['setupFile']> {
  for (const folder of project?.chain ?? []) {
    const file = join(folder, setupFileName)
    const stats = await tracker.read(file, () => lstat(file).catch(() => undefined))
    if (stats) return { file, stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}` }
  }
  return undefined
}
