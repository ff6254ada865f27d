import type { Label, Translatable } from '#shared/i18n/translatable.ts'
import type { ServerSource } from '#shared/servers.ts'
import type { Variables } from '../config/variables.ts'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from '../trust/gates.ts'
import type { ViewChecks } from '../trust/view-checks.ts'
import type { Edit, Lock } from './config-file.ts'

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

/** A plugin's view, on its way to an agent. Only a permit can be wrapped in one. */
export interface DeliveredPlugin {
  permit: Permit
  /** What agents call the plugin. */
  name: string
  view: string
  /** Changes whenever the view does. */
  plan: string
}

/** How one agent is given plugins. */
export interface PluginDeliverer {
  /** The files that `loaded` depends on. */
  files: (site: Site) => string[]
  /** Those of `plugins` that are registered with the agent, and not switched off there. */
  loaded: (homes: Homes, site: Site, plugins: readonly DeliveredPlugin[]) => Promise<DeliveredPlugin[]>
  /** The edits after which these are registered, and no other view is. */
  edits: (homes: Homes, site: Site, plugins: readonly DeliveredPlugin[]) => Promise<Edit[]>
  /** What must be in place before those edits. */
  prepare?: (
    homes: Homes,
    site: Site,
    plugins: readonly DeliveredPlugin[],
    checks: ViewChecks,
  ) => Promise<void>
  /** The folder in which the agent keeps its copies of views, by name. */
  copies?: (site: Site) => string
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
  /** What it needs in our entry, besides the command. */
  entryExtras?: Table
  /** The lock that it takes on that file itself. */
  lock?: (homes: Homes) => Lock
  /** Why it cannot be offered all tools by id. */
  searchOnly?: Translatable
  /** One of its servers, under the keys of Grok's config. Absent where its servers are ours already. */
  translate?: (written: Table, homes: Homes) => Table
  /** Whether it reads the file that one of our servers comes from. */
  reads?: (source: ServerSource) => boolean
  /** The name that it gives itself to an MCP server. */
  clientName?: string
  /** The folders that the user has trusted in it, by its site's file. Absent where it shares our record. */
  folderTrust?: { folders: (config: Table) => string[]; coversSubfolders: boolean }
  /** How to make a running copy notice a change. */
  reload: Label
  deliverer?: PluginDeliverer
}
