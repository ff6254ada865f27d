import { checkPinned } from '../../marketplace/git-location.ts'
import { inspectionOf, listingsOf } from '../../marketplace/listings.ts'
import { obtain } from '../../marketplace/obtain.ts'
import { findOffer, supplyOf } from '../../marketplace/offer.ts'
import { withScratch } from '../../storage/scratch.ts'
import type { Handlers } from '../call.ts'
import { addMarketplace, removeMarketplace, updateMarketplace } from '../workflows/marketplaces.ts'

export const marketplaceHandlers: Handlers<'marketplaces.'> = {
  'marketplaces.add': addMarketplace,
  'marketplaces.update': updateMarketplace,
  'marketplaces.remove': removeMarketplace,
  'marketplaces.listings': async ({ homes, workspace }) => {
    const lists = await Promise.all(
      workspace.marketplaces.map((marketplace) => listingsOf(homes, marketplace, workspace.requiresPins)),
    )
    return lists.flat()
  },
  'marketplaces.inspect': async ({ homes, workspace, environment }, { plugin }, call) => {
    const supply = await supplyOf(findOffer(workspace.marketplaces, plugin))
    if (supply.kind === 'remote' && workspace.requiresPins) checkPinned(supply.location)
    return withScratch(homes.gatehouse, async (scratch) => {
      return inspectionOf(await obtain(supply, scratch, await environment(), call), supply.declared)
    })
  },
}
