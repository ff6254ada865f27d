import { checkPinned } from '../../marketplace/git-location.ts'
import { inspectionOf, listingsOf } from '../../marketplace/listings.ts'
import { obtain } from '../../marketplace/obtain.ts'
import { findOffer, supplyOf } from '../../marketplace/offer.ts'
import { withScratch } from '../../storage/scratch.ts'
import type { Handlers } from '../call.ts'
import {
  addMarketplace,
  removeMarketplace,
  requiresPins,
  updateMarketplace,
} from '../workflows/marketplaces.ts'

export const marketplaceHandlers: Handlers<'marketplaces.'> = {
  'marketplaces.add': addMarketplace,
  'marketplaces.update': updateMarketplace,
  'marketplaces.remove': removeMarketplace,
  'marketplaces.listings': async (host) => {
    const lists = await Promise.all(
      host.workspace.marketplaces.map((marketplace) => listingsOf(marketplace, requiresPins(host))),
    )
    return lists.flat()
  },
  'marketplaces.inspect': async (host, { plugin }, call) => {
    const supply = await supplyOf(findOffer(host.workspace.marketplaces, plugin))
    if (supply.kind === 'remote' && requiresPins(host)) checkPinned(supply.location)
    return withScratch(host.homes.gatehouse, async (scratch) => {
      const { content, origin } = await obtain(supply, scratch, await host.environment(), call)
      return inspectionOf(content, supply.declared, origin.commit)
    })
  },
}
