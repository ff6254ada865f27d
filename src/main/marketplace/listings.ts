import { join } from 'node:path'
import pLimit from 'p-limit'
import { z } from 'zod'
import { byKind } from '#shared/components.ts'
import { attempt, descriptionOf, messageOf } from '#shared/errors.ts'
import { inEnglish, warningFields } from '#shared/i18n/translatable.ts'
import type { Inspection, Listing } from '#shared/marketplaces.ts'
import { digestOf, Hasher } from '../manifest/digest.ts'
import type { Declarations } from '../manifest/manifest.ts'
import { readJson } from '../storage/documents.ts'
import { readText } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { withScratch } from '../storage/scratch.ts'
import { checkPinned } from './git-location.ts'
import type { Marketplace } from './marketplace.ts'
import { type Obtained, readLocal, unfetchedWarnings } from './obtain.ts'
import { type Offer, offersOf, supplyOf } from './offer.ts'

const longestReadme = 100_000

const previewsSchema = z.object({
  version: z.literal(1),
  plugins: z.record(
    z.string(),
    z.object({ sha: z.string().optional(), components: z.record(z.string(), z.array(z.unknown())) }),
  ),
})
type Previews = z.infer<typeof previewsSchema>['plugins']

/** Every entry, with what is in it or why it cannot be installed. */
export async function listingsOf(
  homes: Homes,
  marketplace: Marketplace,
  requirePin: boolean,
): Promise<Listing[]> {
  if (!marketplace.copy.ok) return []
  const previews = await readPreviews(marketplace.copy.value.root)
  return pLimit(16).map(offersOf(marketplace), (offer) => listingOf(homes, offer, previews, requirePin))
}

/** The preview file is a courtesy, so one that is broken or of another version counts as absent. */
async function readPreviews(root: string): Promise<Previews> {
  for (const folder of ['.grok-plugin', '.claude-plugin']) {
    const read = await attempt(() => readJson(join(root, folder, 'plugin-index.json'), previewsSchema))
    if (read.ok && read.value) return read.value.plugins
  }
  return {}
}

async function listingOf(
  homes: Homes,
  offer: Offer,
  previews: Previews,
  requirePin: boolean,
): Promise<Listing> {
  const { id, entry, marketplace } = offer
  const place = entry.plan.ok ? entry.plan.value.place : undefined
  const remote = place?.kind === 'remote' ? place.location : undefined
  const listing = { id, name: entry.name, marketplace: marketplace.name, ...entry.details, remote }

  const looked = await attempt(async (): Promise<Partial<Listing>> => {
    const supply = await supplyOf(offer)
    if (supply.kind === 'remote') {
      if (requirePin) checkPinned(supply.location)
      const preview = previews[entry.name]
      const current = preview?.sha !== undefined && preview.sha === supply.location.sha
      return current ? { advertised: byKind((kind) => preview.components[kind]?.length ?? 0) } : {}
    }
    const { parts, manifest } = await readLocal(supply, (work) => withScratch(homes.gatehouse, work))
    return {
      description: listing.description ?? manifest?.description,
      version: manifest?.version ?? listing.version,
      counts: byKind((kind) => parts.filter(({ component }) => component.kind === kind).length),
    }
  })
  if (looked.ok) return { ...listing, ...looked.value, installable: true }
  const translatable = descriptionOf(looked.problem)
  return { ...listing, installable: false, problem: inEnglish(translatable), translatable }
}

export async function inspectionOf(
  { content, origin: { commit }, unfetched }: Obtained,
  declared: Declarations,
): Promise<Inspection> {
  const { tree, parts } = content
  const warnings = [...content.translatableWarnings, ...unfetchedWarnings(unfetched)]
  const file = tree.files.find(({ path }) => /^readme(\.md)?$/i.test(path))
  const readme = file && (await attempt(() => readText(join(tree.root, file.path))))
  return {
    digest: digestOf(await new Hasher().contentsOf(tree), declared),
    readme: readme?.ok ? readme.value?.slice(0, longestReadme) : undefined,
    commit,
    fileCount: tree.files.length,
    components: parts.map(({ component }) => component),
    ...warningFields(readme && !readme.ok ? [...warnings, messageOf(readme.problem)] : warnings),
  }
}
