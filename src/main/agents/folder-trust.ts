import { isAbsolute } from 'node:path'
import { attempt } from '#shared/errors.ts'
import { isTooWide } from '../config/folder-trust.ts'
import type { Project } from '../config/project.ts'
import type { FileCache } from '../storage/file-cache.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import type { Adapter, Site } from './adapter.ts'
import { readConfig } from './config-file.ts'

/** Whether the user has trusted the project in the agent itself. A file that cannot be read trusts nothing. */
export async function isTrustedIn(
  { folderTrust }: Adapter,
  { file }: Site,
  { folder, root }: Project,
  { homes, cache }: { homes: Homes; cache: FileCache },
): Promise<boolean> {
  if (!folderTrust) return false
  const trusted = await attempt(() =>
    cache.read(file, async () => folderTrust.folders(await readConfig(file)), 'trusted folders'),
  )
  const covers = (path: string): boolean =>
    path === folder || path === root || (folderTrust.coversSubfolders && isWithin(path, folder))
  return (
    trusted.ok && trusted.value.some((path) => isAbsolute(path) && !isTooWide(path, homes) && covers(path))
  )
}
