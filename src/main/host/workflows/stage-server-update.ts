import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import type { PackageStatus } from '#shared/packages.ts'
import { bundleWay } from '../../registry/bundle-way.ts'
import { entryOf } from '../../registry/copy.ts'
import { chooseWay, waysOf } from '../../registry/entry-ways.ts'
import { discardFolder, type Revision } from '../../registry/installs.ts'
import { compareVersions, findRelease, installPackage } from '../../registry/npm.ts'
import { referenceTo, storeBundle } from '../../registry/revisions.ts'
import type { Way } from '../../registry/way.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import { changeInstall, checkFiles, findInstalled, type Installed, npmOf } from './installed-server.ts'
import { fetchBundle, fillCompletely } from './plan-install.ts'
import { findListing, updateRegistry } from './registries.ts'

type Context = Uses<'homes' | 'workspace' | 'environment' | 'copies' | 'fetch'>

interface Newest {
  version: string
  is: (staged: Revision) => boolean
  stage: () => Promise<Revision>
}

export async function checkUpdate(
  context: Context,
  { server: wanted, evenIfSkipped }: Input<'packages.checkUpdate'>,
  task: Task,
): Promise<PackageStatus> {
  const { homes } = context
  const found = await findInstalled(context, wanted)
  const { server, install } = found
  const newest = await (install.via === 'npm' ? newestOnNpm : newestListed)(context, found, task)
  const isOffered = newest && (evenIfSkipped || newest.version !== install.skipped)
  const { pending: staged } = install
  const isStaged = staged && newest?.is(staged) && (await attempt(() => checkFiles(homes, server, staged))).ok
  const pending = isOffered ? (isStaged ? staged : await newest.stage()) : undefined
  return changeInstall(homes, server.key, (now) => ({ ...now, pending })).finally(() =>
    discardFolder(homes, pending?.folder),
  )
}

export async function skipUpdate(
  context: Context,
  { server: wanted }: Input<'packages.skipUpdate'>,
): Promise<PackageStatus> {
  const { server } = await findInstalled(context, wanted)
  return changeInstall(context.homes, server.key, ({ pending, ...now }) => ({
    ...now,
    skipped: pending?.version ?? now.skipped,
  }))
}

async function newestOnNpm(context: Context, found: Installed, task: Task): Promise<Newest | undefined> {
  const { current, tag = 'latest' } = found.install
  const { name, bin } = current
  const parts = await npmOf(context, found, task)
  const release = await findRelease(parts, name, tag, { fresh: true })
  if (compareVersions(release.version, current.version) <= 0) return undefined
  return {
    version: release.version,
    is: ({ version }) => version === release.version,
    stage: () => installPackage(parts, found.server.claim.name, { name, bin, ...release }, false),
  }
}

/** A bundle from a file has nowhere to look. */
async function newestListed(
  context: Context,
  { server, install }: Installed,
  task: Task,
): Promise<Newest | undefined> {
  const { via, origin, current, answers } = install
  if (!origin) return undefined
  const { problem } = await updateRegistry(context, { registry: origin.listing.split('@')[1] ?? '' }, task)
  if (problem) throw GatehouseError.from(problem)
  const row = await findListing(context, origin.listing)
  const unversioned = (target: string): string => target.replace(/(?<!\d)\d+(?:\.\d+)+/g, '')
  const ways = waysOf(entryOf(row)).filter(
    (way) => way.via === via && (via === 'mcpb' || way.package?.name === current.name),
  )
  const alike = ways.filter(({ target }) => unversioned(target) === unversioned(origin.target))
  const candidates = alike.length > 0 ? alike : ways
  if (candidates.length === 0 || row.listing.status === 'deleted') return undefined
  const way = candidates[chooseWay(row.listing.id, candidates, via)] as Way
  const digest = via === 'mcpb' ? `sha256:${way.package?.sha256}` : referenceTo(way).digest
  if (digest === current.digest) return undefined
  const stage = async (): Promise<Revision> => {
    if (via !== 'mcpb') return referenceTo(way)
    const archive = await fetchBundle(context, way, task)
    const next = bundleWay(archive.bundle, way)
    const isAsked = (key: string): boolean => next.inputs.some((input) => input.key === key)
    const filled = fillCompletely(next, server.claim.name, {
      source: origin.listing,
      values: Object.fromEntries(Object.entries(answers?.values ?? {}).filter(([key]) => isAsked(key))),
      // They are in the keychain already, under the same names.
      fromEnvironment: answers?.secrets.filter(isAsked),
    })
    return storeBundle(context.homes, server.claim.name, archive, filled, task)
  }
  return { version: way.package?.version ?? '', is: (staged) => staged.digest === digest, stage }
}
