import { isAbsolute } from 'node:path'
import type { Input } from '#shared/contract.ts'
import { createProblem, GatehouseError, type Problem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import {
  type Definition,
  type InstallPlan,
  type InstallRequest,
  listingKey,
  publisherOf,
} from '#shared/packages.ts'
import { freeName, plainName } from '../../config/names.ts'
import { expand, folderVariable, mapValues } from '../../config/variables.ts'
import { type Bundle, type OpenBundle, openBundle, readBundleFile } from '../../manifest/bundle.ts'
import { bundleLimits } from '../../manifest/zip.ts'
import { bundleWay } from '../../registry/bundle-way.ts'
import { entryOf } from '../../registry/copy.ts'
import { download } from '../../registry/download.ts'
import { chooseWay, waysOf } from '../../registry/entry-ways.ts'
import { packageFolder } from '../../registry/installs.ts'
import { folderName } from '../../registry/package-folder.ts'
import { bundleIdentity } from '../../registry/revisions.ts'
import { type Filled, fillWay, type Way } from '../../registry/way.ts'
import { proposeRights } from '../../sandbox/propose.ts'
import { statIfPresent } from '../../storage/files.ts'
import { fingerprint, sha256 } from '../../storage/hash.ts'
import { isSettled, stampOf } from '../../storage/stamp.ts'
import { progressOf, type Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import { findListing } from './registries.ts'

const longestDownloadMs = 15 * 60_000

/** What a request names: a way of a registry's entry, or a bundle on this computer. */
export interface Offer {
  way: Way
  /** Among the entry's ways, from 1. */
  number: number
  suggestedName: string
  digest: string
  publisher: string
  listing?: string
  /** That of a file. */
  bundle?: Bundle
}

export async function findOffer(
  context: Uses<'homes' | 'copies' | 'bundleManifests'>,
  { source, via }: InstallRequest,
): Promise<Offer> {
  if (isAbsolute(source)) {
    const bundle = await manifestOf(context, source)
    const { name, author: publisher, sha256: digest } = bundle
    const way = bundleWay(bundle)
    chooseWay(source, [way], via)
    return { way, number: 1, suggestedName: nameFor(name), digest, publisher, bundle }
  }
  const row = await findListing(context, source)
  const { id, status } = row.listing
  if (status === 'deleted')
    throw new GatehouseError(
      'refused',
      msg('`{id}` has been deleted from its registry, which is done to spam and malware too.', { id }),
    )
  const ways = waysOf(entryOf(row))
  const at = chooseWay(id, ways, via)
  const way = ways[at] as Way
  if (status === 'deprecated') way.notes.push(msg('Its publisher has deprecated it.'))
  const listing = listingKey({ id, registry: row.registry })
  return {
    way,
    number: at + 1,
    suggestedName: nameFor(id),
    digest: fingerprint(way),
    publisher: publisherOf(id),
    listing,
  }
}

/** A form is planned again at each keystroke, and a bundle may be hundreds of megabytes. */
async function manifestOf(
  { homes, bundleManifests }: Uses<'homes' | 'bundleManifests'>,
  file: string,
): Promise<Bundle> {
  const since = Date.now()
  const stamp = stampOf(await statIfPresent(file))
  const key = fingerprint([file, stamp])
  const bundle = bundleManifests.get(key) ?? (await readBundleFile(file, homes.user)).bundle
  if (isSettled(stamp, since)) bundleManifests.set(key, bundle)
  return bundle
}

/** Downloads a registry's bundle, and refuses any but the one whose hash the entry has. */
export async function fetchBundle(
  { homes, fetch }: Uses<'homes' | 'fetch'>,
  way: Way,
  task: Task,
): Promise<OpenBundle> {
  const step = msg('Fetching {name}', { name: way.target })
  task.progress(progressOf(step))
  const bytes = await download(new URL(way.target), {
    fetch,
    signal: task.signal,
    mostBytes: bundleLimits.bytes,
    timeoutMs: longestDownloadMs,
    onProgress: (fraction) => task.progress(progressOf(step, fraction)),
  })
  const [actual, expected = ''] = [sha256(bytes), way.package?.sha256]
  if (actual !== expected)
    throw new GatehouseError(
      'refused',
      msg('{url} has the SHA-256 hash {actual}, but its entry says {expected}.', {
        url: way.target,
        actual,
        expected,
      }),
      'Nothing was installed.',
    )
  return openBundle(bytes, way.target, homes.user)
}

export async function planInstall(
  context: Uses<'homes' | 'workspace' | 'copies' | 'fetch' | 'bundleManifests' | 'sandbox'>,
  request: Input<'packages.plan'>,
  task: Task,
): Promise<InstallPlan> {
  const { homes, workspace, bundleManifests, sandbox } = context
  const offer = await findOffer(context, request)
  const hash = offer.way.package?.sha256
  if (hash && request.fetch && !bundleManifests.has(hash))
    bundleManifests.set(hash, (await fetchBundle(context, offer.way, task)).bundle)
  const fetched = hash === undefined ? undefined : bundleManifests.get(hash)
  const way = fetched ? bundleWay(fetched, offer.way) : offer.way
  const unfetched = hash !== undefined && !fetched

  const isAvoided = (each: string): boolean => !request.evenIfTaken && workspace.imports.has(each, undefined)
  const name = request.server ?? freeName(offer.suggestedName, isAvoided)
  const { settings, missing, invalid } = fillWay(way, name, request)
  const bundle = fetched ?? offer.bundle
  const known = bundle
    ? { [folderVariable]: packageFolder(homes, folderName(bundleIdentity(name, bundle))) }
    : {}
  const shown = (text: string): string => expand(text, known)
  const definition: Definition = {
    name,
    via: way.via,
    ...(way.package && {
      command: settings.command && shown(settings.command),
      args: settings.args.map(shown),
      env: mapValues(settings.env, shown),
      package: { name: way.package.name, version: way.package.version },
    }),
    ...(settings.url !== undefined && {
      url: shown(settings.url),
      headers: mapValues(settings.headers, shown),
    }),
  }
  const runs = [settings.command, ...settings.args, ...Object.values(settings.env)].join(' ')
  return {
    definition,
    way: offer.number,
    inputs: way.inputs,
    missing: missing.map(({ key }) => key),
    invalid: invalid ?? (unfetched ? undefined : whyUnknown(way, request)),
    unfetched,
    publisher: offer.publisher,
    notes: way.notes,
    rights: fitsSandbox(way)
      ? await proposeRights([{ kind: 'mcpServers', name, runs }], homes, await sandbox.protectedPlaces())
      : undefined,
    digest: offer.digest,
  }
}

export function fillCompletely(way: Way, name: string, request: Input<'packages.plan'>): Filled {
  const filled = fillWay(way, name, request)
  const problem = whyUnknown(way, request) ?? filled.invalid
  if (problem) throw GatehouseError.from(problem)
  if (filled.missing.length === 0) return filled
  const list = filled.missing.map(({ key }) => `\`${key}\``).join(', ')
  throw new GatehouseError('usage', msg('`{name}` needs a value for {list}.', { name, list }))
}

/** A container is started by Docker's daemon, and a sandbox has a network of its own. */
export function fitsSandbox({ via, url }: Way): boolean {
  return via !== 'oci' && !url
}

function whyUnknown(
  { inputs }: Way,
  { values = {}, fromEnvironment = [] }: InstallRequest,
): Problem | undefined {
  const key = Object.keys(values).find((each) => !inputs.some((input) => input.key === each))
  const plain = fromEnvironment.find((each) => !inputs.some((input) => input.key === each && input.secret))
  if (key === undefined)
    return plain === undefined
      ? undefined
      : createProblem('usage', msg('It has no secret `{key}`.', { key: plain }))
  const list = inputs.map((input) => `\`${input.key}\``).join(', ')
  return createProblem(
    'usage',
    msg('It has no input `{key}`.', { key }),
    list ? msg('Name one of {list}.', { list }) : undefined,
  )
}

/** Many entries are called just `mcp`, and then their publisher says more. */
function nameFor(id: string): string {
  const words = [...publisherOf(id).split('.').slice(1), id.slice(id.lastIndexOf('/') + 1)]
  const name = words.findLast((word) => !/^(?:mcp|server|mcp[-_]server)$/i.test(word)) ?? ''
  return plainName(plainName(name).slice(0, 40)) || 'server'
}
