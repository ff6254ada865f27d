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
}

/** A plugin's files, put where another agent keeps its installs. */
export interface AgentCopy {
  root: string
  name: string
  version: string | undefined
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
  // One install of Claude Code's is found both in its cache and in its marketplace's folder.
  const isSameInstall = ({ agentInstall }: Plugin): boolean =>
    agentInstall?.agent === 'claude' &&
    agentInstall.key === plugin.agentInstall?.key &&
    agentInstall.configFolder === plugin.agentInstall.configFolder
  if (matches.length === 1 || matches.every(isSameInstall)) return plugin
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
