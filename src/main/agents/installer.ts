import type { AgentBehaviour } from '#shared/plugins.ts'
import type { Adoption, Reach } from '../marketplace/registry.ts'
import type { AgentCopy, AgentInstall, Candidate, Plugin } from '../plugins/plugin.ts'
import type { PluginSources } from '../plugins/sources.ts'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { DeliveredPlugin, Site } from './adapter.ts'
import type { AgentRecords } from './adoptions.ts'

/** What decides whether an agent loads a plugin that it finds by itself. */
export interface PluginSurroundings extends Pick<PluginSources, 'homes' | 'project'> {
  /** The plugins of its name, highest first. */
  namesakes: readonly Plugin[]
  trustedRoots: ReadonlySet<string>
}

export type InstallPlace = Pick<PluginSources, 'homes' | 'config'>

/** The values that an agent has for a plugin's options, by key. */
export interface AgentOptions {
  values: Record<string, string>
  secrets: Record<string, string>
}

/** What an agent gets back. */
export interface Restoration {
  /** Absent for an adoption by an earlier release, which kept none. */
  records?: AgentRecords
  /** The files that those records are to name, where they are not the agent's own. */
  copy?: AgentCopy
  /** Absent where its switches are to be as they were. */
  switchTo?: boolean
  /** The projects in which it is to be off, whatever the rest says. */
  offIn?: readonly string[]
}

/** How an agent keeps and loads plugins without us. */
export interface OwnPlugins {
  /** Its installs, highest first. */
  find: (sources: PluginSources) => Promise<Candidate[]>
  /** What it will do with a plugin, or nothing if it does not find it. It knows neither digests nor our switches. */
  behaviour: (plugin: Plugin, surroundings: PluginSurroundings) => Omit<AgentBehaviour, 'agent'> | undefined
  /** Writes its own switch for one of its installs. Absent where it obeys the one that we write anyway. */
  setEnabled?: (homes: Homes, install: AgentInstall, enabled: boolean) => Promise<void>
  /** Where it loads one of its installs. Absent where that is always everywhere. */
  reach?: (homes: Homes, install: AgentInstall, project: PluginSources['project']) => Promise<Reach>
  /** The site that has an install, where it can have several. */
  site?: (homes: Homes, adopted: Adoption) => Site
  /** Its data folder for an install, where that is not the one that Grok uses. */
  dataFolder?: (homes: Homes, adopted: Adoption) => string
  options?: {
    read: (homes: Homes, adopted: Adoption) => Promise<AgentOptions>
    write: (homes: Homes, adopted: Adoption, values: Table) => Promise<void>
  }
  /** Where the user has left our view of the plugin on, in the agent. A switch that is absent counts as on. */
  viewSwitches: (
    place: InstallPlace,
    adopted: Adoption,
    view: Pick<DeliveredPlugin, 'name' | 'view'>,
  ) => Promise<Reach>
  /** All that `release` would change. */
  records: (place: InstallPlace, adopted: Adoption) => Promise<AgentRecords>
  /** Takes an install out of its records, and deletes no file. Like the steps below, it can be repeated. */
  release: (place: InstallPlace, adopted: Adoption, records: AgentRecords) => Promise<void>
  /** Readies the install's own files for use, if they are `wanted`. Returns the folder of any that we still hold. */
  reclaimFiles: (
    place: InstallPlace,
    adopted: Adoption,
    records: AgentRecords,
    wanted: boolean,
  ) => Promise<string | undefined>
  /** Where a copy goes when it is handed back. `key` is unique to the plugin. */
  copyFolder: (place: InstallPlace, adopted: Adoption, key: string) => string
  restore: (place: InstallPlace, adopted: Adoption, restoration: Restoration) => Promise<void>
}
