import { join } from 'node:path'
import { attempt, descriptionOf, GatehouseError } from '#shared/errors.ts'
import { joined, msg } from '#shared/i18n/translatable.ts'
import { isServerEntry, readServers } from '../../agents/entry.ts'
import { readGrokConfig } from '../../config/grok-config.ts'
import { routedEntry, routeStore, unroute } from '../../config/routed-servers.ts'
import { isWithin } from '../../storage/files.ts'
import type { Homes } from '../../storage/homes.ts'
import { readTrustedRoots, setRootTrusted } from '../../trust/trusted-roots.ts'
import type { Uses } from '../call.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { handBack } from './hand-back.ts'

/** Takes Gatehouse out of every agent's files. One step that fails stops no other, and all can be run again. */
export async function eject(context: Uses<'homes' | 'workspace' | 'keychain' | 'run'>): Promise<string[]> {
  const { homes, run } = context
  const { agents, plugins } = context.workspace
  const routed = await attempt(() => routedNames(homes))
  const steps = [
    ...agents
      .filter(({ status, record }) => status.connected || record?.site)
      .map(({ adapter }) => async () => {
        await run('agents.disconnect', { agent: adapter.id })
        return `Disconnected ${adapter.name}. ${adapter.reload}`
      }),
    ...agents.map((agent) => () => refuseLeftovers(homes, agent)),
    ...(routed.ok ? routed.value : []).map((name) => () => returnServer(context, name)),
    ...plugins
      .filter(({ plugin }) => plugin.install?.adopted)
      .map(
        ({ plugin }) =>
          () =>
            handBack(context, plugin.id),
      ),
  ]
  const done: string[] = []
  const failures = routed.ok ? [] : [descriptionOf(routed.problem)]
  for (const step of steps) {
    const outcome = await attempt<string | string[]>(step)
    if (outcome.ok) done.push(...[outcome.value].flat())
    else failures.push(descriptionOf(outcome.problem))
  }
  if (failures.length > 0) {
    throw new GatehouseError('refused', joined([...done, ...failures], '\n'), 'Mend that, and eject again.')
  }
  // Last, since a plugin is handed back switched on only while it is trusted.
  done.push(...(await withdrawTrust(homes)))
  return done
}

/** Read from the files, since the workspace omits a server whose name the present project has taken. */
async function routedNames(homes: Homes): Promise<string[]> {
  const { servers: routes } = await routeStore(homes).read()
  const { mcp_servers: entries } = await readGrokConfig(homes)
  return Object.keys(routes).filter((name) => routedEntry(name, entries[name], routes))
}

/** Such entries stay if our record of them is lost, since it held what they replaced. */
async function refuseLeftovers(homes: Homes, { adapter, site }: AgentState): Promise<string[]> {
  const read = await attempt(() => readServers(adapter, site))
  const left = Object.entries(read.ok ? read.value : {}).flatMap(([name, entry]) =>
    isServerEntry(homes, adapter, entry) ? name : [],
  )
  if (left.length === 0) return []
  throw new GatehouseError(
    'refused',
    msg('In {file}, these entries still run Gatehouse: {list}.', { file: site.file, list: left.join(', ') }),
    msg('Restore or remove them. Earlier versions of the file are in {folder}.', {
      folder: join(homes.gatehouse, 'backups'),
    }),
  )
}

async function returnServer({ homes, keychain }: Uses<'homes' | 'keychain'>, name: string): Promise<string> {
  await unroute(homes, name)
  const secrets = Object.keys((await keychain.index())[serverOwner(name)] ?? {})
  const advice = ` Grok cannot read the keychain: export ${secrets.join(', ')} in your shell's profile.`
  return `Handed the server \`${name}\` back to Grok.${secrets.length > 0 ? advice : ''}`
}

async function withdrawTrust(homes: Homes): Promise<string[]> {
  const ours = [...(await readTrustedRoots(homes))].filter((root) => isWithin(homes.gatehouse, root))
  for (const root of ours) await setRootTrusted(homes, root, false)
  return ours.length > 0
    ? [
        "Took Gatehouse's plugins out of trusted-plugins. They stay installed, and need a review to run again.",
      ]
    : []
}
