import type { AgentBehaviour } from '#shared/plugins.ts'
import { setEnabledInLists } from '../plugins/enablement.ts'
import type { AgentInstall, Candidate, Plugin } from '../plugins/plugin.ts'
import type { PluginSources } from '../plugins/sources.ts'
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
  return found.filter(({ path, agentInstall }) => agentInstall?.configFolder || !moved.has(path))
}

/** What each agent that finds a plugin by itself will do with it. */
export function agentBehaviour(plugin: Plugin, surroundings: PluginSurroundings): AgentBehaviour[] {
  return installers.flatMap(({ name, ownPlugins }) => {
    const behaviour = ownPlugins.behaviour(plugin, surroundings)
    return behaviour ? { agent: name, ...behaviour } : []
  })
}

/** Sets the switch that we and Grok obey, and that of the agent which installed the plugin. */
export async function setPluginEnabled(
  homes: Homes,
  plugin: Pick<Plugin, 'id' | 'name' | 'install' | 'agentInstall'>,
  enabled: boolean,
  namesakes: readonly Plugin[],
): Promise<void> {
  const { agentInstall } = plugin
  await setEnabledInLists(homes, plugin, enabled, namesakes)
  if (agentInstall) await installerOf(agentInstall).ownPlugins.setEnabled?.(homes, agentInstall, enabled)
}
