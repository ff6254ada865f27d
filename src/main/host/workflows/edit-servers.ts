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
import { findServer } from '../../tools/caller-servers.ts'
import { afterEffect, type NextStep, type Uses } from '../call.ts'
import type { Claim } from '../workspace/holds.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import type { Workspace } from '../workspace/workspace.ts'

export async function addServer(
  { homes, workspace, keychain }: Uses<'homes' | 'workspace' | 'keychain'>,
  { drafts, replace = false, keychain: keepSecrets }: Input<'servers.add'>,
): Promise<void> {
  drafts.forEach(checkDraft)
  const additions = drafts.map((draft) => (keepSecrets ? extractSecrets(draft) : { draft, secrets: {} }))
  const taken = drafts.find(({ name }) => workspace.config.serverFiles.has(name))
  if (taken && !replace)
    throw new GatehouseError(
      'conflict',
      msg('There is already a server named `{name}`.', { name: taken.name }),
      'Choose another name.',
    )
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
      await keychain.set(serverOwner(draft.name), name, value)
  }
  await addServers(
    homes,
    additions.map(({ draft }) => draft),
    replace,
  )
  // Grok cannot read the keychain.
  const kept = await keychain.index()
  for (const { name } of drafts)
    if (routed.includes(name) || kept[serverOwner(name)]) await route(homes, name)
}

export async function changeServer(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { server, settings }: Input<'servers.update'>,
): Promise<void> {
  const { name, written, definition } = ownClaim(workspace, server)
  await updateServer(
    homes,
    name,
    definition.ok ? unmaskSettings(settings, written, definition.value.endpoint) : settings,
  )
}

export async function dropServer(
  {
    homes,
    workspace,
    keychain,
    knownTools,
    descriptions,
    authorizer,
  }: Uses<'homes' | 'workspace' | 'keychain' | 'knownTools' | 'descriptions' | 'authorizer'>,
  { server }: Input<'servers.remove'>,
): Promise<NextStep<void>> {
  const { name } = ownClaim(workspace, server)
  const key = serverOwner(name)
  await removeServer(homes, name)
  return afterEffect(async () => {
    await knownTools.forget({ key, name })
    await descriptions.forget(key)
    await modeStore(homes).update((modes) => {
      delete modes.servers[key]
      delete modes.byId[serverId(name)]
    })
    await (await authorizer()).forget(name)
    await keychain.remove(key)
  })
}

/** Copies another agent's server into Grok's config. That agent's own file is left as it is. */
export async function importServer(
  context: Uses<'homes' | 'workspace' | 'keychain'>,
  { server }: Input<'servers.import'>,
): Promise<{ name: string }> {
  const { homes, workspace } = context
  const { name: original, source, written, definition, folder } = findServer(workspace.servers, server).claim
  if (source.kind !== 'agent')
    throw new GatehouseError(
      'usage',
      msg('`{original}` comes from {label}, and needs no import.', { original, label: source.label }),
    )
  const local = unwrap(definition).endpoint.transport === 'stdio' && folder !== homes.user
  const draft = {
    name: plainName(original) || 'server',
    settings: { ...(local && { cwd: folder }), ...settingsOf(written) },
  }
  await addServer(context, { drafts: [draft] })
  return { name: draft.name }
}

export async function switchServer(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { server, enabled }: Input<'servers.setEnabled'>,
): Promise<void> {
  const { claim, switchNames } = findServer(workspace.servers, server)
  const { name, source, definition } = claim
  if (enabled && definition.ok && !definition.value.enabled && source.kind !== 'user') {
    if (source.kind !== 'project' || !source.file.endsWith('.toml')) {
      throw new GatehouseError(
        'refused',
        msg('`{name}` is switched off in {file}.', { name, file: source.file }),
        'Switch it on there.',
      )
    }
    await enableInProject(homes, source.file, name)
  }
  if (!enabled) return setServerEnabled(homes, switchNames[0] ?? name, false)
  // Taking the bare name off the list would switch on other plugins' servers of that name too.
  for (const other of workspace.servers) {
    const [ownName = name] = other.switchNames
    if (other.claim !== claim && other.claim.name === name && ownName !== name && !other.identity.enabled)
      await setServerEnabled(homes, ownName, false)
  }
  for (const each of switchNames) await setServerEnabled(homes, each, true)
}

function ownClaim(workspace: Workspace, server: string): Claim {
  const { claim } = findServer(workspace.servers, server)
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
