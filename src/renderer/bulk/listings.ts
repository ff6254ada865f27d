import type { Listing } from '#shared/marketplaces.ts'
import { useHost } from '../host/mirror.ts'
import { useCatalog } from '../marketplace/catalog.ts'
import { installInput } from '../marketplace/use-install.ts'
import { offerReview } from '../trust/offer-review.tsx'
import type { Bulk, BulkAction } from '../widgets/bulk-bar.tsx'

export function useListingBulk(): Bulk<Listing> {
  const catalog = useCatalog()
  const plugins = useHost(({ workspace }) => workspace.plugins)
  const install: BulkAction<Listing> = {
    label: 'Install and review',
    suits: ({ id, installable }) => installable && !plugins.some((plugin) => plugin.id === id),
    run: async (rows, batch) => {
      const installed = await batch.run('plugins.install', rows, installInput)
      offerReview(installed.map(({ value }) => value))
    },
  }
  return { all: catalog?.ok ? catalog.value : [], actions: [install] }
}
