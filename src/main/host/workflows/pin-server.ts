import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PackageStatus } from '#shared/packages.ts'
import { readSettings } from '../../config/entry-settings.ts'
import { serverRefusal } from '../../config/policy/servers.ts'
import { route } from '../../config/routed-servers.ts'
import type { StdioEndpoint } from '../../config/server-definition.ts'
import { updateServer } from '../../config/server-edits.ts'
import { discardFolder, type Install, packageStatus, saveInstall } from '../../registry/installs.ts'
import { findRelease, installPackage } from '../../registry/npm.ts'
import { parseNpxLine } from '../../registry/npx-line.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import { ownServer } from './edit-servers.ts'
import { changeInstall, findInstalled, npmFor, lockOf, reinstall } from './installed-server.ts'

type Context = Uses<'homes' | 'workspace' | 'environment'>

/** Turns an `npx` entry into a locked install, or installs a locked one again. */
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
    const fresh = await reinstall(context, found, current, allowScripts || current.scriptsRan, task)
    return changeInstall(homes, key, (now) => ({ ...now, current: fresh }))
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
    // One that is for a single project is in a list of ours, which agents reach only through the gateway.
    if (source.kind === 'user') await route(homes, name)
    await saveInstall(
      homes,
      key,
      () => install,
      () =>
        updateServer(homes, { name, project: source.project }, (entry) => {
          Object.assign(entry, { command, args: line.args }, line.registry && { env })
        }),
    )
  } finally {
    await discardFolder(homes, current.folder)
  }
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
