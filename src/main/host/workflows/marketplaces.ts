import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import { flag } from '../../config/grok-config.ts'
import { type Catalog, readCatalog } from '../../marketplace/catalog.ts'
import { repositoryKey } from '../../marketplace/git-location.ts'
import { checkSourceAllowed, type Marketplace, marketplaceStatus } from '../../marketplace/marketplace.ts'
import { Mirror } from '../../marketplace/mirror.ts'
import { addressOf, nameFromSource, parseSource, sameSource } from '../../marketplace/source.ts'
import { subscribe, unsubscribe } from '../../marketplace/subscriptions.ts'
import type { Task } from '../../storage/task.ts'
import type { Host } from '../host.ts'

/** Either the variable or the file turns it on; neither can turn the other off. */
export function requiresPins(host: Host): boolean {
  return (
    host.workspace.config.marketplace.require_sha === true ||
    flag(host.options.env.GROK_MARKETPLACE_REQUIRE_SHA, undefined, false)
  )
}

export function findMarketplace(host: Host, wanted: string): Marketplace {
  const { marketplaces } = host.workspace
  const found =
    marketplaces.find(({ name }) => name === wanted) ??
    marketplaces.find(
      ({ subscription: { label, source } }) =>
        label === wanted || repositoryKey(addressOf(source)) === repositoryKey(wanted),
    )
  if (found) return found
  throw new GatehouseError(
    'not-found',
    msg('There is no marketplace `{wanted}`.', { wanted }),
    'See `gatehouse marketplace list`.',
  )
}

/** Nothing is recorded until the catalog has been read. Adding one twice only brings it up to date. */
export async function addMarketplace(
  host: Host,
  { source: written }: Input<'marketplaces.add'>,
  task: Task,
): Promise<MarketplaceStatus> {
  const source = await parseSource(written, host.homes)
  if (source.kind === 'git' && source.location.subdir) {
    throw new GatehouseError(
      'usage',
      'A marketplace is a whole repository.',
      'Leave out the #folder, or install it as a plugin.',
    )
  }
  checkSourceAllowed(host.workspace.policy, source)
  const known = host.workspace.marketplaces.find(({ subscription }) =>
    sameSource(subscription.source, source),
  )
  if (known) return updateMarketplace(host, { marketplace: known.name }, task)

  const nameOf = (catalog: Catalog): string => catalog.name ?? nameFromSource(source)
  const checkName = (catalog: Catalog): void => {
    const rival = host.workspace.marketplaces.find(({ name }) => name === nameOf(catalog))
    if (!rival) return
    const from = addressOf(rival.subscription.source)
    throw new GatehouseError(
      'conflict',
      msg('You already have a marketplace named `{name}`, from {from}.', { name: rival.name, from }),
      'Remove that one first.',
    )
  }
  const catalog =
    source.kind === 'git'
      ? await new Mirror(host.homes, source.location).fetch(await host.environment(), task, checkName)
      : await readCatalog(source.path)
  checkName(catalog)
  await subscribe(host.homes, nameOf(catalog), source)
  await host.refresh()
  return marketplaceStatus(findMarketplace(host, addressOf(source)))
}

export async function updateMarketplace(
  host: Host,
  { marketplace }: Input<'marketplaces.update'>,
  task: Task,
): Promise<MarketplaceStatus> {
  const { source } = findMarketplace(host, marketplace).subscription
  checkSourceAllowed(host.workspace.policy, source)
  if (source.kind === 'git')
    await new Mirror(host.homes, source.location).fetch(await host.environment(), task)
  await host.refresh()
  const updated = findMarketplace(host, addressOf(source))
  unwrap(updated.copy)
  return marketplaceStatus(updated)
}

/** Its plugins stay installed, and keep their provenance. */
export async function removeMarketplace(
  host: Host,
  { marketplace }: Input<'marketplaces.remove'>,
): Promise<void> {
  const { subscription } = findMarketplace(host, marketplace)
  await unsubscribe(host.homes, subscription)
  if (subscription.source.kind === 'git') await new Mirror(host.homes, subscription.source.location).remove()
  await host.refresh()
}
