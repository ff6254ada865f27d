import { realpath } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { attempt } from '#shared/errors.ts'
import { backupIndex } from '../agents/backups.ts'
import { listFolder } from '../storage/files.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import { sweepLeftovers } from '../storage/leftovers.ts'
import type { Workspace } from './workspace/workspace.ts'

/** A command that was killed may have left a lock, or a copy of a file with secrets, wherever we write. */
export async function sweepAfterKills(homes: Homes, { paths, agents }: Workspace): Promise<void> {
  const index = backupIndex(homes)
  const backups = dirname(index.file)
  const edited = await attempt(async () => [
    ...(await listFolder(backups)).map((name) => join(backups, name, 'original')),
    ...Object.keys((await index.read()).files),
  ])
  const ofAgents = agents.flatMap(({ adapter, site }) => [
    site.file,
    ...(adapter.deliverer?.files(site) ?? []),
  ])
  // The new version of a linked file is written beside the link's target.
  const targets = await Promise.all(ofAgents.map((file) => realpath(file).catch(() => file)))
  const files = [...paths, ...ofAgents, ...targets, index.file, ...(edited.ok ? edited.value : [])]
  await sweepLeftovers([...files.map((file) => dirname(file)), viewsFolder(homes)])
}
