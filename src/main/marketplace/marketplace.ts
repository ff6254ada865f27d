import { join } from 'node:path'
import { attempt, GatehouseError, type Outcome } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import type { GrokConfig } from '../config/grok-config.ts'
import { freeName } from '../config/names.ts'
import { originRefusal } from '../config/policy/marketplaces.ts'
import type { Policy } from '../config/policy/sources.ts'
import type { Variables } from '../config/variables.ts'
import { isFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { CatalogCache } from './catalog-cache.ts'
import { type Catalog, indexFiles } from './catalog.ts'
import { Mirror } from './mirror.ts'
import { addressOf, refOf, type Source } from './source.ts'
import { findSubscriptions, type Subscription } from './subscriptions.ts'

/** A marketplace's files as they are on this computer. */
export interface Copy {
  root: string
  catalog: Catalog
  commit?: string
  fetchedAt?: number
}

export interface Marketplace {
  name: string
  subscription: Subscription
  copy: Outcome<Copy>
}

/** Reads every marketplace from disk. Fetches nothing. */
export async function loadMarketplaces(
  homes: Homes,
  env: Variables,
  config: GrokConfig,
  policy: Policy,
  catalogs: CatalogCache,
  tracker: ReadTracker,
): Promise<Marketplace[]> {
  const marketplaces: Marketplace[] = []
  for (const subscription of await findSubscriptions(homes, env, config, tracker)) {
    const copy = await attempt(() => {
      checkSourceAllowed(policy, subscription.source)
      return openCopy(homes, subscription, catalogs, tracker)
    })
    const own = (copy.ok ? copy.value.catalog.name : undefined) ?? subscription.label
    // Installs are identified by this name, so a later marketplace must not pass for an earlier one.
    const name = freeName(own, (each) => marketplaces.some((other) => other.name === each))
    marketplaces.push({ name, subscription, copy })
  }
  return marketplaces
}

export function checkSourceAllowed(policy: Policy, source: Source): void {
  const refusal = originRefusal(policy, source.kind === 'folder' ? source : source.location)
  if (!refusal) return
  throw new GatehouseError(
    'refused',
    msg("Your administrator's settings do not allow plugins from {source}: {refusal}.", {
      source: addressOf(source),
      refusal,
    }),
    'Ask your administrator to allow it.',
  )
}

async function openCopy(
  homes: Homes,
  { source, label }: Subscription,
  catalogs: CatalogCache,
  tracker: ReadTracker,
): Promise<Copy> {
  if (source.kind === 'folder') {
    tracker.watch([...indexFiles, 'plugins'].map((path) => join(source.path, path)))
    if (!(await isFolder(source.path)))
      throw new GatehouseError('not-found', msg('The folder {path} does not exist.', { path: source.path }))
    return { root: source.path, catalog: await catalogs.read(source.path) }
  }
  const mirror = new Mirror(homes, source.location)
  tracker.watch(mirror.stateFile)
  const current = await mirror.current()
  if (!current)
    throw new GatehouseError(
      'unavailable',
      msg('`{label}` has not been fetched yet.', { label }),
      'Update it to see its plugins.',
    )
  return { ...current, catalog: await catalogs.read(current.root) }
}

export function marketplaceStatus({ name, subscription: { source }, copy }: Marketplace): MarketplaceStatus {
  const identity = { name, source: addressOf(source), kind: source.kind, ref: refOf(source) }
  if (!copy.ok) return { ...identity, entryCount: 0, problem: copy.problem }
  const { catalog, commit, fetchedAt } = copy.value
  return {
    ...identity,
    description: catalog.description,
    entryCount: catalog.entryCount,
    commit,
    fetchedAt,
    problem: catalog.problem,
  }
}
