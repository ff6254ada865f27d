import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PackageStatus } from '#shared/packages.ts'
import type { StdioEndpoint } from '../../config/server-definition.ts'
import { expand } from '../../config/variables.ts'
import {
  type Install,
  installStore,
  packageFolder,
  packageStatus,
  type Revision,
  saveInstall,
} from '../../registry/installs.ts'
import { installPackage, type NpmParts, readLock } from '../../registry/npm.ts'
import { checkSeal } from '../../registry/seal.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'
import { ownServer } from './edit-servers.ts'

type Context = Uses<'homes' | 'environment'>

/** One of the user's servers, with the record of the package that it runs. */
export interface Installed {
  server: ConfiguredServer
  endpoint: StdioEndpoint
  install: Install
}

export async function findInstalled(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  wanted: string,
): Promise<Installed> {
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

export async function changeInstall(
  homes: Homes,
  key: string,
  change: (install: Install) => Install,
  saveDefinition?: () => Promise<unknown>,
): Promise<PackageStatus> {
  let changed: Install | undefined
  await saveInstall(
    homes,
    key,
    (now) => (changed = now && change(now)),
    async () => changed && saveDefinition?.(),
  )
  if (!changed) throw new GatehouseError('not-found', 'The server was removed meanwhile.')
  return packageStatus(homes, changed)
}

export async function checkFiles(
  homes: Homes,
  { claim }: ConfiguredServer,
  { folder }: Revision,
): Promise<void> {
  if (folder) await checkSeal(packageFolder(homes, folder), claim.name)
}

/** From its lock file, or where that has been changed too, from its version and integrity. */
export async function reinstall(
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

export async function lockOf(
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

/** A registry's entry has no say in where npm fetches from. */
export function npmOf(context: Context, { endpoint, install }: Installed, task: Task): Promise<NpmParts> {
  return npmFor(context, install.origin ? {} : endpoint.env, task)
}

/** An `npx` entry may name its registry among its own variables. */
export async function npmFor(
  { homes, environment }: Context,
  own: Record<string, string>,
  task: Task,
): Promise<NpmParts> {
  const env = await environment()
  const registry = Object.entries(own).findLast(([variable]) => /^npm_config_registry$/i.test(variable))?.[1]
  return { homes, task, env: registry ? { ...env, npm_config_registry: expand(registry, env) } : env }
}
