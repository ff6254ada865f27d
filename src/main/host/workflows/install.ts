import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError, hintOf, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import type { Dependency } from '../../manifest/dependencies.ts'
import { checkPinned } from '../../marketplace/git-location.ts'
import { checkSourceAllowed } from '../../marketplace/marketplace.ts'
import { findOffer, type Offer, supplyOf } from '../../marketplace/offer.ts'
import { folderName, type Install, registry } from '../../marketplace/registry.ts'
import { addressOf, nameFromSource, parseSource, type Source } from '../../marketplace/source.ts'
import { type Staged, type StageRequest, withStaged } from '../../marketplace/stage.ts'
import { type Task, throwIfCancelled } from '../../storage/task.ts'
import { afterEffect, type NextStep, type Uses } from '../call.ts'
import { statusAfterChange } from './plugin-lookup.ts'

export type Order = StageRequest &
  Pick<Install, 'marketplace' | 'upstream' | 'adopted'> & {
    enabled?: boolean
    /** Set where no marketplace vouches for it, so that policy has to judge the source itself. */
    direct?: Source
  }

export type StagingParts = Uses<'homes' | 'workspace' | 'environment'>

export function installId(name: string, marketplace: string | undefined): string {
  return `${name}@${marketplace ?? 'direct'}`
}

/** An install is neither enabled nor trusted. */
export async function install(
  context: StagingParts,
  { plugin, digest }: Input<'plugins.install'>,
  task: Task,
): Promise<NextStep<PluginStatus>> {
  const order = await orderFor(context, plugin)
  const { id, dependencies } = await addToStore(context, { ...order, digest }, task)
  if (dependencies.length === 0) return statusAfterChange(id)
  // In a later step, so that one which the same batch names is installed as it was asked for.
  return afterEffect(async () => {
    await addDependencies(context, order.marketplace, dependencies, task)
    return statusAfterChange(id)
  })
}

/**
 * As in Claude Code, a plugin brings along what it needs from its own marketplace. Each still has its own gates to
 * pass. One that cannot be had is no reason to lose the plugin, whose readiness then names it.
 */
async function addDependencies(
  context: StagingParts,
  marketplace: string | undefined,
  dependencies: readonly Dependency[],
  task: Task,
): Promise<void> {
  if (marketplace === undefined) return
  const seen = new Set((await registry(context.homes).read()).installs.map(({ id }) => id))
  // Installing one may add more to this list.
  const wanted = [...dependencies]
  for (const dependency of wanted) {
    const id = installId(dependency.name, marketplace)
    if (seen.has(id) || (dependency.marketplace ?? marketplace) !== marketplace) continue
    seen.add(id)
    const added = await attempt(async () =>
      addToStore(context, await orderFromOffer(findOffer(context.workspace.marketplaces, id)), task),
    )
    throwIfCancelled(task.signal)
    if (added.ok) wanted.push(...added.value.dependencies)
  }
}

/** The record is written last, so an install that is cut short has not happened. */
export function addToStore(
  context: StagingParts,
  order: Order,
  task: Task,
): Promise<{ id: string; dependencies: Dependency[] }> {
  const { marketplace, upstream, adopted, enabled = false } = order
  return stage(context, order, task, ({ revision, dependencies, moveIntoStore }) =>
    registry(context.homes).update(async ({ installs }) => {
      const { name } = revision
      const id = installId(name, marketplace)
      if (installs.some((other) => other.id === id)) {
        throw new GatehouseError(
          'conflict',
          msg('`{id}` is already installed.', { id }),
          msg('Run `gatehouse plugin update {id}` for a newer version.', { id }),
        )
      }
      await moveIntoStore()
      installs.push({
        id,
        name,
        key: folderName(name, id),
        marketplace,
        upstream,
        adopted,
        enabled,
        current: revision,
      })
      return { id, dependencies }
    }),
  )
}

export async function stage<T>(
  { homes, workspace, environment }: StagingParts,
  order: Order,
  task: Task,
  use: (staged: Staged) => Promise<T>,
): Promise<T> {
  if (order.direct) checkSourceAllowed(workspace.policy, order.direct)
  const remote = order.supply.kind === 'remote' ? order.supply.location : undefined
  if (remote && workspace.requiresPins) checkPinned(remote)
  return withStaged({ homes, env: remote ? await environment() : {} }, order, task, use)
}

async function orderFor({ homes, workspace }: Uses<'homes' | 'workspace'>, wanted: string): Promise<Order> {
  // A plugin's name has no slash, colon or leading dot. A bare word is a folder only if no catalog offers it.
  if (/[/\\:]|^[.~]/.test(wanted)) return orderFromSource(await parseSource(wanted, homes))
  const offer = await attempt(() => findOffer(workspace.marketplaces, wanted))
  if (offer.ok) return orderFromOffer(offer.value)
  const source = offer.problem.code === 'not-found' && (await attempt(() => parseSource(wanted, homes)))
  if (source && source.ok) return orderFromSource(source.value)
  throw GatehouseError.from(offer.problem)
}

export async function orderFromOffer(offer: Offer): Promise<Order> {
  const {
    entry: { name, details },
    marketplace,
  } = offer
  const supply = await attempt(() => supplyOf(offer))
  if (!supply.ok)
    throw new GatehouseError(
      supply.problem.code,
      msg('`{id}` cannot be installed. {cause}', { id: offer.id, cause: messageOf(supply.problem) }),
      hintOf(supply.problem),
    )
  const upstream = { source: addressOf(marketplace.subscription.source) }
  return { name, fallbackName: name, supply: supply.value, details, marketplace: marketplace.name, upstream }
}

export function orderFromSource(source: Source): Order {
  const common = { name: undefined, fallbackName: nameFromSource(source), direct: source }
  if (source.kind === 'folder') {
    const origin = { source: source.path }
    return { ...common, supply: { kind: 'here', root: source.path, origin, declared: {} }, upstream: origin }
  }
  const { url, sha, ref, subdir } = source.location
  return {
    ...common,
    supply: { kind: 'remote', location: source.location, declared: {} },
    upstream: { source: url, ref: sha ?? ref, subdir },
  }
}
