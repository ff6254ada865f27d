import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { gatewayName, pointsAtGatehouse } from '../../config/launcher.ts'
import { settingsOf, unmaskSettings } from '../../config/masked-settings.ts'
import { plainName, serverId } from '../../config/names.ts'
import { route } from '../../config/routed-servers.ts'
import { extractSecrets } from '../../config/secret-extraction.ts'
import {
  addServers,
  checkDraft,
  enableInProject,
  removeServer,
  setServerEnabled,
  updateServer,
} from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import type { Host } from '../host.ts'
import type { Claim } from '../workspace/holds.ts'
import { serverOwner } from '../workspace/secret-owners.ts'

export async function addServer(
  host: Host,
  { drafts, replace = false, keychain }: Input<'servers.add'>,
): Promise<void> {
  drafts.forEach(checkDraft)
  const additions = drafts.map((draft) => (keychain ? extractSecrets(draft) : { draft, secrets: {} }))
  const taken = drafts.find(({ name }) => host.workspace.config.serverFiles.has(name))
  if (taken && !replace)
    throw new GatehouseError(
      'conflict',
      msg('There is already a server named `{name}`.', { name: taken.name }),
      'Choose another name.',
    )
  const { homes, workspace } = host
  const routed = workspace.servers.filter(({ claim }) => claim.routed).map(({ claim }) => claim.name)
  if (
    drafts.some(({ name }) => name === gatewayName) &&
    pointsAtGatehouse(workspace.config.mcp_servers[gatewayName]) &&
    !routed.includes(gatewayName)
  )
    throw new GatehouseError(
      'conflict',
      msg('Grok reaches Gatehouse under the name `{gatewayName}`.', { gatewayName }),
      'Choose another name.',
    )
  for (const { draft, secrets } of additions) {
    for (const [name, value] of Object.entries(secrets))
      await host.services.keychain.set(serverOwner(draft.name), name, value)
  }
  await addServers(
    homes,
    additions.map(({ draft }) => draft),
    replace,
  )
  // Grok cannot read the keychain.
  const kept = await host.services.keychain.index()
  for (const { name } of drafts)
    if (routed.includes(name) || kept[serverOwner(name)]) await route(homes, name)
  await host.refresh()
}

export async function changeServer(host: Host, { server, settings }: Input<'servers.update'>): Promise<void> {
  const { name, written, definition } = ownClaim(host, server)
  await updateServer(
    host.homes,
    name,
    definition.ok ? unmaskSettings(settings, written, definition.value.endpoint) : settings,
  )
  await host.refresh()
}

export async function dropServer(host: Host, { server }: Input<'servers.remove'>): Promise<void> {
  const { name } = ownClaim(host, server)
  await removeServer(host.homes, name)
  await host.refresh()
  await host.services.knownTools.forget(serverId(name))
  await modeStore(host.homes).update(({ servers }) => delete servers[serverId(name)])
  await (await host.services.authorizer()).forget(name)
  await host.services.keychain.remove(serverOwner(name))
}

/** Copies another agent's server into Grok's config. That agent's own file is left as it is. */
export async function importServer(
  host: Host,
  { server }: Input<'servers.import'>,
): Promise<{ name: string }> {
  const { name: original, source, written, definition, folder } = host.server(server).claim
  if (source.kind !== 'agent')
    throw new GatehouseError(
      'usage',
      msg('`{original}` comes from {label}, and needs no import.', { original, label: source.label }),
    )
  const local = unwrap(definition).endpoint.transport === 'stdio' && folder !== host.homes.user
  const draft = {
    name: plainName(original) || 'server',
    settings: { ...(local && { cwd: folder }), ...settingsOf(written) },
  }
  await addServer(host, { drafts: [draft] })
  return { name: draft.name }
}

export async function switchServer(
  host: Host,
  { server, enabled }: Input<'servers.setEnabled'>,
): Promise<void> {
  const { name, source, definition } = host.server(server).claim
  if (enabled && definition.ok && !definition.value.enabled && source.kind !== 'user') {
    if (source.kind !== 'project' || !source.file.endsWith('.toml')) {
      throw new GatehouseError(
        'refused',
        msg('`{name}` is switched off in {file}.', { name, file: source.file }),
        'Switch it on there.',
      )
    }
    await enableInProject(host.homes, source.file, name)
  }
  await setServerEnabled(host.homes, name, enabled)
  await host.refresh()
}

function ownClaim(host: Host, server: string): Claim {
  const { claim } = host.server(server)
  if (claim.source.kind === 'user') return claim
  const hint = claim.owner ? 'Disable it, or uninstall the plugin.' : 'Disable it, or edit that file.'
  throw new GatehouseError(
    'refused',
    claim.owner
      ? msg('`{name}` comes from the plugin `{plugin}`.', {
          name: claim.name,
          plugin: claim.owner.plugin.name,
        })
      : msg('`{name}` comes from {file}.', { name: claim.name, file: claim.source.file }),
    hint,
  )
}
