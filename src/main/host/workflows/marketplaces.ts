import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import { type Catalog, readCatalog } from '../../marketplace/catalog.ts'
import { repositoryKey } from '../../marketplace/git-location.ts'
import { checkSourceAllowed, type Marketplace, marketplaceStatus } from '../../marketplace/marketplace.ts'
import { Mirror } from '../../marketplace/mirror.ts'
import {
  addressOf,
  nameFromSource,
  parseSource,
  refOf,
  sameSource,
  type Source,
} from '../../marketplace/source.ts'
import { subscribe, switchRef, unsubscribe } from '../../marketplace/subscriptions.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import { type NextStep, readBack, type Uses } from '../call.ts'
import type { Workspace } from '../workspace/workspace.ts'

export function findMarketplace({ marketplaces }: Workspace, wanted: string): Marketplace {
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

/** Nothing is recorded until the catalog has been read. Adding one twice brings it up to date, at the ref now given. */
export async function addMarketplace(
  { homes, workspace, environment }: Uses<'homes' | 'workspace' | 'environment'>,
  { source: written }: Input<'marketplaces.add'>,
  task: Task,
): Promise<NextStep<MarketplaceStatus>> {
  const source = await parseSource(written, homes)
  if (source.kind === 'git' && source.location.subdir) {
    throw new GatehouseError(
      'usage',
      'A marketplace is a whole repository.',
      'Leave out the #folder, or install it as a plugin.',
    )
  }
  checkSourceAllowed(workspace.policy, source)
  const known = workspace.marketplaces.find(({ subscription }) => sameSource(subscription.source, source))
  if (known && refOf(known.subscription.source) === refOf(source))
    return updateMarketplace({ homes, workspace, environment }, { marketplace: known.name }, task)

  await subscribeTo({ homes, workspace }, source, async (mirror, accept) =>
    mirror.fetch(await environment(), task, accept),
  )
  return readBack((after) => marketplaceStatus(findMarketplace(after, addressOf(source))))
}

/** `fill` gives a git marketplace its copy, unless `accept` throws. */
export async function subscribeTo(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  source: Source,
  fill: (mirror: Mirror, accept: (catalog: Catalog) => void) => Promise<Catalog>,
): Promise<void> {
  const known = workspace.marketplaces.find(({ subscription }) => sameSource(subscription.source, source))
  const nameOf = (catalog: Catalog): string => catalog.name ?? nameFromSource(source)
  const checkName = (catalog: Catalog): void => {
    const rival = workspace.marketplaces.find((other) => other !== known && other.name === nameOf(catalog))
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
      ? await fill(new Mirror(homes, source.location), checkName)
      : await readCatalog(source.path)
  checkName(catalog)
  if (known) {
    await switchRef(homes, known.subscription, source)
    await removeMirror(homes, known.subscription.source)
  } else await subscribe(homes, nameOf(catalog), source)
}

export async function updateMarketplace(
  { homes, workspace, environment }: Uses<'homes' | 'workspace' | 'environment'>,
  { marketplace }: Input<'marketplaces.update'>,
  task: Task,
): Promise<NextStep<MarketplaceStatus>> {
  const { source } = findMarketplace(workspace, marketplace).subscription
  checkSourceAllowed(workspace.policy, source)
  if (source.kind === 'git') await new Mirror(homes, source.location).fetch(await environment(), task)
  return readBack((after) => {
    const updated = findMarketplace(after, addressOf(source))
    unwrap(updated.copy)
    return marketplaceStatus(updated)
  })
}

/** Its plugins stay installed, and keep their provenance. */
export async function removeMarketplace(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { marketplace }: Input<'marketplaces.remove'>,
): Promise<void> {
  const { subscription } = findMarketplace(workspace, marketplace)
  await unsubscribe(homes, subscription)
  await removeMirror(homes, subscription.source)
}

async function removeMirror(homes: Homes, source: Source): Promise<void> {
  if (source.kind === 'git') await new Mirror(homes, source.location).remove()
}
