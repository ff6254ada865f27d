import { join } from 'node:path'
import { z } from 'zod'
import { installScriptSchema, type PackageStatus, packageStatusSchema } from '#shared/packages.ts'
import { describeEndpoint, type Endpoint } from '../config/server-definition.ts'
import { folderVariable, variablesIn } from '../config/variables.ts'
import { removeTree } from '../storage/files.ts'
import { isSameData, sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

const revisionSchema = z.object({
  name: z.string(),
  version: z.string(),
  integrity: z.string().optional(),
  /** Of npm's lock file, of the bundle, or else of the reference that another program fetches. */
  digest: z.string(),
  publisher: z.string().optional(),
  /** Its name under `packages/`, if we keep its files. */
  folder: z.string().optional(),
  /** The program that was asked for, where that is not the one that npx would choose. */
  bin: z.string().optional(),
  /** Each as `name@version`. */
  dependencies: z.array(z.string()),
  scripts: z.array(installScriptSchema),
  scriptsRan: z.boolean(),
  storedAt: z.number(),
  /** The part of the server's definition that belongs to this version, and is exchanged with it. */
  runs: z.object({ command: z.string(), args: z.array(z.string()), env: z.record(z.string(), z.string()) }),
})
export type Revision = z.infer<typeof revisionSchema>

const installSchema = z.object({
  via: packageStatusSchema.shape.via,
  /** The listing that it came from, and the address or package of its way there. */
  origin: z.object({ listing: z.string(), target: z.string() }).optional(),
  /** The npm tag that updates follow, if not `latest`. */
  tag: z.string().optional(),
  /** What a bundle's form was given, to fill in its next version. Of secrets, only the keys. */
  answers: z
    .object({ values: z.record(z.string(), z.array(z.string())), secrets: z.array(z.string()) })
    .optional(),
  current: revisionSchema,
  previous: revisionSchema.optional(),
  pending: revisionSchema.optional(),
  /** A version that is not offered again. */
  skipped: z.string().optional(),
})
export type Install = z.infer<typeof installSchema>

const schema = z.object({ installs: z.record(z.string(), installSchema).default({}) })
export type Installs = z.infer<typeof schema>['installs']

/** By each server's key, the package that it was installed from. */
export function installStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'server-installs.json'), schema)
}

export function packageFolder(homes: Homes, folder: string): string {
  return join(homes.gatehouse, 'packages', folder)
}

export function sealFile(root: string): string {
  return `${root}.seal`
}

/** For what a runtime would otherwise build inside the install. */
export function workFolder(root: string): string {
  return `${root}.work`
}

/** Holds the bundles of one plugin, unpacked. */
export function pluginBundlesFolder(homes: Homes, pluginKey: string): string {
  return join(homes.gatehouse, 'plugin-bundles', sha256(pluginKey).slice(0, 16))
}

/** A record outlives a definition that the user has since replaced, and then says nothing of it. */
export function isInstallOf({ current }: Install, endpoint: Endpoint): boolean {
  if (endpoint.transport !== 'stdio') return false
  if (current.folder) return variablesIn(describeEndpoint(endpoint)).includes(folderVariable)
  return current.runs.args.every((arg) => endpoint.args.includes(arg))
}

function revisionsOf({ current, previous, pending }: Install): Revision[] {
  return [current, previous, pending].filter((each) => each !== undefined)
}

/**
 * Replaces one record, and removes the files of each version that it no longer names. If `saveDefinition` then fails,
 * the record is put back, so that the server goes on running as it did.
 */
export async function saveInstall(
  homes: Homes,
  key: string,
  change: (install: Install | undefined) => Install | undefined,
  saveDefinition?: () => Promise<unknown>,
): Promise<void> {
  const before = await installStore(homes).update(({ installs }) => {
    const old = installs[key]
    const next = change(old)
    if (next) installs[key] = next
    else delete installs[key]
    return old
  })
  try {
    await saveDefinition?.()
  } catch (error) {
    await saveInstall(homes, key, () => before)
    throw error
  }
  for (const { folder } of before ? revisionsOf(before) : []) await discardFolder(homes, folder)
}

/** Unless a record names it. */
export async function discardFolder(homes: Homes, folder: string | undefined): Promise<void> {
  const { installs } = await installStore(homes).read()
  const used = Object.values(installs).flatMap(revisionsOf)
  if (!folder || used.some((each) => each.folder === folder)) return
  const root = packageFolder(homes, folder)
  for (const path of [sealFile(root), root, workFolder(root)]) await removeTree(path)
}

export function packageStatus(
  homes: Homes,
  { via, origin, current, previous, pending }: Install,
): PackageStatus {
  const { name, version, integrity, digest, publisher, folder, dependencies, scripts, scriptsRan } = current
  const known = new Set(dependencies.map(withoutVersion))
  return {
    via,
    name,
    version,
    integrity,
    digest,
    publisher,
    listing: origin?.listing,
    folder: folder && packageFolder(homes, folder),
    dependencyCount: dependencies.length,
    scripts,
    scriptsRan,
    previous: previous?.version,
    update: pending && {
      version: pending.version,
      digest: pending.digest,
      publisher: pending.publisher,
      newDependencies: pending.dependencies.filter((each) => !known.has(withoutVersion(each))),
      scripts: pending.scripts.map((script) => ({
        ...script,
        isNew: !scripts.some((old) => isSameData(old, script)),
      })),
      runs: isSameData(pending.runs, current.runs)
        ? undefined
        : describeEndpoint({ transport: 'stdio', ...pending.runs }),
    },
  }
}

function withoutVersion(dependency: string): string {
  return dependency.slice(0, dependency.lastIndexOf('@'))
}
