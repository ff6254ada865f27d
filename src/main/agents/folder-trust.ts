import { isAbsolute } from 'node:path'
import { isTooWide } from '../config/folder-trust.ts'
import type { Project } from '../config/project.ts'
import type { Variables } from '../config/variables.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { Adapter, Site } from './adapter.ts'
import { readConfig } from './config-file.ts'
import { adapters } from './known-agents.ts'

/** The ids of the agents that trust the project, each by the profile that `env` selects. */
export async function agentsTrusting(
  project: Pick<Project, 'folder' | 'root'>,
  homes: Homes,
  env: Variables,
  tracker: ReadTracker,
): Promise<string[]> {
  const ids: string[] = []
  for (const adapter of adapters.filter(({ folderTrust }) => folderTrust)) {
    const site = await adapter.locate({ homes, env, platform: process.platform })
    const trusted = await tracker.readExcerpt(site.file, () => isTrustedIn(adapter, site, project, homes))
    if (trusted.ok && trusted.value) ids.push(adapter.id)
  }
  return ids
}

async function isTrustedIn(
  { folderTrust }: Adapter,
  { file }: Site,
  { folder, root }: Pick<Project, 'folder' | 'root'>,
  homes: Homes,
): Promise<boolean> {
  if (!folderTrust) return false
  const covers = (path: string): boolean =>
    path === folder || path === root || (folderTrust.coversSubfolders && isWithin(path, folder))
  return folderTrust
    .folders(await readConfig(file))
    .some((path) => isAbsolute(path) && !isTooWide(path, homes) && covers(path))
}
