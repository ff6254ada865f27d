import { join, resolve } from 'node:path'
import { z } from 'zod'
import type { Project } from '../../../config/project.ts'
import type { Variables } from '../../../config/variables.ts'
import { slug } from '../../../manifest/manifest.ts'
import type { Adoption } from '../../../marketplace/registry.ts'
import {
  type ClaudeSettings,
  readClaudeSettings,
  settingsFile,
  settingsSchema,
} from '../../../plugins/claude-settings.ts'
import type { AgentCopy, AgentInstall, Candidate } from '../../../plugins/plugin.ts'
import { readJson } from '../../../storage/documents.ts'
import { isFolder, isWithin, statIfPresent } from '../../../storage/files.ts'
import { claudeConfigFolder, claudeFolder, type Homes } from '../../../storage/homes.ts'
import { editJsonFile } from '../../../storage/json-file.ts'
import { withOwnLock } from '../../../storage/lock.ts'
import type { ReadTracker } from '../../../storage/read-tracker.ts'
import { ClaudeCatalogs } from './catalogs.ts'
import { isDelivered } from './delivered.ts'

const recordSchema = z.looseObject({
  installPath: z.string(),
  projectPath: z.string().optional(),
  gitCommitSha: z.string().optional(),
})
type ClaudeRecord = z.infer<typeof recordSchema>
const installedSchema = z.object({
  plugins: z.record(z.string(), z.union([z.array(recordSchema), recordSchema])).default({}),
})

type Located = Pick<AgentInstall, 'key' | 'configFolder'>

function folderOf(homes: Homes, { configFolder }: Pick<Located, 'configFolder'>): string {
  return configFolder ?? claudeFolder(homes)
}

function installedFile(folder: string): string {
  return join(folder, 'plugins', 'installed_plugins.json')
}

function localSettingsFile(folder: string): string {
  return join(folder, '.claude', 'settings.local.json')
}

interface Sources {
  homes: Homes
  env: Variables
  claude: ClaudeSettings
  project: Project | undefined
  tracker: ReadTracker
}

/** Those in `~/.claude` count even where `CLAUDE_CONFIG_DIR` is set: Grok loads them, as Claude Code does without it. */
export async function claudeInstalls(sources: Sources): Promise<Candidate[]> {
  const configFolder = claudeConfigFolder(sources.homes, sources.env)
  const usual = await installsIn(undefined, sources)
  if (!configFolder) return usual
  const claude = await readClaudeSettings(configFolder, sources.tracker)
  return [...(await installsIn(configFolder, { ...sources, claude })), ...usual]
}

/** Each install, at the folder that Claude Code really runs it from. */
async function installsIn(
  configFolder: string | undefined,
  { homes, claude, project, tracker }: Sources,
): Promise<Candidate[]> {
  const catalogs = await ClaudeCatalogs.read(folderOf(homes, { configFolder }), tracker)
  const file = installedFile(folderOf(homes, { configFolder }))
  const installed = (await tracker.read(file, () => readJson(file, installedSchema)))?.plugins ?? {}
  const switches = await projectSwitches(project, tracker)
  const candidates: Candidate[] = []
  // It loads a plugin of a folder marketplace once that is switched on, whether or not it has a record.
  for (const key of new Set([
    ...Object.keys(installed),
    ...Object.keys(claude.enabledPlugins),
    ...switches.keys(),
  ])) {
    if (isDelivered(homes, claude.extraKnownMarketplaces, key)) continue
    const { declared, liveFolder } = await catalogs.entryOf(nameOf(key), marketplaceOf(key))
    const details = {
      declared,
      configFolder,
      userSwitch: switchIn(claude, key),
      projectSwitch: switches.get(key),
    }
    const records = [installed[key] ?? []].flat().filter((record) => appliesTo(record, project))
    const inUse = records.length > 0 || (switches.get(key)?.enabled ?? claude.enabledPlugins[key]) === true
    if (liveFolder && inUse) candidates.push(installedByClaude(key, liveFolder, undefined, details))
    else
      candidates.push(
        ...records.map((record) => installedByClaude(key, record.installPath, record.gitCommitSha, details)),
      )
  }
  return candidates
}

function switchIn({ enabledPlugins }: ClaudeSettings, key: string): boolean | undefined {
  return Object.hasOwn(enabledPlugins, key) ? enabledPlugins[key] === true : undefined
}

/** The nearest folder decides, and in it the personal file. */
async function projectSwitches(
  project: Project | undefined,
  tracker: ReadTracker,
): Promise<Map<string, AgentInstall['projectSwitch']>> {
  const switches = new Map<string, AgentInstall['projectSwitch']>()
  for (const folder of project?.chain ?? []) {
    for (const file of [localSettingsFile(folder), settingsFile(join(folder, '.claude'))]) {
      const settings = await tracker.read(file, () => readJson(file, settingsSchema))
      for (const [key, value] of Object.entries(settings?.enabledPlugins ?? {}))
        if (!switches.has(key)) switches.set(key, { folder, enabled: value === true })
    }
  }
  return switches
}

function appliesTo({ projectPath }: ClaudeRecord, project: Project | undefined): boolean {
  return projectPath === undefined || (project !== undefined && isWithin(projectPath, project.folder))
}

/** Grok also loads a plugin straight from a marketplace's folder, if Claude Code's settings name it. */
export async function claudeMarketplacePlugins(
  { homes, claude, project, tracker }: Sources,
  catalogs: ClaudeCatalogs,
): Promise<Candidate[]> {
  const top = project?.chain.at(-1)
  const shared =
    top && top !== homes.user ? await readClaudeSettings(join(top, '.claude'), tracker) : undefined
  const candidates: Candidate[] = []
  for (const [key, enabled] of Object.entries(shared?.enabledPlugins ?? {})) {
    const folder = shared?.extraKnownMarketplaces[marketplaceOf(key)]?.source.path
    const path = top && folder && enabled === true && (await pluginIn(resolve(top, folder), key))
    if (path) candidates.push({ path, scope: 'project', origin: 'Project' })
  }
  const switches = await projectSwitches(project, tracker)
  for (const key of Object.keys(claude.enabledPlugins)) {
    if (isDelivered(homes, claude.extraKnownMarketplaces, key)) continue
    const folder = catalogs.folderOf(marketplaceOf(key))
    const path = folder && (await pluginIn(folder, key))
    if (!path) continue
    const { declared } = await catalogs.entryOf(nameOf(key), marketplaceOf(key))
    candidates.push({
      ...installedByClaude(key, path, undefined, {
        declared,
        userSwitch: switchIn(claude, key),
        projectSwitch: switches.get(key),
      }),
      origin: "Claude Code's marketplace",
    })
  }
  return candidates
}

async function pluginIn(marketplace: string, key: string): Promise<string | undefined> {
  const name = /^\w[\w.-]*(?=@)/.exec(key)?.[0]
  for (const path of name
    ? [join(marketplace, 'plugins', name), join(marketplace, 'external_plugins', name)]
    : []) {
    if (await isFolder(path)) return path
  }
  return undefined
}

function nameOf(key: string): string {
  return key.slice(0, key.lastIndexOf('@'))
}

function marketplaceOf(key: string): string {
  return key.slice(key.lastIndexOf('@') + 1)
}

function installedByClaude(
  key: string,
  path: string,
  commit: string | undefined,
  details: Pick<AgentInstall, 'declared' | 'configFolder' | 'userSwitch' | 'projectSwitch'>,
): Candidate {
  const agentInstall: AgentInstall = {
    agent: 'claude',
    key,
    marketplace: marketplaceOf(key),
    origin: { source: path, commit },
    ...details,
  }
  return { path, scope: 'install', origin: 'Installed by Claude Code', agentInstall }
}

/** Without a value, takes the plugin out of the settings. */
function setEnabledInClaude(homes: Homes, install: Located, enabled: boolean | undefined): Promise<void> {
  return edit(settingsFile(folderOf(homes, install)), ['enabledPlugins', install.key], enabled)
}

/** Goes in the personal file, so that what the project shares stays as it is. */
async function setEnabledInClaudeProject(
  { key, projectSwitch }: AgentInstall,
  enabled: boolean,
): Promise<void> {
  if (projectSwitch && projectSwitch.enabled !== enabled)
    await edit(localSettingsFile(projectSwitch.folder), ['enabledPlugins', key], enabled)
}

export async function setInstallEnabled(
  homes: Homes,
  install: AgentInstall,
  enabled: boolean,
): Promise<void> {
  await setEnabledInClaude(homes, install, enabled)
  await setEnabledInClaudeProject(install, enabled)
}

/** Like Claude Code's own uninstall, leaves the cached copy behind. Other projects keep their installs of it. */
export async function releaseFromClaude(
  homes: Homes,
  install: AgentInstall,
  project: Project | undefined,
): Promise<void> {
  await setEnabledInClaude(homes, install, undefined)
  await setEnabledInClaudeProject(install, false)
  await changeRecords(homes, install, (records) => records.filter((record) => !appliesTo(record, project)))
}

export function claudeCopyFolder(homes: Homes, adopted: Adoption, version: string): string {
  const { key } = adopted
  return join(
    folderOf(homes, adopted),
    'plugins',
    'cache',
    slug(marketplaceOf(key)),
    slug(nameOf(key)),
    version,
  )
}

export async function restoreToClaude(
  homes: Homes,
  adopted: Adoption,
  { root, version }: AgentCopy,
): Promise<void> {
  const file = installedFile(folderOf(homes, adopted))
  const now = new Date().toISOString()
  if (!(await statIfPresent(file))) await edit(file, ['version'], 2)
  await changeRecords(homes, adopted, (records) => [
    { scope: 'user', installPath: root, version: version ?? 'unknown', installedAt: now, lastUpdated: now },
    ...records.filter(({ projectPath }) => projectPath !== undefined),
  ])
}

function changeRecords(
  homes: Homes,
  { key, configFolder }: Located,
  change: (records: ClaudeRecord[]) => ClaudeRecord[],
): Promise<void> {
  const file = installedFile(folderOf(homes, { configFolder }))
  const rewrite = async (): Promise<void> => {
    const records = change([(await readJson(file, installedSchema))?.plugins[key] ?? []].flat())
    await editJsonFile(file, ['plugins', key], records.length > 0 ? records : undefined)
  }
  return withOwnLock(file, rewrite)
}

function edit(file: string, path: string[], value: unknown): Promise<void> {
  return withOwnLock(file, () => editJsonFile(file, path, value))
}
