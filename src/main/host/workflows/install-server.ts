import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError, hintOf, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PackageStatus } from '#shared/packages.ts'
import type { Rights } from '#shared/rights.ts'
import type { ServerSettings } from '#shared/servers.ts'
import { serverId } from '../../config/names.ts'
import { checkDraft } from '../../config/server-edits.ts'
import { readBundleFile } from '../../manifest/bundle.ts'
import { unreachableInSandbox } from '../../mcp/launch.ts'
import { bundleWay } from '../../registry/bundle-way.ts'
import { type Install, installStore, packageStatus } from '../../registry/installs.ts'
import { findRelease, installPackage } from '../../registry/npm.ts'
import { requireProgram } from '../../registry/programs.ts'
import { referenceTo, storeBundle } from '../../registry/revisions.ts'
import type { Way } from '../../registry/way.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { addInstalledServer } from './add-installed-server.ts'
import { checkNames, type EditContext } from './edit-servers.ts'
import { fetchBundle, fillCompletely, findOffer, fitsSandbox, type Offer } from './plan-install.ts'

type Context = EditContext & Uses<'copies' | 'fetch' | 'bundleManifests' | 'environment' | 'sandbox'>

/** Installs a way of a registry's entry, or a bundle. All that can be checked is checked before anything is fetched. */
export async function installServer(
  context: Context,
  request: Input<'packages.install'>,
  task: Task,
): Promise<Output<'packages.install'>> {
  const { homes, environment } = context
  const { server: name, allowScripts = false } = request
  const offer = await findOffer(context, request)
  const file = offer.bundle && (await readBundleFile(request.source, homes.user))
  if ((request.digest ?? offer.digest) !== (file?.bundle.sha256 ?? offer.digest))
    throw new GatehouseError(
      'conflict',
      msg('`{name}` has changed since it was inspected, and was not installed.', { name }),
      'Inspect it again.',
    )
  if (request.rights && !fitsSandbox(offer.way)) throw whyNoSandbox(name, offer.way)
  const rights = await checkPlace(context, request)
  const archive = file ?? (offer.way.via === 'mcpb' ? await fetchBundle(context, offer.way, task) : undefined)
  const way = archive && !file ? bundleWay(archive.bundle, offer.way) : offer.way
  const filled = fillCompletely(way, name, request)
  const { url, ...local } = filled.settings
  const settings: ServerSettings =
    way.via === 'remote'
      ? { url, headers: local.headers, type: way.transport === 'sse' ? 'sse' : undefined }
      : { ...local, command: local.command ?? 'npm', listen_url: url }
  checkDraft({ name, settings })
  await requireKeychain(context, filled.secrets)
  const server = {
    name,
    settings,
    secrets: filled.secrets,
    rights: rights ?? null,
    replace: request.replace,
    // A secret that stayed in the keychain would outrank the one in the environment.
    inheritsSecrets: !request.fromEnvironment?.length && (await isInstalledFrom(homes, name, offer)),
  }
  if (way.via === 'remote' || !way.package) {
    await addInstalledServer(context, server, undefined)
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
  await addInstalledServer(context, server, install)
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
  await addInstalledServer(
    context,
    { name, settings, secrets: {}, rights, replace, enabled, inheritsSecrets: true },
    install,
  )
  return packageStatus(homes, install)
}

/** A file has only its own word for what it is, which is enough where the user has chosen it as a replacement. */
async function isInstalledFrom(homes: Homes, server: string, { way, listing }: Offer): Promise<boolean> {
  const old = (await installStore(homes).read()).installs[serverOwner(server)]
  if (old?.via !== way.via || old.origin?.listing !== listing) return false
  return listing !== undefined || old.current.name === way.package?.name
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
