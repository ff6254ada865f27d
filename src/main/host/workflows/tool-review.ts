import type { Input } from '#shared/contract.ts'
import type { ToolChange } from '#shared/tools.ts'
import type { Instance } from '../../mcp/instance.ts'
import type { Supervisor } from '../../mcp/supervisor.ts'
import type { ServerName } from '../../tools/known-tools.ts'
import type { Offers } from '../../tools/tool-changes.ts'
import type { Uses } from '../call.ts'

type Parts = Uses<'servers' | 'supervisor' | 'knownTools'>

/** A server that is not ready lists nothing, which must not read as the removal of its tools. */
async function offersOf(supervisor: Supervisor, instance: Instance): Promise<Offers | undefined> {
  await instance.settled()
  const others = supervisor
    .startedInstancesOf(instance.spec)
    .flatMap((other) => (other !== instance && other.offer) || [])
  // A per-client server may start only with an agent's environment.
  const shared = instance.offer ?? others[0]
  return shared && { shared, others }
}

function nameOf({ spec }: Instance): ServerName {
  return { key: spec.key, name: spec.identity.name }
}

export async function toolChanges(
  { servers, supervisor, knownTools }: Parts,
  { server }: Input<'servers.toolChanges'>,
): Promise<ToolChange[]> {
  const instance = servers.find(server)
  const offers = await offersOf(supervisor, instance)
  return offers ? knownTools.changes(nameOf(instance), offers) : []
}

export async function acceptTools(
  { servers, supervisor, knownTools }: Parts,
  { server, fingerprints }: Input<'servers.acceptTools'>,
): Promise<void> {
  const instance = servers.find(server)
  const offers = await offersOf(supervisor, instance)
  if (!offers) throw instance.whyNotReady()
  await knownTools.accept(nameOf(instance), offers, fingerprints)
}
