import { listingsOf } from '../../marketplace/listings.ts'
import type { Handlers } from '../call.ts'
import { inspect, readListingFiles } from '../workflows/inspect.ts'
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
  'marketplaces.inspect': inspect,
  'marketplaces.files': readListingFiles,
}
