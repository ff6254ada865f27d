import { isAbsolute, join } from 'node:path'
import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { relativePath } from '../../manifest/relative-path.ts'
import { gitLocation, repositoryKey } from '../../marketplace/git-location.ts'
import { offersOf } from '../../marketplace/offer.ts'
import { type Install, sweepStore } from '../../marketplace/registry.ts'
import { addressOf, parseSource } from '../../marketplace/source.ts'
import type { Task } from '../../storage/task.ts'
import type { NextStep, Uses } from '../call.ts'
import { type Order, orderFromOffer, orderFromSource, stage, type StagingParts } from './install.ts'
import { findMarketplace } from './marketplaces.ts'
import { changeInstall, findInstall, statusAfterChange } from './plugin-lookup.ts'

type UpdateParts = StagingParts & Uses<'run'>

/** Content decides whether there is an update: version numbers are often left as they were. */
export async function checkUpdate(
  context: UpdateParts,
  { plugin: wanted, evenIfSkipped }: Input<'plugins.checkUpdate'>,
  task: Task,
): Promise<NextStep<PluginStatus>> {
  const { homes, workspace } = context
  const { install, status } = await findInstall(workspace, wanted)
  await stage(context, await newestOf(context, install), task, ({ revision, moveIntoStore }) =>
    changeInstall(homes, install, async (record) => {
      // Against the files as they are, so that a damaged install can be mended by an update.
      const same = revision.provenance.digest === status.digest && revision.name === record.name
      if (same || evenIfSkipped || revision.provenance.digest !== record.skipped) record.skipped = undefined
      const offered = !same && record.skipped === undefined
      if (offered) await moveIntoStore()
      record.pending = offered ? revision : undefined
    }),
  )
  await sweepStore(homes)
  return statusAfterChange(install.id)
}

export async function hasNewer(
  context: UpdateParts,
  { plugin, digest }: Input<'plugins.hasNewer'>,
  task: Task,
): Promise<boolean> {
  const { install } = await findInstall(context.workspace, plugin)
  return stage(
    context,
    await newestOf(context, install),
    task,
    async ({ revision }) => revision.provenance.digest !== digest,
  )
}

/** Later checks pass over the staged version, and offer any other. */
export async function skipUpdate(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { plugin: wanted }: Input<'plugins.skipUpdate'>,
): Promise<NextStep<PluginStatus>> {
  const { install } = await findInstall(workspace, wanted)
  await changeInstall(homes, install, (record) => {
    record.skipped = record.pending?.provenance.digest ?? record.skipped
    record.pending = undefined
  })
  await sweepStore(homes)
  return statusAfterChange(install.id)
}

async function newestOf(context: UpdateParts, { name, marketplace, upstream }: Install): Promise<Order> {
  const { source, ref, subdir } = upstream
  if (marketplace === undefined) {
    const location = isAbsolute(source)
      ? undefined
      : gitLocation({ url: source, ref, subdir: relativePath(subdir ?? '') })
    return {
      ...orderFromSource(
        location ? { kind: 'git', location } : await parseSource(join(source, subdir ?? ''), context.homes),
      ),
      name,
    }
  }
  // By address: another marketplace may since have taken the name.
  const known = context.workspace.marketplaces.find(
    ({ subscription }) => repositoryKey(addressOf(subscription.source)) === repositoryKey(source),
  )
  if (!known)
    throw new GatehouseError(
      'not-found',
      msg('The marketplace of `{name}` has been removed.', { name }),
      msg('Add {source} again to update it.', { source }),
    )
  await context.run('marketplaces.update', { marketplace: known.name })

  const offers = offersOf(findMarketplace(context.workspace, source))
  const renames = new Map(Object.entries(offers[0]?.copy.catalog.renames ?? {}))
  for (let current: string | null | undefined = name; current;) {
    const offer = offers.find(({ entry }) => entry.name === current)
    if (offer) return orderFromOffer(offer)
    const next: string | null | undefined = renames.get(current)
    renames.delete(current)
    current = next
  }
  throw new GatehouseError(
    'not-found',
    msg('`{marketplace}` no longer offers `{name}`.', { marketplace: known.name, name }),
    'The version you have stays as it is.',
  )
}
