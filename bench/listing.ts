import { listingsOf } from '#main/marketplace/listings.ts'
import { inSandbox, openHost } from './bench-host.ts'
import { writeCatalog } from './catalog.ts'
import { type Figure, median, timedAsync } from './figure.ts'

const rounds = 9

/** Each round is a new host, so the catalog is read and checked from its file every time. */
function timeListing(length: number): Promise<number> {
  return inSandbox(async (sandbox) => {
    sandbox.configure({ marketplace: { sources: [{ name: 'large', path: writeCatalog(sandbox, length) }] } })
    const { result, milliseconds } = await timedAsync(async () => {
      const host = await openHost(sandbox, 'one-shot')
      return { host, listings: await listingsOf(host.homes, host.workspace.marketplaces[0]!, false) }
    })
    await result.host.stop()
    if (result.listings.length !== length)
      throw new Error(`${result.listings.length} of ${length} entries were listed.`)
    return milliseconds
  })
}

export async function benchListing(): Promise<Figure[]> {
  const pairs: [number, number][] = []
  for (let round = 0; round <= rounds; round++)
    pairs.push([await timeListing(10_000), await timeListing(1000)])
  const [large, small] = [0, 1].map((at) => median(pairs.slice(1).map((pair) => pair[at]!))) as [
    number,
    number,
  ]
  return [
    { name: 'Listing 10,000 entries, beside 1,000 (ms)', value: large, baseline: small },
    { name: 'The same, as a ratio', value: large / small, atMost: 12 },
  ]
}
