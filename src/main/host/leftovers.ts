import { realpath } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { attempt } from '#shared/errors.ts'
import { backupIndex } from '../agents/backups.ts'
import { listFolder } from '../storage/files.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import { sweepLeftovers } from '../storage/leftovers.ts'
import { sweepScratch } from '../storage/scratch.ts'
import type { Workspace } from './workspace/workspace.ts'

/** A command that was killed may have left a lock, or a copy of a file with secrets, wherever we write. */
export async function sweepAfterKills(homes: Homes, { paths, agents }: Workspace): Promise<void> {
  await attempt(() => sweepScratch(homes.gatehouse))
  const index = backupIndex(homes)
  const edited = await attempt(async () => Object.keys((await index.read()).files))
  const ofAgents = agents.flatMap(({ adapter, site }) => [
    site.file,
    ...(adapter.deliverer?.files(site) ?? []),
  ])
  // The new version of a linked file is written beside the link's target.
  const targets = await Promise.all(ofAgents.map((file) => realpath(file).catch(() => file)))
  await sweepLeftovers([
    ...[...paths, ...ofAgents, ...targets, ...(edited.ok ? edited.value : [])].map((file) => dirname(file)),
    ...(await childrenOf(homes.gatehouse)),
    ...(await childrenOf(dirname(index.file))),
    ...(await childrenOf(join(homes.gatehouse, 'cache'))),
    join(viewsFolder(homes), '.claude-plugin'),
  ])
}

async function childrenOf(folder: string): Promise<string[]> {
  const names = await attempt(() => listFolder(folder))
  return names.ok ? names.value.map((name) => join(folder, name)) : []
}
