import { join, resolve } from 'node:path'
import { z } from 'zod'
import type { Project } from '../../../config/project.ts'
import type { Variables } from '../../../config/variables.ts'
import {
  type ClaudeSettings,
  readClaudeSettings,
  settingsFile,
  settingsSchema,
} from '../../../plugins/claude-settings.ts'
import type { AgentInstall, Candidate } from '../../../plugins/plugin.ts'
import { check, readJson } from '../../../storage/documents.ts'
import { isFolder, isWithin } from '../../../storage/files.ts'
import { claudeConfigFolder, claudeFolder, type Homes } from '../../../storage/homes.ts'
import { editJsonFile } from '../../../storage/json-file.ts'
import { withOwnLock } from '../../../storage/lock.ts'
import type { ReadTracker } from '../../../storage/read-tracker.ts'
import { readConfig, tableIn } from '../../config-file.ts'
import { ClaudeCatalogs } from './catalogs.ts'
import { isDelivered } from './delivered.ts'

const recordSchema = z.looseObject({
  installPath: z.string(),
  projectPath: z.string().optional(),
  gitCommitSha: z.string().optional(),
})
export type ClaudeRecord = z.infer<typeof recordSchema>
const installedSchema = z.object({
  plugins: z.record(z.string(), z.union([z.array(recordSchema), recordSchema])).default({}),
})

export type Located = Pick<AgentInstall, 'key' | 'configFolder'>

export function folderOf(homes: Homes, { configFolder }: Pick<Located, 'configFolder'>): string {
  return configFolder ?? claudeFolder(homes)
}

export function installedFile(folder: string): string {
  return join(folder, 'plugins', 'installed_plugins.json')
}

export function localSettingsFile(folder: string): string {
  return join(folder, '.claude', 'settings.local.json')
}

export function recordsIn(document: unknown, file: string, key: string): ClaudeRecord[] {
  check(installedSchema, document, file)
  // As written, since a schema would put its own keys first.
  return [tableIn(document, 'plugins')[key] ?? []].flat() as ClaudeRecord[]
}

export async function readRecords(homes: Homes, install: Located): Promise<ClaudeRecord[]> {
  const file = installedFile(folderOf(homes, install))
  return recordsIn(await readConfig(file), file, install.key)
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
  const switches = await projectSwitches(homes, project, tracker)
  const candidates: Candidate[] = []
  // It loads a plugin of a folder marketplace once that is switched on, whether or not it has a record.
  for (const key of new Set([
    ...Object.keys(installed),
    ...Object.keys(claude.enabledPlugins),
    ...switches.keys(),
  ])) {
    if (isDelivered(homes, claude.extraKnownMarketplaces, key)) continue
    const { declared, liveFolder } = await catalogs.entryOf(nameOf(key), marketplaceOf(key))
    const records = [installed[key] ?? []].flat().filter((record) => appliesTo(record, project))
    const details = {
      declared,
      configFolder,
      userSwitch: switchIn(claude, key),
      projectSwitch: switches.get(key),
      isProjects: records.length > 0 && records.every(({ projectPath }) => projectPath !== undefined),
    }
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
  homes: Homes,
  project: Project | undefined,
  tracker: ReadTracker,
): Promise<Map<string, AgentInstall['projectSwitch']>> {
  const switches = new Map<string, AgentInstall['projectSwitch']>()
  // The settings in the home folder are the user's.
  for (const folder of project?.chain.filter((each) => each !== homes.user) ?? []) {
    for (const file of [localSettingsFile(folder), settingsFile(join(folder, '.claude'))]) {
      const settings = await tracker.read(file, () => readJson(file, settingsSchema))
      for (const [key, value] of Object.entries(settings?.enabledPlugins ?? {}))
        if (!switches.has(key)) switches.set(key, { folder, enabled: value === true })
    }
  }
  return switches
}

export function appliesTo({ projectPath }: ClaudeRecord, project: Project | undefined): boolean {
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
  const switches = await projectSwitches(homes, project, tracker)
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
      inMarketplace: true,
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

export function nameOf(key: string): string {
  return key.slice(0, key.lastIndexOf('@'))
}

export function marketplaceOf(key: string): string {
  return key.slice(key.lastIndexOf('@') + 1)
}

function installedByClaude(
  key: string,
  path: string,
  commit: string | undefined,
  details: Pick<AgentInstall, 'declared' | 'configFolder' | 'userSwitch' | 'projectSwitch' | 'isProjects'>,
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

export async function setInstallEnabled(
  homes: Homes,
  install: AgentInstall,
  enabled: boolean,
): Promise<void> {
  const { key, isProjects, userSwitch, projectSwitch } = install
  // The user's switch would start a project's install in every other project too.
  if (!isProjects || !projectSwitch || (userSwitch && !enabled))
    await edit(settingsFile(folderOf(homes, install)), ['enabledPlugins', key], enabled)
  // This goes in the personal file, so that what the project shares stays as it is.
  if (projectSwitch && projectSwitch.enabled !== enabled)
    await edit(localSettingsFile(projectSwitch.folder), ['enabledPlugins', key], enabled)
}

function edit(file: string, path: string[], value: unknown): Promise<void> {
  return withOwnLock(file, () => editJsonFile(file, path, value))
}
