import { grantDetails } from '#shared/activity.ts'
import type { Input } from '#shared/contract.ts'
import type { ServerMode } from '#shared/servers.ts'
import { modeStore } from '../../config/server-modes.ts'
import type { Call } from '../call.ts'
import type { Host } from '../host.ts'
import { setRouted } from './route.ts'

export async function setMode(
  host: Host,
  { server, mode }: Input<'servers.setMode'>,
  { agent }: Call,
): Promise<ServerMode> {
  const { routed, ...chosen } = mode
  const { id, mode: before } = host.server(server).identity
  if (routed !== undefined) await setRouted(host, server, routed)
  await modeStore(host.homes).update(({ servers }) => {
    for (const [setting, value] of Object.entries(chosen))
      if (value !== undefined) servers[id] = { ...servers[id], [setting]: value }
  })
  // It lets every held tool through, just as accepting them does.
  if (before.holdChanges && chosen.holdChanges === false) {
    host.activity.record({ kind: 'grant', agent, subject: id, detail: grantDetails.hold, outcome: 'ok' })
    await host.activity.flush()
  }
  await host.refresh()
  return host.server(id).identity.mode
}
