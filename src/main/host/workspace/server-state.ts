import { join } from 'node:path'
import { because, msg } from '#shared/i18n/translatable.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import type { ToolRule } from '#shared/tool-policy.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import type { Imports } from '../../config/import-records.ts'
import { withClaudeCallback } from '../../config/oauth-settings.ts'
import type { Policy } from '../../config/policy/sources.ts'
import { readReplacements, replacementsFolder } from '../../config/replacements.ts'
import { modeStore } from '../../config/server-modes.ts'
import { preferencesFile, readPreferences } from '../../config/server-setup.ts'
import { findServerEntries, toEntries } from '../../config/server-sources.ts'
import type { Variables } from '../../config/variables.ts'
import { claudeManifest } from '../../manifest/load-table.ts'
import { installStore } from '../../registry/installs.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import type { KnownTools } from '../../tools/known-tools.ts'
import { policyStore } from '../../tools/policy.ts'
import { type Claim, gateHold } from './holds.ts'
import type { PluginState } from './plugin-state.ts'
import { type OpenProject, reviewProject } from './project-state.ts'
import type { SecretIndex } from './secret-owners.ts'
import { nameServers } from './server-names.ts'
import { type ConfiguredServer, configureServer, type Rules } from './server-specs.ts'

interface Sources {
  homes: Homes
  env: Variables
  config: GrokConfig
  /** False until Grok's config has been read without an error once. */
  configKnown: boolean
  policy: Policy
  project: OpenProject | undefined
  plugins: readonly PluginState[]
  secrets: SecretIndex
  knownTools: KnownTools
  imports: Imports
  tracker: ReadTracker
}

interface ServerState {
  servers: ConfiguredServer[]
  /** Those that an agent has in a folder without servers or plugins of its own. */
  everywhere: ConfiguredServer[]
  toolRules: ToolRule[]
  projectStatus: ProjectStatus | undefined
  /** Records the approvals that the project has inherited from Grok, if there are any. */
  saveApprovals: (() => Promise<void>) | undefined
}

/** Reads every server that is defined for one folder, and what the project's review says of its own. */
export async function loadServers(sources: Sources): Promise<ServerState> {
  const { homes, env, config, policy, project, secrets, tracker } = sources
  // Before the definitions, so that a replacement which ends in between cannot leave the old one free to start.
  const isBeingReplaced = await tracker.read(replacementsFolder(homes), () => readReplacements(homes))
  const { abovePlugins, belowPlugins } = await findServerEntries(sources)
  const claims: Claim[] = [...abovePlugins, ...(await pluginClaims(sources.plugins)), ...belowPlugins]
  const review = project && (await reviewProject(homes, project, claims, tracker))
  const passesGates = (claim: Claim): boolean => !gateHold(claim, review?.status)
  const named = nameServers(claims, passesGates)
  const modes = await tracker.stored(modeStore(homes))
  const toolRules = (await tracker.stored(policyStore(homes)))?.rules
  const unreadable = !sources.configKnown
    ? msg("Grok's config")
    : modes
      ? !toolRules && policyStore(homes).file
      : modeStore(homes).file
  const rules: Rules = {
    homes,
    installs: (await tracker.stored(installStore(homes)))?.installs ?? {},
    env,
    config,
    blocked: unreadable
      ? {
          kind: 'policy',
          ...because(msg('{unreadable} cannot be read, and may switch it off.', { unreadable })),
        }
      : undefined,
    policy,
    preferences: await tracker.read(preferencesFile(homes), () => readPreferences(homes)),
    project: review?.status,
    secrets,
    isBeingReplaced: isBeingReplaced ?? (() => true),
    modes,
    toolPolicy: toolRules ?? [],
    acceptedTools: await sources.knownTools.accepted(
      named.map(({ key, claim }) => ({ key, name: claim.name })),
      tracker,
    ),
  }
  const servers = named.map((each) => configureServer(each, rules))
  const general = claims.filter(
    ({ source, owner }) => source.kind !== 'project' && source.project === undefined && !isOfOneFolder(owner),
  )
  return {
    servers,
    everywhere:
      general.length === claims.length
        ? servers
        : nameServers(general, passesGates).map((each) => configureServer(each, rules)),
    toolRules: toolRules ?? [],
    projectStatus: review?.status,
    saveApprovals: review?.saveApprovals,
  }
}

function isOfOneFolder(state: PluginState | undefined): boolean {
  const plugin = state?.plugin
  return plugin?.scope === 'project' || plugin?.scope === 'cli' || plugin?.origin === 'Project config path'
}

async function pluginClaims(plugins: readonly PluginState[]): Promise<Claim[]> {
  const claims: Claim[] = []
  for (const owner of plugins) {
    const { id, name, root, files } = owner.plugin
    const isClaudes = files.ok && (files.value.manifest?.file ?? claudeManifest) === claudeManifest
    for (const { component, definition } of owner.servers) {
      const source = {
        kind: 'plugin',
        label: `Plugin ${name}`,
        file: join(root, component.file),
        pluginId: id,
      } as const
      const written = isClaudes ? withClaudeCallback(definition) : definition
      const entries = await toEntries({ [component.name]: written }, source, root)
      claims.push(...entries.map((entry) => ({ ...entry, owner })))
    }
  }
  return claims
}
