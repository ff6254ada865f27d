import type { WorkspaceStatus } from '#shared/contract.ts'
import { attempt, type Problem, withHint } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type CredentialFile, credentialsFile } from '../../auth/credential-file.ts'
import type { Keychain } from '../../auth/keychain.ts'
import { isTooWide } from '../../config/folder-trust.ts'
import { configLayers, emptyConfig, flag, type GrokConfig, readGrokConfig } from '../../config/grok-config.ts'
import { type Imports, readImports } from '../../config/import-records.ts'
import { type Policy, readPolicy } from '../../config/policy/sources.ts'
import { type SystemFolders, systemFolders } from '../../config/policy/system-folders.ts'
import { readProfiles } from '../../config/profile-store.ts'
import { defaultSettings, settingsStore } from '../../config/settings.ts'
import { findSetupFile } from '../../config/setup-location.ts'
import type { Variables } from '../../config/variables.ts'
import { CatalogCache } from '../../marketplace/catalog-cache.ts'
import { loadMarketplaces, type Marketplace, marketplaceStatus } from '../../marketplace/marketplace.ts'
import { suggestMarketplaces } from '../../marketplace/suggestions.ts'
import { readClaudeSettings } from '../../plugins/claude-settings.ts'
import { registryStore } from '../../registry/registries.ts'
import { refusalStore } from '../../sandbox/refusals.ts'
import { FileCache } from '../../storage/file-cache.ts'
import type { FolderStamps } from '../../storage/folder-stamps.ts'
import { claudeFolder, type Homes } from '../../storage/homes.ts'
import { type Excerpt, ReadTracker } from '../../storage/read-tracker.ts'
import type { KnownTools } from '../../tools/known-tools.ts'
import { grantNoticeStore } from '../grant-notices.ts'
import { type AgentState, loadAgents } from './agent-state.ts'
import { withBypasses } from './bypass.ts'
import { PluginLoader, type PluginState } from './plugin-state.ts'
import { withPolicyDenials } from './policy-denials.ts'
import { profileLimits } from './profile-state.ts'
import { type OpenProject, openProject } from './project-state.ts'
import type { ConfiguredServer } from './server-specs.ts'
import { loadServers } from './server-state.ts'

/** Everything the files say, at one moment. */
export interface Workspace {
  config: GrokConfig
  /** Set while Grok's config cannot be read. */
  configProblem: Problem | undefined
  policy: Policy
  /** Whether a remote plugin must name its commit. The variable or the file turns it on; neither turns the other off. */
  requiresPins: boolean
  project: OpenProject | undefined
  marketplaces: Marketplace[]
  plugins: PluginState[]
  servers: ConfiguredServer[]
  imports: Imports
  agents: AgentState[]
  status: WorkspaceStatus
  /** What it was read from: single files and folders, parts of files, and the folders of plugins. */
  paths: Set<string>
  excerpts: Excerpt[]
  folders: Set<FolderStamps>
  /**
   * Loading writes nothing, so this does what it has found due, for any folder: it suspends the grants of changed
   * plugins, upgrades the grants' file and saves the cache. Returns whether the files should be read again.
   */
  saveFindings: () => Promise<boolean>
}

export interface WorkspaceOptions {
  /** The folder of files that ship with the app. */
  resources: string
  /** Fixes the project. Without it, the one that the window has open is used. */
  project?: string
  pluginDirs?: readonly string[]
  /** Where the administrator's files are, for a test that must not use the machine's. */
  system?: SystemFolders
}

interface LoaderParts {
  homes: Homes
  keychain: Keychain
  credentials: CredentialFile
  knownTools: KnownTools
}

export class WorkspaceLoader {
  readonly #parts: LoaderParts
  readonly #plugins: PluginLoader
  readonly #files = new FileCache()
  readonly #catalogs = new CatalogCache()
  #lastGoodConfig: GrokConfig | undefined

  constructor(parts: LoaderParts) {
    this.#parts = parts
    this.#plugins = new PluginLoader(parts.homes)
  }

  /** A reading with `skipPlugins` is only to be shown. Nothing may be started, built or withdrawn by it. */
  async load(
    { resources, project: folder, pluginDirs = [], system = systemFolders() }: WorkspaceOptions,
    env: Variables,
    { skipPlugins = false } = {},
  ): Promise<Workspace> {
    const { homes, keychain, credentials, knownTools } = this.#parts
    const tracker = new ReadTracker(this.#files)
    const { config, configProblem } = await this.#readConfig(system, tracker)
    const policy = await readPolicy(homes, system, tracker)
    const { project, missing } = await openProject(homes, folder, tracker)
    const imports = await readImports(homes, config, tracker)
    const sources = { homes, env, config, project, imports, tracker }

    const secrets = (await tracker.read(keychain.indexFile, () => keychain.index())) ?? {}
    for (const problem of (await tracker.read(credentialsFile(homes), () => credentials.problems())) ?? [])
      tracker.report(problem)
    const [marketplaces, plugins] = await Promise.all([
      loadMarketplaces(homes, env, config, policy, this.#catalogs, tracker),
      skipPlugins
        ? []
        : readClaudeSettings(claudeFolder(homes), tracker).then((claude) =>
            this.#plugins.load({ ...sources, claude, pluginDirs }, secrets),
          ),
    ])
    const { servers, everywhere, toolRules, projectStatus, saveApprovals } = await loadServers({
      ...sources,
      configKnown: this.#lastGoodConfig !== undefined,
      policy,
      plugins,
      secrets,
      knownTools,
    })
    const profiles = await readProfiles(homes, tracker)
    const agents = await loadAgents({
      ...sources,
      profiles,
      plugins,
      servers,
      everywhere,
      allRead: tracker.problems.length === 0,
    })
    const shown = withPolicyDenials(plugins, servers)
    const configured = servers.map((server) => withBypasses(server, agents))

    const status: WorkspaceStatus = {
      plugins: shown.map((plugin) => plugin.status),
      pluginsPending: skipPlugins || undefined,
      marketplaces: marketplaces.map(marketplaceStatus),
      suggestions: suggestMarketplaces(resources, marketplaces),
      registries: (await tracker.stored(registryStore(homes)))?.registries,
      project: projectStatus,
      missingProject: missing,
      agents: agents.map((agent) => agent.status),
      settings: { ...defaultSettings, ...(await tracker.stored(settingsStore(homes)))?.settings },
      grantNotices: (await tracker.stored(grantNoticeStore(homes)))?.notices,
      refusals: (await tracker.stored(refusalStore(homes)))?.waiting ?? [],
      toolRules,
      setupFile: await findSetupFile(project, tracker),
      projectTop: project?.chain.findLast((each) => !isTooWide(each, homes)),
      profiles,
      profileLimits: profileLimits({ agents, servers: configured, plugins, project }, profiles),
      problems: tracker.problems,
    }
    return {
      config,
      configProblem,
      policy,
      requiresPins:
        config.marketplace.require_sha === true || flag(env.GROK_MARKETPLACE_REQUIRE_SHA, undefined, false),
      project,
      marketplaces,
      plugins: shown,
      servers: configured,
      imports,
      agents,
      status,
      paths: tracker.paths,
      excerpts: tracker.excerpts,
      folders: tracker.folders,
      saveFindings: async () => {
        await attempt(() => saveApprovals?.())
        return this.#plugins.saveFindings()
      },
    }
  }

  /** A config that is saved half-edited should not stop every server. */
  async #readConfig(
    system: SystemFolders,
    tracker: ReadTracker,
  ): Promise<Pick<Workspace, 'config' | 'configProblem'>> {
    const { homes } = this.#parts
    tracker.watch(configLayers(homes, system))
    const read = await attempt(() => readGrokConfig(homes, system))
    if (read.ok) return { config: (this.#lastGoodConfig = read.value), configProblem: undefined }
    const hint = this.#lastGoodConfig
      ? msg('Correct it; Gatehouse has not touched it, and goes on with what it last read.')
      : msg('Correct it; Gatehouse has not touched it.')
    const configProblem = withHint(read.problem, hint)
    tracker.report(configProblem)
    return { config: this.#lastGoodConfig ?? emptyConfig(), configProblem }
  }
}
