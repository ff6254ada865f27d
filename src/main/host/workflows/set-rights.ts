import { isDeepStrictEqual } from 'node:util'
import { grantDetails } from '#shared/activity.ts'
import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import {
  includesRight,
  listRights,
  noRights,
  type Rights,
  type RightsHolder,
  widensRights,
  withRight,
} from '#shared/rights.ts'
import { modeStore } from '../../config/server-modes.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import { privateHomeOf } from '../../sandbox/confinement.ts'
import { dropRefusals } from '../../sandbox/refusals.ts'
import { removeTree } from '../../storage/files.ts'
import type { Homes } from '../../storage/homes.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { changeRights } from '../../trust/grants.ts'
import type { Call, Uses } from '../call.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'
import { findPluginState } from './plugin-lookup.ts'
import { setRouted } from './route.ts'

type Context = Uses<'homes' | 'workspace' | 'keychain' | 'sandbox' | 'activity'>
/** `undefined` stands for full rights. */
type Change = (before: Rights | undefined) => Rights | undefined

export async function setRights(
  context: Context,
  { holder: wanted, rights: written }: Input<'sandbox.setRights'>,
  { agent }: Call,
): Promise<void> {
  const { homes, workspace, sandbox } = context
  const rights = written ? await checkRights(written, homes, await sandbox.protectedPlaces()) : undefined
  if (wanted.kind === 'plugin') {
    const { plugin } = await findPluginState(workspace, wanted.id)
    return changeAndRecord(context, { kind: 'plugin', id: plugin.id }, () => rights, agent)
  }
  const server = findServer(workspace.servers, wanted.id)
  requireOwnRights(server, rights)
  if (rights && server.claim.source.kind === 'user') await setRouted(context, server, true)
  await changeAndRecord(
    context,
    { kind: 'server', id: server.identity.id, key: server.key },
    () => rights,
    agent,
  )
}

/** Adds the one right that was lacking. */
export async function allowRefused(
  context: Context,
  { refusal }: Input<'sandbox.allow'>,
  { agent }: Call,
): Promise<void> {
  const { homes, sandbox } = context
  const added = await checkRights(withRight(noRights, refusal), homes, await sandbox.protectedPlaces())
  const change: Change = (before) => before && listRights(added).reduce(withRight, before)
  await changeAndRecord(context, refusal.holder, change, agent)
}

export async function setPluginRights(homes: Homes, plugin: Plugin, change: Change): Promise<void> {
  let rights: Rights | undefined
  await changeRights(homes, plugin, (before) => (rights = change(before)))
  await dropRefusals(homes, { kind: 'plugin', id: plugin.id }, (refusal) => includesRight(rights, refusal))
}

async function setServerRights(
  homes: Homes,
  holder: Extract<RightsHolder, { kind: 'server' }>,
  change: Change,
): Promise<void> {
  const rights = await modeStore(homes).update(({ sandboxes }) => {
    const after = change(sandboxes[holder.key])
    if (after) sandboxes[holder.key] = after
    else delete sandboxes[holder.key]
    return after
  })
  await dropRefusals(homes, holder, (refusal) => includesRight(rights, refusal))
}

export async function forgetPluginSandbox(homes: Homes, plugin: Plugin): Promise<void> {
  await setPluginRights(homes, plugin, () => undefined)
  await removeTree(privateHomeOf(homes.gatehouse, plugin.key))
}

/** Another server of its name must inherit neither its rights nor its files. */
export async function forgetServerSandbox(
  homes: Homes,
  { identity: { id }, key }: ConfiguredServer,
): Promise<void> {
  await setServerRights(homes, { kind: 'server', id, key }, () => undefined)
  await removeTree(privateHomeOf(homes.gatehouse, key))
}

async function changeAndRecord(
  { homes, workspace, activity }: Context,
  holder: RightsHolder,
  change: Change,
  agent: string,
): Promise<void> {
  let kind: 'grant' | 'revoke' | undefined
  const noting: Change = (before) => {
    const after = change(before)
    if (!isDeepStrictEqual(before, after)) kind = widensRights(before, after) ? 'grant' : 'revoke'
    return after
  }
  if (holder.kind === 'server') await setServerRights(homes, holder, noting)
  else await setPluginRights(homes, (await findPluginState(workspace, holder.id)).plugin, noting)
  if (!kind) return
  const detail = holder.kind === 'plugin' ? grantDetails.pluginRights : grantDetails.serverRights
  activity.record({ kind, agent, subject: holder.id, detail, outcome: 'ok' })
  await activity.flush()
}

function requireOwnRights(
  { claim: { name, owner, source, definition } }: ConfiguredServer,
  rights?: Rights,
): void {
  if (owner)
    throw new GatehouseError(
      'refused',
      msg('`{name}` has the rights of its plugin `{plugin}`.', { name, plugin: owner.plugin.id }),
      "Change the plugin's rights.",
    )
  if (!rights) return
  if (source.kind === 'agent')
    throw new GatehouseError(
      'refused',
      msg('It is set up in {label}. Import it to run it here.', { label: source.label }),
    )
  if (unwrap(definition).endpoint.transport !== 'stdio')
    throw new GatehouseError(
      'refused',
      msg('`{name}` is a remote server, which no sandbox can bind.', { name }),
    )
  if (rights.steer) throw new GatehouseError('usage', "Only a plugin's hooks can steer the agent.")
}
