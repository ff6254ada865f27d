import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Inspection } from '#shared/marketplaces.ts'
import { viewFiles } from '../../manifest/file-view.ts'
import type { Tree } from '../../manifest/tree.ts'
import { checkPinned } from '../../marketplace/git-location.ts'
import { inspectionOf } from '../../marketplace/listings.ts'
import { obtain } from '../../marketplace/obtain.ts'
import { findOffer, supplyOf } from '../../marketplace/offer.ts'
import { withScratch } from '../../storage/scratch.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'

type Parts = Uses<'homes' | 'workspace' | 'environment'>

export function inspect(
  parts: Parts,
  { plugin }: Input<'marketplaces.inspect'>,
  task: Task,
): Promise<Inspection> {
  return withListing(parts, plugin, task, async (inspection) => inspection)
}

export function readListingFiles(
  parts: Parts,
  { plugin, digest }: Input<'marketplaces.files'>,
  task: Task,
): Promise<Output<'marketplaces.files'>> {
  return withListing(parts, plugin, task, (inspection, tree) => {
    if (inspection.digest === digest) return viewFiles(tree)
    throw new GatehouseError(
      'conflict',
      msg('`{plugin}` has changed since it was inspected.', { plugin }),
      'Inspect it again.',
    )
  })
}

/** Lends the files of a plugin that is not installed, fetching them if they are elsewhere. */
async function withListing<T>(
  { homes, workspace, environment }: Parts,
  plugin: string,
  task: Task,
  use: (inspection: Inspection, tree: Tree) => Promise<T>,
): Promise<T> {
  const supply = await supplyOf(findOffer(workspace.marketplaces, plugin))
  if (supply.kind === 'remote' && workspace.requiresPins) checkPinned(supply.location)
  return withScratch(homes.gatehouse, async (scratch) => {
    const obtained = await obtain(supply, scratch, await environment(), task)
    return use(await inspectionOf(obtained, supply.declared), obtained.content.tree)
  })
}
