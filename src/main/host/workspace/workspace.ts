import type { WorkspaceStatus } from '#shared/contract.ts'
import { attempt, type Problem, withHint } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type CredentialFile, credentialsFile } from '../../auth/credential-file.ts'
import type { Keychain } from '../../auth/keychain.ts'
import { folderTrustFile } from '../../config/folder-trust.ts'
import { configLayers, emptyConfig, type GrokConfig, readGrokConfig } from '../../config/grok-config.ts'
import { type Policy, readPolicy } from '../../config/policy/sources.ts'
import { type SystemFolders, systemFolders } from '../../config/policy/system-folders.ts'
import { defaultSettings, settingsStore } from '../../config/settings.ts'
import type { Variables } from '../../config/variables.ts'
import { Hasher } from '../../manifest/digest.ts'
import { CatalogCache } from '../../marketplace/catalog-cache.ts'
import { loadMarketplaces, type Marketplace, marketplaceStatus } from '../../marketplace/marketplace.ts'
import { suggestMarketplaces } from '../../marketplace/suggestions.ts'
import { readClaudeSettings } from '../../plugins/claude-installs.ts'
import type { Homes } from '../../storage/homes.ts'
import { Survey } from '../../storage/survey.ts'
import type { KnownTools } from '../../tools/known-tools.ts'
import { grantNoticeStore } from '../grant-notices.ts'
import { type AgentState, loadAgents } from './agent-state.ts'
import { withBypasses } from './bypass.ts'
import { loadPlugins, type PluginState } from './plugin-state.ts'
import { withPolicyDenials } from './policy-denials.ts'
import { type OpenProject, openProject } from './project-state.ts'
import type { ConfiguredServer } from './server-specs.ts'
import { loadServers } from './server-state.ts'

/** Everything the files say, at one moment. */
export interface Workspace {
  config: GrokConfig
  /** Set while Grok's config cannot be read. */
  configProblem: Problem | undefined
  policy: Policy
  project: OpenProject | undefined
  marketplaces: Marketplace[]
  plugins: PluginState[]
  servers: ConfiguredServer[]
  agents: AgentState[]
  status: WorkspaceStatus
  /** What it was read from. */
  paths: Set<string>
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
  readonly hasher = new Hasher()
  readonly #parts: LoaderParts
  readonly #catalogs = new CatalogCache()
  #lastGoodConfig: GrokConfig | undefined

  constructor(parts: LoaderParts) {
    this.#parts = parts
  }

  async load(
    { resources, project: folder, pluginDirs = [], system = systemFolders() }: WorkspaceOptions,
    env: Variables,
  ): Promise<Workspace> {
    const { homes, keychain, credentials, knownTools } = this.#parts
    const survey = new Survey()
    const { config, configProblem } = await this.#readConfig(system, survey)
    const policy = await readPolicy(homes, system, survey)
    const project = await openProject(homes, folder, survey)
    // The gateway's clients have folders of their own, whichever project is open.
    survey.watch([folderTrustFile(homes)])
    const sources = { homes, env, config, project, survey }

    const secrets = (await survey.read(keychain.indexFile, () => keychain.index())) ?? {}
    for (const problem of (await survey.read(credentialsFile(homes), () => credentials.problems())) ?? [])
      survey.report(problem)
    const [marketplaces, plugins] = await Promise.all([
      loadMarketplaces(homes, config, policy, this.#catalogs, survey),
      readClaudeSettings(homes.user, survey).then((claude) =>
        loadPlugins({ ...sources, claude, pluginDirs }, this.hasher, secrets),
      ),
    ])
    const { servers, projectStatus } = await loadServers({
      ...sources,
      configKnown: this.#lastGoodConfig !== undefined,
      policy,
      plugins,
      secrets,
      knownTools,
    })
    const agents = await loadAgents({ ...sources, plugins, servers })
    const shown = withPolicyDenials(plugins, servers)

    const status: WorkspaceStatus = {
      plugins: shown.map((plugin) => plugin.status),
      marketplaces: marketplaces.map(marketplaceStatus),
      suggestions: suggestMarketplaces(resources, marketplaces),
      project: projectStatus,
      agents: agents.map((agent) => agent.status),
      settings: { ...defaultSettings, ...(await survey.stored(settingsStore(homes)))?.settings },
      grantNotices: (await survey.stored(grantNoticeStore(homes)))?.notices,
      problems: survey.problems,
    }
    return {
      config,
      configProblem,
      policy,
      project,
      marketplaces,
      plugins: shown,
      servers: servers.map((server) => withBypasses(server, agents)),
      agents,
      status,
      paths: survey.paths,
    }
  }

  /** A config that is saved half-edited should not stop every server. */
  async #readConfig(
    system: SystemFolders,
    survey: Survey,
  ): Promise<Pick<Workspace, 'config' | 'configProblem'>> {
    const { homes } = this.#parts
    survey.watch(configLayers(homes, system))
    const read = await attempt(() => readGrokConfig(homes, system))
    if (read.ok) return { config: (this.#lastGoodConfig = read.value), configProblem: undefined }
    const hint = this.#lastGoodConfig
      ? msg('Correct it; Gatehouse has not touched it, and goes on with what it last read.')
      : msg('Correct it; Gatehouse has not touched it.')
    const configProblem = withHint(read.problem, hint)
    survey.report(configProblem)
    return { config: this.#lastGoodConfig ?? emptyConfig(), configProblem }
  }
}
