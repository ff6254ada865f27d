import { resolve } from 'node:path'
import { GatehouseError, type Outcome } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Gate, Provenance, Scope } from '#shared/plugins.ts'
import type { Contents } from '../manifest/digest.ts'
import type { Declarations } from '../manifest/manifest.ts'
import type { PluginContent } from '../manifest/read-plugin.ts'
import type { Install } from '../marketplace/registry.ts'
import { canonicalOrResolved } from '../storage/files.ts'
import type { FolderStamps } from '../storage/folder-stamps.ts'

/** Another agent's record of a plugin that it installed. */
export interface AgentInstall {
  agent: 'grok' | 'claude'
  /** Its key in that agent's registry. */
  key: string
  /** For Grok, whose records may each hold several. */
  member?: string
  marketplace?: string
  origin: Omit<Provenance, 'digest'>
  /** For Claude Code: what the entry in its marketplace adds to the manifest. */
  declared?: Declarations
  /** For Claude Code, where `CLAUDE_CONFIG_DIR` has moved its files. */
  configFolder?: string
  /** For Claude Code: its switch in the user's settings, if they have one. */
  userSwitch?: boolean
  /** For Claude Code, where a project's switch outranks the user's. */
  projectSwitch?: { folder: string; enabled: boolean }
  /** For Claude Code, where only the project at hand has installed it. */
  isProjects?: boolean
  /** For Claude Code: the plugin's folder in its marketplace, where Grok runs that in place of the install. */
  rootInGrok?: string
}

type InstallName = Pick<AgentInstall, 'agent' | 'key' | 'member' | 'configFolder'>

export function isSameAgentInstall(a: InstallName, b: InstallName): boolean {
  return a.agent === b.agent && a.key === b.key && a.member === b.member && a.configFolder === b.configFolder
}

/** A plugin's files, put where another agent keeps its installs. */
export interface AgentCopy extends Omit<Provenance, 'digest'> {
  root: string
  name: string
  version: string | undefined
  /** Whether they are another version than the agent had. */
  isNewer: boolean
}

/** A folder that one of the sources names, before it has been read. */
export interface Candidate {
  path: string
  scope: Scope
  origin: string
  /** Whether that source is the user's own work, wherever the folder turns out to be. */
  ownWork?: (root: string) => boolean
  install?: Install
  agentInstall?: AgentInstall
  /** Set where it is a marketplace's own folder for that install. */
  inMarketplace?: true
}

export type PluginFiles = PluginContent & {
  /** Absent for the user's own work, which changes as they edit it. */
  contentDigest?: { contents: Contents; digest: string }
}

/** A plugin that is present on this computer, whether or not it may run. */
export interface Plugin extends Pick<Candidate, 'scope' | 'origin' | 'install' | 'agentInstall'> {
  /** `name@marketplace` for one of our installs, and otherwise the id that Grok gives it. */
  id: string
  /** Names its view and its options. It outlasts updates, and a change of name. */
  key: string
  name: string
  version: string | undefined
  description: string | undefined
  root: string
  ownWork: boolean
  enabled: Gate
  files: Outcome<PluginFiles>
  /** How those files stood when they were read. */
  stamps?: FolderStamps
  /** The plugin that holds this name. */
  losesTo?: Plugin
  /** One of our installs that loses its name only to this project or this command line. */
  winsElsewhere?: boolean
  /** For an adopted plugin that is on, but not in the project at hand: why. */
  offHere?: Gate
  /** For an adopted plugin: the agent's own install, for as long as the agent has that too. */
  original?: Plugin
}

/** Finds a plugin by id, `name@marketplace`, unique name or root folder. */
export async function findPlugin(plugins: readonly Plugin[], wanted: string): Promise<Plugin> {
  const root = await canonicalOrResolved(resolve(wanted))
  const tests: ((plugin: Plugin) => boolean)[] = [
    ({ id }) => id === wanted,
    ({ name, agentInstall }) =>
      name === wanted ||
      (agentInstall?.marketplace !== undefined && `${name}@${agentInstall.marketplace}` === wanted),
    (plugin) => plugin.root === root,
  ]
  const matches = tests.map((test) => plugins.filter(test)).find((found) => found.length > 0) ?? []
  const [plugin] = matches
  if (!plugin)
    throw new GatehouseError(
      'not-found',
      msg('There is no plugin `{wanted}` on this computer.', { wanted }),
      'See `gatehouse plugin list`.',
    )
  // In a project that has a plugin of its own, ours for other projects is not the one meant.
  const [meant = plugin, another] = matches.filter(({ offHere }) => !offHere)
  // Claude Code may have one plugin in two versions, for the user and for the project.
  const isSameInstall = ({ agentInstall }: Plugin): boolean =>
    Boolean(agentInstall && plugin.agentInstall && isSameAgentInstall(agentInstall, plugin.agentInstall))
  if (matches.length === 1 || (!another && !meant.offHere) || matches.every(isSameInstall)) return meant
  const ids = matches.map(({ id }) => id).join(', ')
  throw new GatehouseError(
    'ambiguous',
    msg('Several plugins are named `{wanted}`.', { wanted }),
    msg('Choose one of {ids}.', { ids }),
  )
}

export function describePlugin({ id, origin }: Plugin): string {
  return `${id} (${origin})`
}
