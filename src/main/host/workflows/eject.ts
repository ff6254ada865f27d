import { attempt, descriptionOf, GatehouseError } from '#shared/errors.ts'
import { joined } from '#shared/i18n/translatable.ts'
import { readGrokConfig } from '../../config/grok-config.ts'
import { routedEntry, routeStore, unroute } from '../../config/routed-servers.ts'
import { isWithin } from '../../storage/files.ts'
import { readTrustedRoots, setRootTrusted } from '../../trust/trusted-roots.ts'
import type { Host } from '../host.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { disconnectAgent } from './connect-agent.ts'
import { handBack } from './hand-back.ts'

/** Takes Gatehouse out of every agent's files. One step that fails stops no other, and all can be run again. */
export async function eject(host: Host): Promise<string[]> {
  await host.refresh()
  const { agents, plugins } = host.workspace
  const routed = await attempt(() => routedNames(host))
  const steps = [
    ...agents
      .filter(({ status, record }) => status.connected || record?.site)
      .map(({ adapter }) => async () => {
        await disconnectAgent(host, { agent: adapter.id })
        return `Disconnected ${adapter.name}. ${adapter.reload}`
      }),
    ...(routed.ok ? routed.value : []).map((name) => () => returnServer(host, name)),
    ...plugins
      .filter(({ plugin }) => plugin.install?.adopted)
      .map(
        ({ plugin }) =>
          () =>
            handBack(host, plugin.id),
      ),
  ]
  const done: string[] = []
  const failures = routed.ok ? [] : [descriptionOf(routed.problem)]
  for (const step of steps) {
    const outcome = await attempt(step)
    if (outcome.ok) done.push(outcome.value)
    else failures.push(descriptionOf(outcome.problem))
  }
  if (failures.length > 0) {
    await host.refresh()
    throw new GatehouseError('refused', joined([...done, ...failures], '\n'), 'Mend that, and eject again.')
  }
  // Last, since a plugin is handed back switched on only while it is trusted.
  done.push(...(await withdrawTrust(host)))
  await host.refresh()
  return done
}

/** Read from the files, since the workspace omits a server whose name the present project has taken. */
async function routedNames({ homes }: Host): Promise<string[]> {
  const { servers: routes } = await routeStore(homes).read()
  const { mcp_servers: entries } = await readGrokConfig(homes)
  return Object.keys(routes).filter((name) => routedEntry(name, entries[name], routes))
}

async function returnServer(host: Host, name: string): Promise<string> {
  await unroute(host.homes, name)
  const secrets = Object.keys((await host.services.keychain.index())[serverOwner(name)] ?? {})
  const advice = ` Grok cannot read the keychain: export ${secrets.join(', ')} in your shell's profile.`
  return `Handed the server \`${name}\` back to Grok.${secrets.length > 0 ? advice : ''}`
}

async function withdrawTrust({ homes }: Host): Promise<string[]> {
  const ours = [...(await readTrustedRoots(homes))].filter((root) => isWithin(homes.gatehouse, root))
  for (const root of ours) await setRootTrusted(homes, root, false)
  return ours.length > 0
    ? [
        "Took Gatehouse's plugins out of trusted-plugins. They stay installed, and need a review to run again.",
      ]
    : []
}
