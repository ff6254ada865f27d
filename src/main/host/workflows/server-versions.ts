import type { Input, Output } from '#shared/contract.ts'
import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PackageStatus } from '#shared/packages.ts'
import { readSettings } from '../../config/entry-settings.ts'
import { serverRefusal } from '../../config/policy/servers.ts'
import { route } from '../../config/routed-servers.ts'
import type { StdioEndpoint } from '../../config/server-definition.ts'
import { updateServer } from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import { expand } from '../../config/variables.ts'
import { bundleWay } from '../../registry/bundle-way.ts'
import { entryOf } from '../../registry/copy.ts'
import { chooseWay, waysOf } from '../../registry/entry-ways.ts'
import {
  discardFolder,
  type Install,
  installStore,
  packageFolder,
  packageStatus,
  type Revision,
  saveInstall,
} from '../../registry/installs.ts'
import { compareVersions, findRelease, installPackage, type NpmParts, readLock } from '../../registry/npm.ts'
import { parseNpxLine } from '../../registry/npx-line.ts'
import { checkSeal } from '../../registry/seal.ts'
import type { Way } from '../../registry/way.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'
import { ownServer } from './edit-servers.ts'
import { fillCompletely, referenceTo, storeBundle } from './install-server.ts'
import { fetchBundle } from './plan-install.ts'
import { findListing, updateRegistry } from './registries.ts'

type Context = Uses<'homes' | 'workspace' | 'environment' | 'copies' | 'fetch' | 'knownTools'>

interface Installed {
  server: ConfiguredServer
  endpoint: StdioEndpoint
  install: Install
}

export async function pinServer(
  context: Context,
  { server: wanted, allowScripts = false }: Input<'packages.pin'>,
  task: Task,
): Promise<PackageStatus> {
  const { homes, workspace } = context
  const server = ownServer(workspace, wanted)
  const { key, claim, identity } = server
  const { name, source } = claim
  if (identity.package?.via === 'npm') {
    const found = await findInstalled(context, wanted)
    const { current } = found.install
    return replaceCurrent(
      homes,
      key,
      await reinstall(context, found, current, allowScripts || current.scriptsRan, task),
    )
  }
  const { endpoint } = unwrap(claim.definition)
  const line = parseNpxLine(endpoint)
  if (!line || endpoint.transport !== 'stdio')
    throw new GatehouseError(
      'refused',
      msg('`{name}` cannot be pinned: its command is not `npx` with one package of a registry.', { name }),
    )
  const env = { ...endpoint.env, ...(line.registry && { npm_config_registry: line.registry }) }
  const parts = await npmFor(context, env, task)
  const checkPolicy = (written: StdioEndpoint): void => {
    const refusal = serverRefusal(workspace.policy, {
      name,
      fromProject: false,
      written,
      started: written,
      env: parts.env,
    })
    if (refusal)
      throw new GatehouseError('refused', msg('`{name}` was not pinned. {refusal}', { name, refusal }))
  }
  // Under its new command, a rule against the old one would no longer stop it.
  checkPolicy(endpoint)
  const release = await findRelease(parts, line.name, line.wanted)
  const current = await installPackage(
    parts,
    name,
    { name: line.name, bin: line.bin, ...release },
    allowScripts,
  )
  const install: Install = {
    via: 'npm',
    tag: /^[a-z][\w-]+$/i.test(line.wanted) ? line.wanted : undefined,
    current,
  }
  const { command } = current.runs
  try {
    checkPolicy({ ...endpoint, command, args: line.args })
    if (source.kind === 'user') await route(homes, name)
    await saveInstall(homes, key, () => install)
  } finally {
    await discardFolder(homes, current.folder)
  }
  await updateServer(homes, { name, project: source.project }, (entry) => {
    Object.assign(entry, { command, args: line.args }, line.registry && { env })
  })
  return packageStatus(homes, install)
}

export async function exportPackage(
  context: Context,
  { server: wanted }: Input<'packages.export'>,
): Promise<Output<'packages.export'>> {
  const { server, install } = await findInstalled(context, wanted)
  const { name, version, integrity, bin } = install.current
  if (install.via !== 'npm')
    throw new GatehouseError(
      'refused',
      msg('`{name}` is not a locked npm package.', { name: server.claim.name }),
    )
  const { command: _own, ...settings } = readSettings(server.claim.written).settings
  const lock = await lockOf(context.homes, install.current)
  return { package: { name, version, integrity, bin, lock }, settings }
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

export async function acceptUpdate(
  context: Context,
  { server: wanted, digest, allowScripts }: Input<'packages.acceptUpdate'>,
  task: Task,
): Promise<PackageStatus> {
  const { homes } = context
  const found = await findInstalled(context, wanted)
  const { server, install } = found
  const { pending } = install
  if (pending?.digest !== digest)
    throw new GatehouseError(
      'conflict',
      msg('That is not the update that waits for `{name}`.', { name: server.claim.name }),
      'Review it again.',
    )
  const next =
    allowScripts && pending.scripts.length > 0
      ? await reinstall(context, found, pending, true, task)
      : pending
  // Before the switch, so that no model gets a tool of the new version unseen.
  await modeStore(homes).update(({ servers }) => {
    servers[server.key] = { ...servers[server.key], holdChanges: true }
  })
  const status = await switchTo(homes, found, next, undefined).finally(() =>
    discardFolder(homes, next.folder),
  )
  await context.knownTools.keepForRollback({ key: server.key, name: server.claim.name })
  return status
}

export async function rollBack(
  context: Context,
  { server: wanted }: Input<'packages.rollback'>,
): Promise<PackageStatus> {
  const found = await findInstalled(context, wanted)
  const { server, install } = found
  if (!install.previous)
    throw new GatehouseError(
      'not-found',
      msg('`{name}` has no earlier version to go back to.', { name: server.claim.name }),
    )
  const status = await switchTo(context.homes, found, install.previous, install.current.version)
  await context.knownTools.rollBack({ key: server.key, name: server.claim.name })
  return status
}

async function switchTo(
  homes: Homes,
  { server, endpoint, install: { current } }: Installed,
  next: Revision,
  skipped: string | undefined,
): Promise<PackageStatus> {
  const { name, source } = server.claim
  await checkFiles(homes, server, next)
  const definition = exchange(name, endpoint, current.runs, next.runs)
  const status = await changeInstall(homes, server.key, (now) => ({
    ...now,
    current: next,
    previous: current,
    pending: undefined,
    skipped,
  }))
  await updateServer(homes, { name, project: source.project }, (entry) => Object.assign(entry, definition))
  return status
}

/** Puts one version's part of a definition in the place of another's, and keeps what the user has changed. */
function exchange(
  name: string,
  { args, env }: StdioEndpoint,
  old: Revision['runs'],
  next: Revision['runs'],
): Revision['runs'] {
  const isSame = fingerprint(old.args) === fingerprint(next.args)
  const at = [...args, ''].findIndex((_arg, start) =>
    old.args.every((each, offset) => args[start + offset] === each),
  )
  if (at < 0 && !isSame)
    throw new GatehouseError(
      'conflict',
      msg('The other version of `{name}` has other arguments, and you have edited these.', { name }),
      'Install it again.',
    )
  const edited = Object.entries(env).filter(([variable, value]) => old.env[variable] !== value)
  return {
    command: next.command,
    args: isSame ? args : args.toSpliced(at, old.args.length, ...next.args),
    env: { ...next.env, ...Object.fromEntries(edited) },
  }
}

interface Newest {
  version: string
  is: (staged: Revision) => boolean
  stage: () => Promise<Revision>
}

async function newestOnNpm(context: Context, found: Installed, task: Task): Promise<Newest | undefined> {
  const { current, tag = 'latest' } = found.install
  const { name, bin } = current
  const parts = await npmOf(context, found, task)
  const release = await findRelease(parts, name, tag)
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

/** From its lock file, or where that has been changed too, from its version and integrity. */
async function reinstall(
  context: Context,
  found: Installed,
  revision: Revision,
  allowScripts: boolean,
  task: Task,
): Promise<Revision> {
  const lock = await attempt(() => lockOf(context.homes, revision))
  if (!lock.ok && allowScripts) unwrap(lock)
  const wanted = { ...revision, lock: lock.ok ? lock.value : undefined }
  return installPackage(await npmOf(context, found, task), found.server.claim.name, wanted, allowScripts)
}

async function lockOf(
  homes: Homes,
  { name, folder = '', digest }: Revision,
): Promise<Record<string, unknown>> {
  const lock = await attempt(() => readLock(packageFolder(homes, folder)))
  if (lock.ok && `sha256:${fingerprint(lock.value)}` === digest) return lock.value
  throw new GatehouseError(
    'refused',
    msg('The lock file of `{name}` has been changed.', { name }),
    'Install it again.',
  )
}

async function checkFiles(homes: Homes, { claim }: ConfiguredServer, { folder }: Revision): Promise<void> {
  if (folder) await checkSeal(packageFolder(homes, folder), claim.name)
}

/** A registry's entry has no say in where npm fetches from. */
function npmOf(context: Context, { endpoint, install }: Installed, task: Task): Promise<NpmParts> {
  return npmFor(context, install.origin ? {} : endpoint.env, task)
}

/** An `npx` entry may name its registry among its own variables. */
async function npmFor(
  { homes, environment }: Context,
  own: Record<string, string>,
  task: Task,
): Promise<NpmParts> {
  const env = await environment()
  const registry = Object.entries(own).findLast(([variable]) => /^npm_config_registry$/i.test(variable))?.[1]
  return { homes, task, env: registry ? { ...env, npm_config_registry: expand(registry, env) } : env }
}

async function findInstalled({ homes, workspace }: Context, wanted: string): Promise<Installed> {
  const server = ownServer(workspace, wanted)
  const { endpoint } = unwrap(server.claim.definition)
  const install = server.identity.package && (await installStore(homes).read()).installs[server.key]
  if (install && endpoint.transport === 'stdio') return { server, endpoint, install }
  throw new GatehouseError(
    'refused',
    msg('`{name}` was not installed from a package, so Gatehouse keeps no versions of it.', {
      name: server.claim.name,
    }),
    server.identity.unpinned ? 'Pin it first.' : undefined,
  )
}

function replaceCurrent(homes: Homes, key: string, current: Revision): Promise<PackageStatus> {
  return changeInstall(homes, key, (now) => ({ ...now, current }))
}

async function changeInstall(
  homes: Homes,
  key: string,
  change: (install: Install) => Install,
): Promise<PackageStatus> {
  let changed: Install | undefined
  await saveInstall(homes, key, (now) => (changed = now && change(now)))
  if (!changed) throw new GatehouseError('not-found', 'The server was removed meanwhile.')
  return packageStatus(homes, changed)
}
