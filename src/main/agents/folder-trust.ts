import { isAbsolute } from 'node:path'
import { isTooWide } from '../config/folder-trust.ts'
import type { Project } from '../config/project.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import type { Adapter, Site } from './adapter.ts'
import { readConfig } from './config-file.ts'

/** Whether the user has trusted the project in the agent itself. */
export async function isTrustedIn(
  { folderTrust }: Adapter,
  { file }: Site,
  { folder, root }: Project,
  homes: Homes,
): Promise<boolean> {
  if (!folderTrust) return false
  const covers = (path: string): boolean =>
    path === folder || path === root || (folderTrust.coversSubfolders && isWithin(path, folder))
  return folderTrust
    .folders(await readConfig(file))
    .some((path) => isAbsolute(path) && !isTooWide(path, homes) && covers(path))
}
