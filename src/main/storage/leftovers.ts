import { rm } from 'node:fs/promises'
import { attempt } from '#shared/errors.ts'
import { FolderLock } from './folder-lock.ts'
import { isRunning, workFilesIn } from './work-files.ts'

/** Removes the temporary copies and the locks that killed processes have left in these folders. */
export async function sweepLeftovers(folders: Iterable<string>): Promise<void> {
  for (const { path, kind, subject, pid } of [...new Set(folders)].flatMap(workFilesIn)) {
    if (isRunning(pid)) continue
    await attempt(() => (kind === 'lock' ? FolderLock.take(subject)?.release() : rm(path, { force: true })))
  }
}
