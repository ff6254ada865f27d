import type { Input, Output } from '#shared/contract.ts'
import { attempt, GatehouseError, hintOf, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PackageStatus } from '#shared/packages.ts'
import type { Rights } from '#shared/rights.ts'
import type { ServerSettings } from '#shared/servers.ts'
import { serverId } from '../../config/names.ts'
import { checkDraft, whyRouted } from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import { escapeDollars } from '../../config/variables.ts'
import type { OpenBundle } from '../../manifest/bundle.ts'
import { unreachableInSandbox } from '../../mcp/launch.ts'
import { bundleWay } from '../../registry/bundle-way.ts'
import {
  discardFolder,
  type Install,
  installStore,
  packageStatus,
  type Revision,
  saveInstall,
} from '../../registry/installs.ts'
import { findRelease, installPackage } from '../../registry/npm.ts'
import { keepFolder } from '../../registry/package-folder.ts'
import { requireProgram } from '../../registry/programs.ts'
import { constantOf, type Filled, fillWay, type Way } from '../../registry/way.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import { sha256 } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import { withScratch } from '../../storage/scratch.ts'
import { progressOf, type Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { checkNames, type EditContext, saveServers } from './edit-servers.ts'
import { bundleIdentity, fetchBundle, findOffer, fitsSandbox, whyUnknown } from './plan-install.ts'

type Context = EditContext & Uses<'copies' | 'fetch' | 'environment' | 'sandbox'>

interface NewServer {
  name: string
  settings: ServerSettings
  secrets: Record<string, string>
  rights: Rights | undefined
  replace: boolean | undefined
  enabled?: boolean
}

/** Installs a way of a registry's entry, or a bundle. All that can be checked is checked before anything is fetched. */
export async function installServer(
  context: Context,
  request: Input<'packages.install'>,
  task: Task,
): Promise<Output<'packages.install'>> {
  const { homes, environment } = context
  const { server: name, allowScripts = false } = request
  const offer = await findOffer(context, request)
  if (request.digest !== undefined && request.digest !== offer.digest)
    throw new GatehouseError(
      'conflict',
      msg('`{name}` has changed since it was inspected, and was not installed.', { name }),
      'Inspect it again.',
    )
  if (request.rights && !fitsSandbox(offer.way)) throw whyNoSandbox(name, offer.way)
  const rights = await checkPlace(context, request)
  const archive =
    offer.file ?? (offer.way.via === 'mcpb' ? await fetchBundle(context, offer.way, task) : undefined)
  const way = archive && !offer.file ? bundleWay(archive.bundle, offer.way) : offer.way
  const filled = fillCompletely(way, name, request)
  const { url, ...local } = filled.settings
  const settings: ServerSettings =
    way.via === 'remote'
      ? { url, headers: local.headers, type: way.transport === 'sse' ? 'sse' : undefined }
      : { ...local, command: local.command ?? 'npm', listen_url: url }
  checkDraft({ name, settings })
  await requireKeychain(context, filled.secrets)
  const server = { name, settings, secrets: filled.secrets, rights, replace: request.replace }
  if (way.via === 'remote' || !way.package) {
    await addServer(context, server, undefined)
    return { id: serverId(name) }
  }

  const env = await environment()
  requireProgram(settings.command ?? '', env)
  const parts = { homes, env, task }
  const { name: wanted, version, bin } = way.package
  const current = archive
    ? await storeBundle(homes, name, archive, filled, task)
    : way.via === 'npm'
      ? await installPackage(
          parts,
          name,
          { name: wanted, bin, ...(await findRelease(parts, wanted, version)) },
          allowScripts,
        )
      : referenceTo(way)
  const install: Install = {
    via: way.via,
    origin: offer.listing === undefined ? undefined : { listing: offer.listing, target: offer.way.target },
    answers: archive && answersOf(way, request),
    current,
  }
  await addServer(context, server, install)
  return { id: serverId(name), package: packageStatus(homes, install) }
}

export async function installLocked(
  context: Context,
  request: Input<'packages.installLocked'>,
  task: Task,
): Promise<PackageStatus> {
  const { homes, environment } = context
  const { server: name, settings, replace, enabled, allowScripts = false } = request
  checkDraft({ name, settings: { ...settings, command: 'npm' } })
  if (request.rights && settings.listen_url) throw unreachableInSandbox(name)
  const rights = await checkPlace(context, request)
  const current = await installPackage(
    { homes, env: await environment(), task },
    name,
    request.package,
    allowScripts,
  )
  const install: Install = { via: 'npm', current }
  await addServer(context, { name, settings, secrets: {}, rights, replace, enabled }, install)
  return packageStatus(homes, install)
}

export function fillCompletely(way: Way, name: string, request: Input<'packages.plan'>): Filled {
  const filled = fillWay(way, name, request)
  const problem = whyUnknown(way, request) ?? filled.invalid
  if (problem) throw GatehouseError.from(problem)
  if (filled.missing.length === 0) return filled
  const list = filled.missing.map(({ key }) => `\`${key}\``).join(', ')
  throw new GatehouseError('usage', msg('`{name}` needs a value for {list}.', { name, list }))
}

export function storeBundle(
  homes: Homes,
  server: string,
  { bundle, unpack }: OpenBundle,
  { settings: { command = '', args, env } }: Filled,
  task: Task,
): Promise<Revision> {
  task.progress(progressOf(msg('Copying files')))
  return withScratch(homes.gatehouse, async (scratch) => {
    await unpack(scratch, task.signal)
    const folder = await keepFolder(homes, scratch, bundleIdentity(server, bundle))
    const { name, version, author: publisher } = bundle
    const digest = `sha256:${bundle.sha256}`
    return {
      ...withoutScripts(),
      name,
      version,
      integrity: digest,
      digest,
      publisher,
      folder,
      runs: { command, args, env },
    }
  })
}

/** A package that uvx, Docker or dnx fetches. All that we have of it is the word that names its version. */
export function referenceTo({ package: found, command = [], reference = '' }: Way): Revision {
  return {
    ...withoutScripts(),
    name: found?.name ?? '',
    version: found?.version ?? '',
    digest: `sha256:${sha256(reference)}`,
    runs: { command: constantOf(command) ?? '', args: [escapeDollars(reference)], env: {} },
  }
}

function withoutScripts(): Pick<Revision, 'dependencies' | 'scripts' | 'scriptsRan' | 'storedAt'> {
  return { dependencies: [], scripts: [], scriptsRan: false, storedAt: Date.now() }
}

function answersOf(
  { inputs }: Way,
  { values = {}, fromEnvironment = [] }: Input<'packages.plan'>,
): Install['answers'] {
  const isSecret = (key: string): boolean => inputs.some((input) => input.key === key && input.secret)
  const given = Object.entries(values)
  return {
    values: Object.fromEntries(given.filter(([key]) => !isSecret(key))),
    secrets: [...fromEnvironment, ...given.flatMap(([key, [value]]) => (isSecret(key) && value ? key : []))],
  }
}

async function checkPlace(
  context: Context,
  { server: name, replace = false, rights }: Pick<Input<'packages.install'>, 'server' | 'replace' | 'rights'>,
): Promise<Rights | undefined> {
  await checkNames(context, [{ name, settings: {} }], () => replace)
  if (rights?.steer) throw new GatehouseError('usage', "Only a plugin's hooks can steer the agent.")
  return rights && checkRights(rights, context.homes, await context.sandbox.protectedPlaces())
}

async function requireKeychain({ keychain }: Context, secrets: Record<string, string>): Promise<void> {
  const problem = Object.keys(secrets).length > 0 ? await keychain.problem() : undefined
  if (!problem) return
  throw new GatehouseError(
    problem.code,
    msg('Its secret cannot be kept, so nothing was installed. {cause}', { cause: messageOf(problem) }),
    hintOf(problem),
  )
}

function whyNoSandbox(name: string, { via }: Way): GatehouseError {
  if (via === 'remote')
    return new GatehouseError(
      'refused',
      msg('`{name}` is a remote server, which no sandbox can bind.', { name }),
    )
  return via === 'oci'
    ? new GatehouseError(
        'refused',
        msg('`{name}` runs in a container of Docker, which no sandbox of ours can bind.', { name }),
      )
    : unreachableInSandbox(name)
}

/** The definition comes last, since a running host starts the server as soon as it sees that. */
async function addServer(
  context: Context,
  { name, settings, secrets, rights, replace, enabled }: NewServer,
  install: Install | undefined,
): Promise<void> {
  const { homes, keychain, workspace } = context
  const key = serverOwner(name)
  const isNew = !workspace.imports.has(name, undefined)
  const setRights = (chosen: Rights | undefined): Promise<unknown> =>
    modeStore(homes).update(({ sandboxes }) => (chosen ? (sandboxes[key] = chosen) : delete sandboxes[key]))
  try {
    const old = isNew ? undefined : (await installStore(homes).read()).installs[key]
    for (const [variable, value] of Object.entries(secrets)) await keychain.set(key, variable, value)
    // One that is replaced stays in its sandbox, unless it is given another.
    if (rights || isNew) await setRights(rights)
    await saveInstall(homes, key, () => install && { ...install, previous: versionBefore(old, install) })
    const complete = { ...settings, command: install?.current.runs.command }
    const routed = install !== undefined || whyRouted(complete) !== undefined
    await saveServers(context, [{ name, settings: complete, routed, enabled }], { replace })
  } catch (error) {
    await attempt(async () => {
      await discardFolder(homes, install?.current.folder)
      if (!isNew) return
      await saveInstall(homes, key, () => undefined)
      await setRights(undefined)
      for (const variable of Object.keys(secrets)) await keychain.remove(key, variable)
    })
    throw error
  }
}

/** Replacing a package by another version of it can be rolled back. */
function versionBefore(old: Install | undefined, { via, current }: Install): Install['previous'] {
  if (old?.via !== via || old.current.name !== current.name) return undefined
  return old.current.digest === current.digest ? old.previous : old.current
}
