import { join } from 'node:path'
import { z } from 'zod'
import { provenanceSchema } from '#shared/plugins.ts'
import { declarationsSchema, slug } from '../manifest/manifest.ts'
import { listFolder, removeTree, statIfPresent } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { addMarker, markedBy, markerOf, readMarkers, removeMarker } from '../storage/markers.ts'
import { Store, unchanged } from '../storage/store.ts'

const revisionSchema = z.object({
  /** Its folder in the store. No name is used twice, so a grant for one revision never covers another. */
  folder: z.string().regex(/^[a-z0-9][a-z0-9-]*$/),
  /** The catalog's name for the plugin when this revision was fetched. */
  name: z.string(),
  version: z.string().optional(),
  description: z.string().optional(),
  declared: declarationsSchema,
  provenance: provenanceSchema,
  /** The folders that are git submodules, and were empty when it was copied. */
  unfetched: z.array(z.string()).optional(),
  storedAt: z.number(),
})
export type Revision = z.infer<typeof revisionSchema>

/** Where an agent loads a plugin: in every folder or in none, but for the projects that have a switch of their own. */
const reachSchema = z.object({ everywhere: z.boolean(), projects: z.record(z.string(), z.boolean()) })
export type Reach = z.infer<typeof reachSchema>

/** The agent that had installed a plugin, and its key there. Earlier releases stored only the first three. */
export const adoptionSchema = z.object({
  agent: z.enum(['grok', 'claude']),
  key: z.string(),
  configFolder: z.string().optional(),
  member: z.string().optional(),
  /** The name, folder and digest of the agent's own copy. */
  name: z.string().optional(),
  root: z.string().optional(),
  digest: z.string().optional(),
  reach: reachSchema.optional(),
  /** While `waiting` the agent runs its own copy. From `leaving`, when its records are being taken, it gets ours. */
  stage: z.enum(['waiting', 'leaving', 'handed-over']).optional(),
})
export type Adoption = z.infer<typeof adoptionSchema>

const installSchema = z.object({
  id: z.string(),
  name: z.string(),
  key: z.string().regex(/^[a-z0-9][a-z0-9-]*$/),
  marketplace: z.string().optional(),
  /** Where newer versions come from: the marketplace's address, or the plugin's own. */
  upstream: z.object({
    source: z.string(),
    ref: z.string().optional(),
    subdir: z.string().optional(),
  }),
  adopted: adoptionSchema.optional(),
  enabled: z.boolean(),
  current: revisionSchema,
  /** Staged for review. It never runs. */
  pending: revisionSchema.optional(),
  /** Kept for a rollback. */
  previous: revisionSchema.optional(),
  /** The digest of a version that the user chose to skip. */
  skipped: z.string().optional(),
})
export type Install = z.infer<typeof installSchema>

const registrySchema = z.object({ installs: z.array(installSchema).default([]) })

export function registry(homes: Homes): Store<z.infer<typeof registrySchema>> {
  return new Store(join(homes.gatehouse, 'installs.json'), registrySchema, [unchanged, unchanged, unchanged])
}

export function storeFolder(homes: Homes): string {
  return join(homes.gatehouse, 'store')
}

export function rootOf(homes: Homes, { folder }: Revision): string {
  return join(storeFolder(homes), folder)
}

/** A readable folder name that depends on `identity` alone. */
export function folderName(name: string, identity: string): string {
  return `${slug(name)}-${sha256(identity).slice(0, 12)}`
}

export function revisionsOf({ current, pending, previous }: Install): Revision[] {
  return [current, pending, previous].filter((revision) => revision !== undefined)
}

function disposableFolder(homes: Homes): string {
  return join(homes.gatehouse, 'disposable')
}

/** Lets `sweepStore` delete a revision once no record names it. It is marked only under the registry's lock. */
export function setDisposable(homes: Homes, { folder }: Revision, disposable: boolean): Promise<void> {
  const change = disposable ? addMarker : removeMarker
  return change(disposableFolder(homes), markerOf(folder))
}

/**
 * Deletes the revisions that were dropped, and those whose install was cut short. That no record names a folder is
 * not enough, since the records may have been lost.
 */
export function sweepStore(homes: Homes): Promise<void> {
  const store = registry(homes)
  return store.update(async ({ installs }) => {
    if (!(await statIfPresent(store.file))) return
    const kept = new Set(installs.flatMap(revisionsOf).map(({ folder }) => folder))
    const markers = await readMarkers(disposableFolder(homes))
    const isDisposable = markedBy(markers)
    for (const name of await listFolder(storeFolder(homes)))
      if (!kept.has(name) && isDisposable(name)) await removeTree(join(storeFolder(homes), name))
    for (const marker of markers) await removeMarker(disposableFolder(homes), marker)
  })
}
