import type { AgentBehaviour } from '#shared/plugins.ts'
import type { Adoption } from '../marketplace/registry.ts'
import type { AgentCopy, AgentInstall, Candidate, Plugin } from '../plugins/plugin.ts'
import type { PluginSources } from '../plugins/sources.ts'
import type { Homes } from '../storage/homes.ts'

/** What decides whether an agent loads a plugin that it finds by itself. */
export interface PluginSurroundings extends Pick<PluginSources, 'homes' | 'project'> {
  /** The plugins of its name, highest first. */
  namesakes: readonly Plugin[]
  trustedRoots: ReadonlySet<string>
}

type InstallPlace = Pick<PluginSources, 'homes' | 'config' | 'project'>

/** How an agent keeps and loads plugins without us. */
export interface OwnPlugins {
  /** Its installs, highest first. */
  find: (sources: PluginSources) => Promise<Candidate[]>
  /** What it will do with a plugin, or nothing if it does not find it. It knows neither digests nor our switches. */
  behaviour: (plugin: Plugin, surroundings: PluginSurroundings) => Omit<AgentBehaviour, 'agent'> | undefined
  /** Writes its own switch for one of its installs. Absent where it obeys the one that we write anyway. */
  setEnabled?: (homes: Homes, install: AgentInstall, enabled: boolean) => Promise<void>
  /** Takes an install out of its records, once we have adopted it. */
  release: (place: InstallPlace, install: AgentInstall) => Promise<void>
  /** Where the files go when a plugin is handed back. `key` is unique to the plugin. */
  copyFolder: (place: InstallPlace, adopted: Adoption, key: string) => string
  /** Puts those files on its records. */
  restore: (place: InstallPlace, install: AgentInstall, copy: AgentCopy) => Promise<void>
}
