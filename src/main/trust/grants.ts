import { join } from 'node:path'
import { z } from 'zod'
import { attempt, createProblem, GatehouseError, hintOf, type Outcome, withHint } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type Rights, rightsSchema } from '#shared/rights.ts'
import type { Contents } from '../manifest/digest.ts'
import type { Plugin } from '../plugins/plugin.ts'
import type { FileCache } from '../storage/file-cache.ts'
import type { Homes } from '../storage/homes.ts'
import { addMarker, markedBy, markerName, markerOf, readMarkers } from '../storage/markers.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { Store, unchanged } from '../storage/store.ts'
import {
  approvedFilesStore,
  contentsSchema,
  forgetApprovedFiles,
  saveApprovedFiles,
} from './approved-files.ts'
import { migrateGrantsFromV1 } from './grants-v1.ts'
import { migrateGrantsFromV2 } from './grants-v2.ts'
import { revocationsFolder, unmarkRevoked } from './revocations.ts'
import { switchKeys, switchStore } from './switch-store.ts'
import { allOff, allOn, type Switches, switchesSchema } from './switches.ts'
import { parseTrustedRoots, setRootTrusted, trustedRootsFile } from './trusted-roots.ts'

const grantSchema = z.object({
  digest: z.string(),
  /** Only as an earlier release stored it, or once it has been fetched from `approvedFilesStore`. */
  contents: contentsSchema.optional(),
  grantedAt: z.number(),
})
export type Grant = z.infer<typeof grantSchema>

const grantsSchema = z.object({
  grants: z.record(z.string(), grantSchema).default({}),
  /** The keys that switches.json should have. Without this, losing that file would switch everything on. */
  switched: z.array(z.string()).default([]),
  /** The files that `revoked/` should have. Without this, losing that folder would trust the user's own work again. */
  revoked: z.array(z.string().regex(markerName)).default([]),
  /** The rights of sandboxed plugins, under the keys of their switches. They are here so that no grant outlives them. */
  sandboxes: z.record(z.string(), rightsSchema).default({}),
  /** What a migration has found that belongs in switches.json. It is never written here. */
  switchesToMove: z.record(z.string(), switchesSchema).optional(),
})
type Grants = z.infer<typeof grantsSchema>

/** A root is trusted only while both agree: its line in Grok's file, and our record of what was approved. */
export interface TrustRecords {
  roots: Set<string>
  grants: Record<string, Grant>
  isRevoked: (root: string) => boolean
  switches: Record<string, Switches>
  sandboxes: Record<string, Rights>
  /** Set if something is on record in only one of its two places. See `repairTrustRecords`. */
  needsRepair?: boolean
}

/** What those records say of one plugin. */
export interface TrustRecord {
  /** Whether its root has a line in Grok's file. */
  listed: boolean
  revoked: boolean
  grant: Grant | undefined
  switches: Switches | undefined
  rights: Rights | undefined
}

export function grantsFile(homes: Homes): string {
  return join(homes.gatehouse, 'grants.json')
}

function grantStore(homes: Homes): Store<Grants> {
  return new Store(grantsFile(homes), grantsSchema, [
    (content) => migrateGrantsFromV1(homes, content),
    (content) => migrateGrantsFromV2(homes, content),
    // An earlier release knows no sandboxes, and would give those plugins full rights.
    unchanged,
  ])
}

function updateGrants(homes: Homes, change: (data: Grants) => unknown): Promise<void> {
  return grantStore(homes).update(async (data) => {
    const { switchesToMove } = data
    if (switchesToMove)
      await switchStore(homes).update(({ plugins }) => Object.assign(plugins, switchesToMove))
    delete data.switchesToMove
    const before = Object.values(data.grants)
    for (const grant of before) {
      if (grant.contents) await saveApprovedFiles(homes, grant.digest, grant.contents)
      delete grant.contents
    }
    await change(data)
    const kept = new Set(Object.values(data.grants).map(({ digest }) => digest))
    for (const { digest } of before) if (!kept.has(digest)) await forgetApprovedFiles(homes, digest)
  })
}

export async function readTrustRecords(
  homes: Homes,
  tracker: ReadTracker,
  found: readonly Plugin[],
): Promise<Outcome<TrustRecords>> {
  const [store, switchesFile] = [grantStore(homes), switchStore(homes).file]
  const { cache } = tracker
  tracker.watch([store.file, switchesFile, revocationsFolder(homes), trustedRootsFile(homes)])
  const records = await attempt(async () => {
    const roots = await cache.read(trustedRootsFile(homes), parseTrustedRoots)
    const { grants, switched, revoked, sandboxes, switchesToMove } = await store.read(cache)
    const plugins = { ...(await readSwitches(homes, cache)), ...switchesToMove }
    const lost = switched.filter((key) => !Object.hasOwn(plugins, key))
    const affected =
      lost.length === 0
        ? []
        : found.filter(
            (plugin) => switchKeys(plugin).some((key) => lost.includes(key)) && !entryOf(plugin, plugins),
          )
    if (affected.length > 0)
      tracker.report(
        createProblem(
          'invalid-file',
          msg('{switchesFile} has lost the switches of {list}, so all of their components are off.', {
            switchesFile,
            list: affected.map(({ id }) => id).join(', '),
          }),
          'Restore the file, or set the switches again with `gatehouse plugin trust`.',
        ),
      )
    const switches = { ...Object.fromEntries(lost.map((key) => [key, allOff])), ...plugins }
    const detailed = await withApprovedFiles(homes, grants, found, tracker)
    const marked = await readMarkers(revocationsFolder(homes))
    const markers = new Set([...marked, ...revoked])
    const needsRepair =
      switchesToMove !== undefined ||
      markers.size > Math.min(marked.length, revoked.length) ||
      Object.keys(plugins).length > switched.length - lost.length
    return {
      roots,
      grants: detailed,
      switches,
      sandboxes,
      needsRepair,
      isRevoked: markedBy(markers),
    }
  })
  if (!records.ok)
    tracker.report(
      withHint(records.problem, hintOf(records.problem) ?? 'No plugin is trusted until it can be read.'),
    )
  return records
}

/** Adds the files that were approved to the grant of each plugin that has changed since. */
async function withApprovedFiles(
  homes: Homes,
  grants: Grants['grants'],
  found: readonly Plugin[],
  tracker: ReadTracker,
): Promise<Grants['grants']> {
  let detailed = grants
  for (const { root, files } of found) {
    const grant = grants[root]
    if (!grant || grant.contents || !files.ok || files.value.contentDigest?.digest === grant.digest) continue
    const approved = await tracker.stored(approvedFilesStore(homes, grant.digest))
    detailed = { ...detailed, [root]: { ...grant, ...approved } }
  }
  return detailed
}

async function readSwitches(homes: Homes, cache?: FileCache): Promise<TrustRecords['switches']> {
  const read = await attempt(() => switchStore(homes).read(cache))
  if (read.ok) return read.value.plugins
  throw GatehouseError.from(
    withHint(
      read.problem,
      'No plugin is trusted until it can be read. Restore it, or delete it and set the switches again.',
    ),
  )
}

/**
 * Puts each revocation, and the fact that a plugin has switches, on record twice, so that one file can be lost. It also
 * saves a migrated version 1, which names a hook by a position that means another once the plugin is edited.
 */
export function repairTrustRecords(homes: Homes): Promise<void> {
  return updateGrants(homes, async (data) => {
    const marked = await readMarkers(revocationsFolder(homes))
    for (const marker of data.revoked)
      if (!marked.includes(marker)) await addMarker(revocationsFolder(homes), marker)
    data.revoked = [...new Set([...data.revoked, ...marked])]
    data.switched = [...new Set([...data.switched, ...Object.keys(await readSwitches(homes))])]
  })
}

/** Under the lock, or a repair would copy the revocation back from whichever place still has it. */
export function clearRevocation(homes: Homes, root: string): Promise<void> {
  return updateGrants(homes, async (data) => {
    data.revoked = data.revoked.filter((marker) => marker !== markerOf(root))
    await unmarkRevoked(homes, root)
  })
}

export function trustRecordOf(plugin: Plugin, records: TrustRecords): TrustRecord {
  const { root, ownWork } = plugin
  return {
    listed: records.roots.has(root),
    revoked: records.isRevoked(root),
    grant: ownWork ? undefined : records.grants[root],
    switches: entryOf(plugin, records.switches),
    rights: entryOf(plugin, records.sandboxes),
  }
}

function entryOf<Entry>(plugin: Plugin, entries: Record<string, Entry>): Entry | undefined {
  return switchKeys(plugin)
    .map((key) => entries[key])
    .find(Boolean)
}

/** `change` gets the switches as they are on disk, so that two changes at once both take effect. */
export async function changeSwitches(
  homes: Homes,
  plugin: Plugin,
  change: (switches: Switches) => Switches,
): Promise<void> {
  const keys = switchKeys(plugin)
  await updateGrants(homes, async ({ switched }) => {
    // Fails with the next step, where the update below would only name the fault.
    await readSwitches(homes)
    const fallback = keys.some((key) => switched.includes(key)) ? allOff : allOn
    const kept = await switchStore(homes).update(({ plugins }) => {
      const before = entryOf(plugin, plugins) ?? fallback
      const after = change(before)
      if (after !== before) plugins[keys[0]] = after
      return Object.hasOwn(plugins, keys[0])
    })
    if (kept && !switched.includes(keys[0])) switched.push(keys[0])
  })
}

/** Like its switches, a plugin's rights hold for every version, trusted or not. `undefined` stands for full rights. */
export function changeRights(
  homes: Homes,
  plugin: Plugin,
  change: (rights: Rights | undefined) => Rights | undefined,
): Promise<void> {
  const keys = switchKeys(plugin)
  return updateGrants(homes, ({ sandboxes }) => {
    const rights = change(entryOf(plugin, sandboxes))
    for (const key of keys) delete sandboxes[key]
    if (rights) sandboxes[keys[0]] = rights
  })
}

export async function forgetSwitches(homes: Homes, plugin: Plugin): Promise<void> {
  const keys = switchKeys(plugin)
  await updateGrants(homes, async (data) => {
    data.switched = data.switched.filter((key) => !keys.includes(key))
    await switchStore(homes).update(({ plugins }) => keys.forEach((key) => delete plugins[key]))
  })
}

export async function saveGrant(
  homes: Homes,
  root: string,
  { digest, contents }: { digest: string; contents: Contents },
): Promise<void> {
  // The record goes first: a line alone would be trust without a digest, to anything that reads only lines.
  await updateGrants(homes, async ({ grants }) => {
    await saveApprovedFiles(homes, digest, contents)
    grants[root] = { digest, grantedAt: Date.now() }
  })
  await setRootTrusted(homes, root, true)
  await clearRevocation(homes, root)
}

/** Either half is enough to end the trust, so both are tried even if one file is broken. */
export async function removeGrant(homes: Homes, root: string): Promise<void> {
  try {
    await setRootTrusted(homes, root, false)
  } finally {
    await updateGrants(homes, ({ grants }) => delete grants[root])
  }
}

/** Grok knows no digests, so a line must go once the files differ. The record stays, to show what changed. */
export function suspendGrant(homes: Homes, root: string, { grantedAt }: Grant): Promise<void> {
  return updateGrants(homes, async ({ grants }) => {
    if (grants[root]?.grantedAt === grantedAt) await setRootTrusted(homes, root, false)
  })
}
