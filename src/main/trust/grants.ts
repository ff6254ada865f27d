import { join } from 'node:path'
import { z } from 'zod'
import { attempt, createProblem, type Outcome, withHint } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Plugin } from '../plugins/plugin.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import type { Survey } from '../storage/survey.ts'
import { migrateGrantsFromV1 } from './grants-v1.ts'
import { readRevocations, revocationsFolder, setRevoked } from './revocations.ts'
import { switchKeys, switchStore } from './switch-store.ts'
import { allOff, allOn, type Switches } from './switches.ts'
import { readTrustedRoots, setRootTrusted, trustedRootsFile } from './trusted-roots.ts'

const grantSchema = z.object({
  digest: z.string(),
  /** Kept so that a later difference can be shown file by file. */
  contents: z.record(z.string(), z.string()),
  grantedAt: z.number(),
})
export type Grant = z.infer<typeof grantSchema>

const grantsSchema = z.object({
  grants: z.record(z.string(), grantSchema).default({}),
  /** The keys that switches.json should have. Without this, losing that file would switch everything on. */
  switched: z.array(z.string()).default([]),
})

/** A root is trusted only while both agree: its line in Grok's file, and our record of what was approved. */
export interface TrustRecords {
  roots: Set<string>
  grants: Record<string, Grant>
  isRevoked: (root: string) => boolean
  switches: Record<string, Switches>
}

function grantStore(homes: Homes): Store<z.infer<typeof grantsSchema>> {
  return new Store(join(homes.gatehouse, 'grants.json'), grantsSchema, [
    (content) => migrateGrantsFromV1(homes, content),
  ])
}

export async function readTrustRecords(homes: Homes, survey: Survey): Promise<Outcome<TrustRecords>> {
  const [store, switchesFile] = [grantStore(homes), switchStore(homes).file]
  survey.watch([store.file, switchesFile, revocationsFolder(homes), trustedRootsFile(homes)])
  const records = await attempt(async () => {
    const roots = await readTrustedRoots(homes)
    const { grants, switched } = await store.read()
    const { plugins } = await switchStore(homes).read()
    const lost = switched.filter((key) => !Object.hasOwn(plugins, key))
    if (lost.length > 0)
      survey.report(
        createProblem(
          'invalid-file',
          msg('{switchesFile} has lost the switches of {list}, so all of their components are off.', {
            switchesFile,
            list: lost.join(', '),
          }),
          'Restore the file, or set the switches again.',
        ),
      )
    const switches = { ...Object.fromEntries(lost.map((key) => [key, allOff])), ...plugins }
    return { roots, grants, switches, isRevoked: await readRevocations(homes) }
  })
  if (!records.ok) survey.report(withHint(records.problem, 'No plugin is trusted until it can be read.'))
  return records
}

export function switchesOf(plugin: Plugin, switches: TrustRecords['switches']): Switches | undefined {
  return switchKeys(plugin)
    .map((key) => switches[key])
    .find(Boolean)
}

/** `change` gets the switches as they are on disk, so that two changes at once both take effect. */
export async function changeSwitches(
  homes: Homes,
  plugin: Plugin,
  change: (switches: Switches) => Switches,
): Promise<void> {
  const keys = switchKeys(plugin)
  await grantStore(homes).update(async ({ switched }) => {
    const fallback = keys.some((key) => switched.includes(key)) ? allOff : allOn
    const kept = await switchStore(homes).update(({ plugins }) => {
      const before = switchesOf(plugin, plugins) ?? fallback
      const after = change(before)
      if (after !== before) plugins[keys[0]] = after
      return Object.hasOwn(plugins, keys[0])
    })
    if (kept && !switched.includes(keys[0])) switched.push(keys[0])
  })
}

export async function forgetSwitches(homes: Homes, plugin: Plugin): Promise<void> {
  const keys = switchKeys(plugin)
  await grantStore(homes).update(
    (data) => (data.switched = data.switched.filter((key) => !keys.includes(key))),
  )
  await switchStore(homes).update(({ plugins }) => keys.forEach((key) => delete plugins[key]))
}

export async function saveGrant(
  homes: Homes,
  root: string,
  { digest, contents }: Omit<Grant, 'grantedAt'>,
): Promise<void> {
  // The record goes first: a line alone would be trust without a digest, to anything that reads only lines.
  await grantStore(homes).update(({ grants }) => (grants[root] = { digest, contents, grantedAt: Date.now() }))
  await setRootTrusted(homes, root, true)
  await setRevoked(homes, root, false)
}

/** Either half is enough to end the trust, so both are tried even if one file is broken. */
export async function removeGrant(homes: Homes, root: string): Promise<void> {
  try {
    await setRootTrusted(homes, root, false)
  } finally {
    await grantStore(homes).update(({ grants }) => delete grants[root])
  }
}

/** Grok knows no digests, so a line must go once the files differ. The record stays, to show what changed. */
export function suspendGrant(homes: Homes, root: string, { grantedAt }: Grant): Promise<void> {
  return grantStore(homes).update(async ({ grants }) => {
    if (grants[root]?.grantedAt === grantedAt) await setRootTrusted(homes, root, false)
  })
}
