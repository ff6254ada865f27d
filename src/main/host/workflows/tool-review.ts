import type { Input } from '#shared/contract.ts'
import type { ToolChange } from '#shared/tools.ts'
import type { Offers } from '../../tools/tool-changes.ts'
import type { Host } from '../host.ts'

/** A server that is not ready lists nothing, which must not read as the removal of its tools. */
async function offersOf(host: Host, server: string): Promise<{ id: string; offers: Offers | undefined }> {
  const shared = host.supervisor.find(server)
  await shared.settled()
  const { id } = shared.spec.identity
  const perClient = host.supervisor.privateInstances(id).flatMap(({ offer }) => offer ?? [])
  return { id, offers: shared.offer && { shared: shared.offer, perClient } }
}

export async function toolChanges(
  host: Host,
  { server }: Input<'servers.toolChanges'>,
): Promise<ToolChange[]> {
  const { id, offers } = await offersOf(host, server)
  return offers ? host.services.knownTools.changes(id, offers) : []
}

export async function acceptTools(
  host: Host,
  { server, fingerprints }: Input<'servers.acceptTools'>,
): Promise<void> {
  const { id, offers } = await offersOf(host, server)
  if (!offers) throw host.supervisor.find(server).whyNotReady()
  await host.services.knownTools.accept(id, offers, fingerprints)
  await host.refresh()
}
