import type { Label, Translatable } from '#shared/i18n/translatable.ts'
import type { ServerSource } from '#shared/servers.ts'
import type { Project } from '../config/project.ts'
import type { Variables } from '../config/variables.ts'
import type { Part } from '../manifest/part.ts'
import type { PluginContent } from '../manifest/read-plugin.ts'
import type { Reach } from '../marketplace/registry.ts'
import type { Plugin } from '../plugins/plugin.ts'
import type { PluginSources } from '../plugins/sources.ts'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from '../trust/gates.ts'
import type { ViewChecks } from '../trust/view-checks.ts'
import type { Edit, Lock } from './config-file.ts'
import type { Dialect } from './import/dialect.ts'
import type { OwnPlugins } from './installer.ts'

export interface Computer {
  homes: Homes
  env: Variables
  platform: NodeJS.Platform
}

/** Where an agent keeps its things. */
export interface Site {
  folder: string
  /** The file that lists its servers. */
  file: string
}

/** One of an agent's lists of servers: its main one, or that of a project or a profile. */
export interface ServerList {
  file: string
  servers: Table
  project?: string
  profile?: string
  /** What the agent asks the user for, to fill in their entries. */
  inputs?: unknown
  /** Names the setting outside a server's entry that switches it off. */
  switchedOffBy?: (name: string) => string | undefined
  /** What else in the agent's files bears on a server, and does not come along. */
  notesOn?: (name: string) => Translatable[]
}

export interface ListSources {
  main: ServerList
  site: Site
  /** The project that is open. */
  project: Project | undefined
  /** Reads a part of a file, as plain data. One that is missing or broken counts as empty. */
  read: <Part>(file: string, pick: (config: Table) => Part) => Promise<Part>
}

/** A plugin's view, on its way to an agent. Only a permit can be wrapped in one. */
export interface DeliveredPlugin {
  permit: Permit
  /** What agents call the plugin. */
  name: string
  view: string
  /** Changes whenever the view does. */
  plan: string
  /** Where the agent's profiles let it through, unless that is everywhere. */
  profiled?: Reach
}

/** How an agent switches one of our plugins for one project. */
export interface ProjectSwitches {
  file: (project: string) => string
  /** Whether a project can switch on a plugin that is off everywhere else. */
  switchesOn: boolean
  keyOf: (plugin: DeliveredPlugin) => string
  read: (document: Table, key: string) => unknown
  /** With `undefined`, it takes the switch out. */
  write: (document: Table, key: string, on: boolean | undefined) => void
}

/** How one agent is given plugins. */
export interface PluginDeliverer {
  /** The files that `loaded` depends on. */
  files: (site: Site) => string[]
  /** Those of `plugins` that are registered with the agent, and not switched off there. */
  loaded: (homes: Homes, site: Site, plugins: readonly DeliveredPlugin[]) => Promise<DeliveredPlugin[]>
  /** The edits after which these are registered, and no other view is. */
  edits: (homes: Homes, site: Site, plugins: readonly DeliveredPlugin[]) => Promise<Edit[]>
  projectSwitches: ProjectSwitches
  /** What must be in place before those edits. */
  prepare?: (
    homes: Homes,
    site: Site,
    plugins: readonly DeliveredPlugin[],
    checks: ViewChecks,
  ) => Promise<void>
  /** The trouble that `namesakes`, which Grok finds by itself, would make for `plugin` in this agent. */
  clash?: (
    plugin: Plugin,
    namesakes: readonly Plugin[],
    sources: Pick<PluginSources, 'config' | 'project'>,
  ) => { effect: 'withheld' | 'shadowed'; warning: Translatable } | undefined
  /** Those of a plugin's `parts` that it passes over, though the load table says that it loads their kind. */
  skips?: (parts: readonly Part[], content: PluginContent) => Part[] | Promise<Part[]>
  /** What the user has to do in it before a plugin's hooks run. */
  hooksNeed?: Label
  /** The folder in which the agent keeps its copies of views, by name. */
  copies?: (site: Site) => string
  /** Whether a session is open that reports an error at each hook of a view whose folder has gone. */
  needsViewFolders?: (site: Site) => Promise<boolean>
  /** The folder in which it makes a data folder for each plugin, where that is not the one that we use. */
  dataFolders?: (site: Site) => string
}

/** How an agent starts a plugin's hooks, which `gatehouse hook` does in its place. */
export interface HookCaller {
  /** What stands before `PLUGIN_ROOT` and `PLUGIN_DATA` in its own names for them. */
  prefix: string
  /** Whether it gives a line to the user's shell, and not to `sh`. */
  usesLoginShell?: boolean
  /** Whether it looks for a command of one word beside the file that declares it. */
  runsBesideFile?: boolean
}

/** All that differs from one agent to the next. */
export interface Adapter {
  id: string
  name: string
  locate: (computer: Computer) => Site | Promise<Site>
  /** What in its folder shows that it is installed, where the folder alone does not. */
  marks?: string[]
  /** The key under which its file lists servers. */
  serversKey: string
  /** What it needs in an entry of ours besides the command, for servers that read these variables. */
  entryExtras?: (variables: readonly string[]) => Table
  /** The keys of its entries, besides the usual ones, that say how to reach a server. A move takes them out. */
  launchKeys?: string[]
  /** Its permission rules and hook matchers: where they are, and each as text. */
  rules?: {
    files: (site: Site, project: Project | undefined) => string[]
    texts: (config: Table) => string[]
  }
  /** The lock that it takes on that file itself. */
  lock?: (homes: Homes) => Lock
  /** Why it cannot be offered all tools by id. */
  searchOnly?: Translatable
  /** What the entries of its servers mean. Absent where its servers are ours already. */
  dialect?: Dialect
  /** All its lists of servers, where it has more than the main one, or says more of that one elsewhere. */
  serverLists?: (sources: ListSources) => Promise<ServerList[]>
  /** Whether it reads the file that one of our servers comes from. */
  reads?: (source: ServerSource) => boolean
  /** The name that it gives itself to an MCP server. */
  clientName?: string
  /** The folders that the user has trusted in it, by its site's file. Absent where it shares our record. */
  folderTrust?: { folders: (config: Table) => string[]; coversSubfolders: boolean }
  /** How to make a running copy notice a change. */
  reload: Label
  deliverer?: PluginDeliverer
  hookCaller?: HookCaller
  ownPlugins?: OwnPlugins
}
