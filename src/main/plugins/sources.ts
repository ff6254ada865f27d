import { dirname, join, resolve } from 'node:path'
import { scopes } from '#shared/plugins.ts'
import type { GrokConfig } from '../config/grok-config.ts'
import type { Project } from '../config/project.ts'
import { expand, type Variables } from '../config/variables.ts'
import { isLoadedBy, loadedKinds, loadTable, manifestFilesOfGrok } from '../manifest/load-table.ts'
import { registry, rootOf } from '../marketplace/registry.ts'
import { isWithin, listFolder, statIfPresent } from '../storage/files.ts'
import { claudeFolder, expandTilde, type Homes, viewsFolder } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { ClaudeSettings } from './claude-settings.ts'
import type { Candidate } from './plugin.ts'

export interface PluginSources {
  homes: Homes
  env: Variables
  config: GrokConfig
  claude: ClaudeSettings
  pluginDirs: readonly string[]
  project: (Project & { trusted: boolean }) | undefined
  tracker: ReadTracker
  /** Leaves out our installs of other names, which have no bearing on one of this name. */
  installsNamed?: string
}

const always = (): boolean => true
const landmarks = [
  ...manifestFilesOfGrok,
  ...loadedKinds.filter((kind) => isLoadedBy('Grok Build', kind)).map((kind) => loadTable[kind].path),
]

/** Every folder that may hold a plugin, from the highest source to the lowest. */
export async function findCandidates(
  sources: PluginSources,
  agentInstalls: readonly Candidate[],
): Promise<Candidate[]> {
  const { homes, project, tracker } = sources
  const userFolders = [join(homes.grok, 'plugins'), join(claudeFolder(homes), 'plugins')]
  const projectFolders = (project?.chain ?? [])
    .flatMap((folder) => [join(folder, '.grok', 'plugins'), join(folder, '.claude', 'plugins')])
    .filter((folder) => !userFolders.includes(folder))
  const lists = await Promise.all([
    ...projectFolders.map((folder) => scan(folder, { scope: 'project', origin: 'Project' }, tracker)),
    ...userFolders.map((folder) =>
      scan(folder, { scope: 'user', origin: 'Your folder', ownWork: always }, tracker),
    ),
    ourInstalls(sources),
  ])
  const named = sources.pluginDirs.map((path): Candidate => ({
    path,
    scope: 'cli',
    origin: 'Command line',
    ownWork: always,
  }))
  return [...named, ...lists.flat(), ...agentInstalls, ...configPaths(sources)].toSorted(
    (a, b) => scopes.indexOf(a.scope) - scopes.indexOf(b.scope),
  )
}

async function scan(
  folder: string,
  source: Omit<Candidate, 'path'>,
  tracker: ReadTracker,
): Promise<Candidate[]> {
  const candidates: Candidate[] = []
  for (const name of (await tracker.read(folder, () => listFolder(folder))) ?? []) {
    const path = join(folder, name)
    // Claude Code keeps its caches beside the user's plugins.
    if (await tracker.read(path, () => hasLandmark(path))) candidates.push({ ...source, path })
  }
  return candidates
}

async function hasLandmark(folder: string): Promise<boolean> {
  for (const landmark of landmarks) if (await statIfPresent(join(folder, landmark))) return true
  return false
}

async function ourInstalls({ homes, tracker, installsNamed }: PluginSources): Promise<Candidate[]> {
  const all = (await tracker.stored(registry(homes)))?.installs ?? []
  const installs = all.filter(({ name }) => name === (installsNamed ?? name))
  return installs.map((install) => ({
    path: rootOf(homes, install.current),
    scope: 'install',
    origin: install.marketplace ?? 'Direct install',
    install,
  }))
}

function configPaths({ homes, env, config, project }: PluginSources): Candidate[] {
  const locate = (written: string, base: string): string =>
    resolve(base, expandTilde(expand(written, env), homes))
  const underHome = (root: string): boolean => isWithin(homes.user, root)
  // Grok gets our views through this list, and they are no plugins of their own.
  const views = viewsFolder(homes)
  return [
    ...config.plugins.paths
      .filter((written) => dirname(written) !== views)
      .map((written): Candidate => ({
        path: locate(written, homes.user),
        scope: 'config',
        origin: 'Config path',
        ownWork: underHome,
      })),
    // A path that a repository names is not the user's own work, even under their home.
    ...(project?.trusted ? project.configs : []).flatMap(({ folder, plugins }) =>
      plugins.paths.map((written): Candidate => ({
        path: locate(written, folder),
        scope: 'config',
        origin: 'Project config path',
      })),
    ),
  ]
}
