import { join } from 'node:path'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Declarations } from '../manifest/manifest.ts'
import { type RelativePath, resolveInside } from '../manifest/relative-path.ts'
import { isFolder } from '../storage/files.ts'
import type { CatalogEntry } from './catalog-entry.ts'
import type { GitLocation } from './git-location.ts'
import type { Copy, Marketplace } from './marketplace.ts'
import { addressOf } from './source.ts'

/** One entry of one marketplace. */
export interface Offer {
  id: string
  marketplace: Marketplace
  copy: Copy
  entry: CatalogEntry
}

/** Where a plugin's files can be had: in a folder on this computer, or by fetching them. */
export type Supply = { declared: Declarations } & (
  | {
      kind: 'here'
      root: string
      /** The folder of the marketplace that holds it, to whose other files it may link. */
      marketplace?: string
      origin: { source: string; ref?: string; commit?: string; subdir?: string }
    }
  | { kind: 'remote'; location: GitLocation }
)

export function offersOf(marketplace: Marketplace): Offer[] {
  if (!marketplace.copy.ok) return []
  const copy = marketplace.copy.value
  return copy.catalog.entries.map((entry) => ({
    id: `${entry.name}@${marketplace.name}`,
    marketplace,
    copy,
    entry,
  }))
}

/** Finds `name@marketplace`, or a name that only one marketplace offers. */
export function findOffer(marketplaces: readonly Marketplace[], wanted: string): Offer {
  const matches = marketplaces
    .flatMap(offersOf)
    .filter(({ id, entry }) => [id, entry.name].some((name) => name.toLowerCase() === wanted.toLowerCase()))
  const ids = [...new Set(matches.map(({ id }) => id))]
  const offer = matches.find(({ id }) => id === wanted) ?? (ids.length === 1 ? matches[0] : undefined)
  if (offer) return offer
  if (ids.length > 1)
    throw new GatehouseError(
      'ambiguous',
      msg('Several marketplaces offer `{wanted}`.', { wanted }),
      msg('Choose one of {list}.', { list: ids.join(', ') }),
    )
  const named = marketplaces.find(({ name }) => wanted.endsWith(`@${name}`))
  if (named) unwrap(named.copy)
  throw new GatehouseError(
    'not-found',
    msg('No marketplace offers `{wanted}`.', { wanted }),
    'See `gatehouse plugin list --available`.',
  )
}

export async function supplyOf({ marketplace, copy, entry }: Offer): Promise<Supply> {
  const { place, declared } = unwrap(entry.plan)
  const { source } = marketplace.subscription
  if (place.kind === 'remote') {
    if (
      place.location.url.startsWith('file:') &&
      source.kind === 'git' &&
      !source.location.url.startsWith('file:')
    ) {
      throw new GatehouseError(
        'refused',
        'A marketplace on the network cannot install from a repository on this computer.',
      )
    }
    return { kind: 'remote', location: place.location, declared }
  }
  const ref = source.kind === 'git' ? source.location.ref : undefined
  const origin = { source: addressOf(source), ref, commit: copy.commit, subdir: place.path || undefined }
  return {
    kind: 'here',
    root: await folderInside(copy.root, place.path, 'the marketplace'),
    marketplace: copy.root,
    origin,
    declared,
  }
}

export async function folderInside(root: string, path: RelativePath, container: string): Promise<string> {
  const real = await resolveInside(root, path)
  if (real !== undefined && (await isFolder(join(root, real)))) return join(root, real)
  throw new GatehouseError(
    'not-found',
    msg('Its folder {path} is missing from {container}.', { path, container }),
  )
}
