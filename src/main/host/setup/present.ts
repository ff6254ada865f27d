import { isAbsolute } from 'node:path'
import type { z } from 'zod'
import { groupBy } from '#shared/collections.ts'
import { spellSwitch } from '#shared/components.ts'
import { attempt, descriptionOf, GatehouseError, unwrap } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { ProfileUse } from '#shared/profile-uses.ts'
import { isOwnSource, type ServerMode } from '#shared/servers.ts'
import { readSettings } from '../../config/entry-settings.ts'
import { checkDraft, entryOf } from '../../config/server-edits.ts'
import type { Install } from '../../marketplace/registry.ts'
import { addressOf, refOf } from '../../marketplace/source.ts'
import { optionStore } from '../../plugins/options.ts'
import { isTable } from '../../storage/documents.ts'
import { isWithin } from '../../storage/files.ts'
import type { Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'
import {
  everyAgent,
  type PluginEntry,
  type ServerEntry,
  settingsSchema,
  type Setup,
  setupVersion,
} from './format.ts'
import { type Folders, toLocal } from './paths.ts'

/** What this scope has, in the terms of a set-up file. */
export interface Present {
  setup: Setup
  /** The ids of the plugins whose files are no longer those that were installed. */
  damaged: Set<string>
  /** By server, every mode as it stands. Its entry names only those that are not the usual. */
  modes: Map<string, ServerMode>
  /** By plugin's server, the ids that it has where others of its name come or go. */
  otherIds: Map<string, readonly string[]>
  /** The profiles chosen for folders around the project, which a choice for the project would outrank. */
  outerUses: ProfileUse[]
  /** Why something has no place in a file, by the plugin's id or the server's name. */
  unportable: Record<'plugins' | 'servers', Map<string, Translatable>>
}

export async function describePresent(
  context: Uses<'homes' | 'workspace' | 'run'>,
  folders: Folders,
): Promise<Present> {
  const { homes, workspace } = context
  const { toolRules, profiles } = workspace.status
  const unportable: Present['unportable'] = { plugins: new Map(), servers: new Map() }
  const values = (await optionStore(homes).read()).plugins

  const plugins = new Map<string, PluginEntry>()
  const damaged = new Set<string>()
  for (const state of workspace.plugins) {
    const { id, install, key, scope } = state.plugin
    if (install) {
      const { source, commit, digest } = install.current.provenance
      plugins.set(id, pluginEntry(state, install, values[key]))
      if (state.status.digest !== digest) damaged.add(id)
      if (commit === undefined && !isAbsolute(source))
        unportable.plugins.set(id, msg('Its commit is not known.'))
    } else if (scope !== 'project' && state.permit)
      unportable.plugins.set(id, msg('Gatehouse did not install it.'))
  }

  const servers = new Map<string, ServerEntry>()
  const modes = new Map<string, ServerMode>()
  const otherIds: Present['otherIds'] = new Map()
  for (const server of workspace.servers) {
    const { owner, source, name } = server.claim
    if (!isOwnSource(source) && !owner?.plugin.install) continue
    const key = owner ? server.identity.id : name
    const definition = await attempt(() => definitionOf(context, server))
    if (!definition.ok) unportable.servers.set(key, descriptionOf(definition.problem))
    servers.set(key, { ...(definition.ok && definition.value), ...switchesOf(server) })
    modes.set(key, server.identity.mode)
    otherIds.set(key, server.toolRules.otherServerIds)
  }

  const setup: Setup = {
    version: setupVersion,
    marketplaces: Object.fromEntries(
      workspace.marketplaces.map(({ name, subscription: { source }, copy }) => [
        name,
        { source: addressOf(source), ref: refOf(source), commit: copy.ok ? copy.value.commit : undefined },
      ]),
    ),
    plugins: Object.fromEntries(plugins),
    servers: Object.fromEntries(servers),
    toolPolicy: Object.fromEntries(
      [...groupBy(toolRules, ({ agent }) => agent ?? everyAgent)].map(([agent, rules]) => [
        agent,
        Object.fromEntries(rules.map(({ pattern, decision }) => [pattern, decision])),
      ]),
    ),
    profiles: Object.fromEntries(profiles.profiles.map(({ name, items }) => [name, items])),
    use: profiles.uses
      .filter(({ project }) => project === undefined || project === folders.PROJECT)
      .map(({ profile, agent, project }) => ({
        profile,
        agent,
        here: project === undefined ? undefined : true,
      })),
  }
  const outerUses = profiles.uses.filter(
    ({ project }) =>
      project !== undefined && project !== folders.PROJECT && isWithin(project, folders.PROJECT),
  )
  // A server may have been given `${HOME}` as a variable, which means the same.
  return { setup: toLocal(setup, folders), damaged, modes, otherIds, outerUses, unportable }
}

function pluginEntry(
  { status }: PluginState,
  install: Install,
  values: Record<string, string> = {},
): PluginEntry {
  const { version, description, declared, provenance } = install.current
  const { source, commit, subdir: path, digest } = provenance
  const plain = status.options.filter(({ key, sensitive }) => !sensitive && Object.hasOwn(values, key))
  return {
    version,
    description,
    source,
    ref: install.marketplace === undefined ? install.upstream.ref : provenance.ref,
    commit,
    path,
    digest,
    declared,
    enabled: install.enabled ? undefined : false,
    trusted: status.trusted ? undefined : false,
    off: status.except.map(spellSwitch),
    options: Object.fromEntries(plain.map(({ key }) => [key, values[key] ?? ''])),
    secrets: status.options
      .filter(({ sensitive, isSet, required }) => sensitive && (isSet || required))
      .map(({ key }) => key),
    rights: status.rights,
  }
}

async function definitionOf(
  { run }: Uses<'run'>,
  { claim, identity }: ConfiguredServer,
): Promise<ServerEntry> {
  const { owner, source, written, definition } = claim
  if (owner) return { plugin: owner.plugin.id }
  unwrap(definition)
  const common = { here: source.kind === 'local' || undefined, rights: identity.rights }
  if (identity.package?.via === 'mcpb')
    throw new GatehouseError('refused', 'A bundle has to be installed by hand.')
  if (identity.package?.via === 'npm') {
    if (common.here) throw new GatehouseError('refused', 'A locked package cannot be set up for one project.')
    const { package: locked, settings } = await run('packages.export', { server: identity.id })
    return { package: locked, ...settingsOf(settings), ...common }
  }
  const { tool_timeouts, setup } = isTable(written) ? written : {}
  const { settings } = readSettings(written)
  // Grok's config takes names and values that we would not add, and one of them would spoil the whole file.
  checkDraft({ name: claim.name, settings })
  return { ...settingsOf({ ...settings, tool_timeouts, setup }), ...common }
}

/** The settings among an entry's keys, without those that say nothing. */
export function settingsOf(entry: object): z.infer<typeof settingsSchema> {
  return entryOf({ settings: settingsSchema.parse(entry) })
}

function switchesOf({ claim, identity, toolRules }: ConfiguredServer): ServerEntry {
  const isPlugins = claim.owner !== undefined
  const usual: Partial<ServerMode> = {
    routed: isPlugins,
    perClient: isPlugins && identity.transport === 'stdio',
  }
  const unusual = Object.entries(identity.mode).filter(
    ([setting, value]) => value !== (usual[setting as keyof ServerMode] ?? false),
  )
  return {
    enabled: identity.enabled ? undefined : false,
    disabledTools: [...new Set(toolRules.disabled)],
    mode: Object.fromEntries(unusual),
  }
}
