import { because, msg } from '#shared/i18n/translatable.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import { serverId } from '../../config/names.ts'
import type { Policy } from '../../config/policy/sources.ts'
import { modeStore } from '../../config/server-modes.ts'
import { preferencesFile, readPreferences } from '../../config/server-setup.ts'
import { findServerEntries } from '../../config/server-sources.ts'
import type { Variables } from '../../config/variables.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import type { KnownTools } from '../../tools/known-tools.ts'
import type { PluginState } from './plugin-state.ts'
import { type OpenProject, reviewProject } from './project-state.ts'
import type { SecretIndex } from './secret-owners.ts'
import { type ConfiguredServer, configureServers, pluginClaims } from './server-specs.ts'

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
  tracker: ReadTracker
}

/** Reads every server that is defined for one folder, and what the project's review says of its own. */
export async function loadServers(
  sources: Sources,
): Promise<{ servers: ConfiguredServer[]; projectStatus: ProjectStatus | undefined }> {
  const { homes, env, config, policy, project, secrets, tracker } = sources
  const { abovePlugins, belowPlugins } = await findServerEntries(sources)
  const claims = [...abovePlugins, ...(await pluginClaims(sources.plugins)), ...belowPlugins]
  const projectStatus = project && (await reviewProject(homes, project, claims, tracker))
  const modes = await tracker.stored(modeStore(homes))
  const unreadable = !sources.configKnown ? msg("Grok's config") : !modes && modeStore(homes).file
  const servers = configureServers(claims, {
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
    project: projectStatus,
    secrets,
    modes: modes?.servers ?? {},
    acceptedTools: await sources.knownTools.accepted(
      claims.map(({ name }) => serverId(name)),
      tracker,
    ),
  })
  return { servers, projectStatus }
}
