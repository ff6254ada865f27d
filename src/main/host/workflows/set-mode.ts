import { grantDetails } from '#shared/activity.ts'
import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import type { ServerMode } from '#shared/servers.ts'
import { modeStore } from '../../config/server-modes.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { type Call, type NextStep, readBack, type Uses } from '../call.ts'
import { setRouted } from './route.ts'

export async function setMode(
  { homes, workspace, keychain, activity }: Uses<'homes' | 'workspace' | 'keychain' | 'activity'>,
  { server: wanted, mode }: Input<'servers.setMode'>,
  { agent }: Call,
): Promise<NextStep<ServerMode>> {
  const { routed, ...chosen } = mode
  if (chosen.shared && chosen.perClient)
    throw new GatehouseError('usage', 'A server cannot be both shared and per-client.')
  if (chosen.shared) chosen.perClient = false
  if (chosen.perClient) chosen.shared = false
  const server = findServer(workspace.servers, wanted)
  const { id, mode: before } = server.identity
  if (routed !== undefined) await setRouted({ homes, keychain }, server, routed)
  await modeStore(homes).update(({ servers }) => {
    for (const [setting, value] of Object.entries(chosen))
      if (value !== undefined) servers[server.key] = { ...servers[server.key], [setting]: value }
  })
  // It lets every held tool through, just as accepting them does.
  if (before.holdChanges && chosen.holdChanges === false) {
    activity.record({ kind: 'grant', agent, subject: id, detail: grantDetails.hold, outcome: 'ok' })
    await activity.flush()
  }
  return readBack(({ servers }) => findServer(servers, id).identity.mode)
}
