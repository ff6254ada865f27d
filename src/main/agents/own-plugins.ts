import { because, msg } from '#shared/i18n/translatable.ts'
import type { AgentBehaviour } from '#shared/plugins.ts'
import { setEnabledInLists } from '../plugins/enablement.ts'
import { type AgentInstall, type Candidate, isSameAgentInstall, type Plugin } from '../plugins/plugin.ts'
import type { PluginSources } from '../plugins/sources.ts'
import { canonicalOrResolved } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import type { Adapter } from './adapter.ts'
import type { OwnPlugins, PluginSurroundings } from './installer.ts'
import { adapters } from './known-agents.ts'

type Installer = Adapter & { ownPlugins: OwnPlugins }

const installers = adapters.filter((adapter): adapter is Installer => adapter.ownPlugins !== undefined)

export function installerOf({ agent }: Pick<AgentInstall, 'agent'>): Installer {
  return installers.find(({ id }) => id === agent) as Installer
}

/** The plugins that agents have installed for themselves, highest first. */
export async function findAgentInstalls(sources: PluginSources): Promise<Candidate[]> {
  const found = (await Promise.all(installers.map(({ ownPlugins }) => ownPlugins.find(sources)))).flat()
  // A folder is listed once, and revoking it has to reach the settings that Claude Code is using.
  const moved = new Set(
    found.filter(({ agentInstall }) => agentInstall?.configFolder).map(({ path }) => path),
  )
  return oneForEachInstall(
    found.filter(({ path, agentInstall }) => agentInstall?.configFolder || !moved.has(path)),
  )
}

/** Grok runs a plugin of Claude Code's from its marketplace's folder. The install is still the one in the cache. */
async function oneForEachInstall(found: Candidate[]): Promise<Candidate[]> {
  const isTwin = (a: Candidate, b: Candidate): boolean =>
    Boolean(a.agentInstall && b.agentInstall && isSameAgentInstall(a.agentInstall, b.agentInstall)) &&
    a.inMarketplace !== b.inMarketplace
  const listed: Candidate[] = []
  for (const candidate of found) {
    const { path, agentInstall, inMarketplace } = candidate
    const twin = found.find((other) => isTwin(candidate, other))
    if (!twin || !agentInstall || twin.path === path) listed.push(candidate)
    else if (!inMarketplace) {
      const rootInGrok = await canonicalOrResolved(twin.path)
      listed.push({ ...candidate, agentInstall: { ...agentInstall, rootInGrok } })
    }
  }
  return listed
}

/** What each agent that finds a plugin by itself will do with it, or with its original while that is still there. */
export function agentBehaviour(plugin: Plugin, surroundings: PluginSurroundings): AgentBehaviour[] {
  const { original } = plugin
  const namesakes = surroundings.namesakes.map((each) => each.original ?? each)
  return installers.flatMap(({ name, ownPlugins }) => {
    const behaviour = ownPlugins.behaviour(original ?? plugin, { ...surroundings, namesakes })
    if (!behaviour) return []
    const waits =
      original && behaviour.loads && because(msg('Runs all of its own copy until this one is handed over'))
    return { agent: name, ...behaviour, ...waits }
  })
}

/** Sets the switch that we and Grok obey, and that of the agent which installed the plugin. */
export async function setPluginEnabled(
  homes: Homes,
  plugin: Pick<Plugin, 'id' | 'name' | 'install' | 'agentInstall' | 'original'>,
  enabled: boolean,
  namesakes: readonly Plugin[],
): Promise<void> {
  const { agentInstall, original } = plugin
  if (original) await setPluginEnabled(homes, original, enabled, namesakes)
  await setEnabledInLists(homes, plugin, enabled, namesakes)
  if (agentInstall) await installerOf(agentInstall).ownPlugins.setEnabled?.(homes, agentInstall, enabled)
}
