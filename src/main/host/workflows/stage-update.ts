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
import type { Host } from '../host.ts'
import { type Order, orderFromOffer, orderFromSource, stage } from './install.ts'
import { findMarketplace, updateMarketplace } from './marketplaces.ts'
import { changeInstall, findInstall, statusAfterChange } from './plugin-lookup.ts'

/** Content decides whether there is an update: version numbers are often left as they were. */
export async function checkUpdate(
  host: Host,
  { plugin: wanted }: Input<'plugins.checkUpdate'>,
  task: Task,
): Promise<PluginStatus> {
  const { install, status } = await findInstall(host, wanted)
  await stage(host, await newestOf(host, install, task), task, ({ revision, moveIntoStore }) =>
    changeInstall(host, install, async (record) => {
      // Against the files as they are, so that a damaged install can be mended by an update.
      const same = revision.provenance.digest === status.digest && revision.name === record.name
      if (!same) await moveIntoStore()
      record.pending = same ? undefined : revision
    }),
  )
  await sweepStore(host.homes)
  return statusAfterChange(host, install.id)
}

export async function hasNewer(
  host: Host,
  { plugin, digest }: Input<'plugins.hasNewer'>,
  task: Task,
): Promise<boolean> {
  const { install } = await findInstall(host, plugin)
  return stage(
    host,
    await newestOf(host, install, task),
    task,
    async ({ revision }) => revision.provenance.digest !== digest,
  )
}

export async function skipUpdate(
  host: Host,
  { plugin: wanted }: Input<'plugins.skipUpdate'>,
): Promise<PluginStatus> {
  const { install } = await findInstall(host, wanted)
  await changeInstall(host, install, (record) => void (record.pending = undefined))
  await sweepStore(host.homes)
  return statusAfterChange(host, install.id)
}

async function newestOf(host: Host, { name, marketplace, upstream }: Install, task: Task): Promise<Order> {
  const { source, ref, subdir } = upstream
  if (marketplace === undefined) {
    const location = isAbsolute(source)
      ? undefined
      : gitLocation({ url: source, ref, subdir: relativePath(subdir ?? '') })
    return {
      ...orderFromSource(
        location ? { kind: 'git', location } : await parseSource(join(source, subdir ?? ''), host.homes),
      ),
      name,
    }
  }
  // By address: another marketplace may since have taken the name.
  const known = host.workspace.marketplaces.find(
    ({ subscription }) => repositoryKey(addressOf(subscription.source)) === repositoryKey(source),
  )
  if (!known)
    throw new GatehouseError(
      'not-found',
      msg('The marketplace of `{name}` has been removed.', { name }),
      msg('Add {source} again to update it.', { source }),
    )
  await updateMarketplace(host, { marketplace: known.name }, task)

  const offers = offersOf(findMarketplace(host, source))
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
