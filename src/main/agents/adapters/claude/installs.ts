import { join, resolve } from 'node:path'
import { z } from 'zod'
import type { Project } from '../../../config/project.ts'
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
import type { Homes } from '../../../storage/homes.ts'
import { editJsonFile } from '../../../storage/json-file.ts'
import { withOwnLock } from '../../../storage/lock.ts'
import type { ReadTracker } from '../../../storage/read-tracker.ts'
import type { ClaudeCatalogs } from './catalogs.ts'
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

function installedFile(homes: Homes): string {
  return join(homes.user, '.claude', 'plugins', 'installed_plugins.json')
}

function localSettingsFile(folder: string): string {
  return join(folder, '.claude', 'settings.local.json')
}

interface Sources {
  homes: Homes
  claude: ClaudeSettings
  project: Project | undefined
  tracker: ReadTracker
}

/** Each install, at the folder that Claude Code really runs it from. */
export async function claudeInstalls(
  { homes, claude, project, tracker }: Sources,
  catalogs: ClaudeCatalogs,
): Promise<Candidate[]> {
  const file = installedFile(homes)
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
    const details = { declared, projectSwitch: switches.get(key) }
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

/** The nearest folder decides, and in it the personal file. */
async function projectSwitches(
  project: Project | undefined,
  tracker: ReadTracker,
): Promise<Map<string, AgentInstall['projectSwitch']>> {
  const switches = new Map<string, AgentInstall['projectSwitch']>()
  for (const folder of project?.chain ?? []) {
    for (const file of [localSettingsFile(folder), settingsFile(folder)]) {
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
  const shared = top && top !== homes.user ? await readClaudeSettings(top, tracker) : undefined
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
      ...installedByClaude(key, path, undefined, { declared, projectSwitch: switches.get(key) }),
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
  details: Pick<AgentInstall, 'declared' | 'projectSwitch'>,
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
function setEnabledInClaude(homes: Homes, key: string, enabled: boolean | undefined): Promise<void> {
  return edit(settingsFile(homes.user), ['enabledPlugins', key], enabled)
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
  await setEnabledInClaude(homes, install.key, enabled)
  await setEnabledInClaudeProject(install, enabled)
}

/** Like Claude Code's own uninstall, leaves the cached copy behind. Other projects keep their installs of it. */
export async function releaseFromClaude(
  homes: Homes,
  install: AgentInstall,
  project: Project | undefined,
): Promise<void> {
  const { key } = install
  await setEnabledInClaude(homes, key, undefined)
  await setEnabledInClaudeProject(install, false)
  await changeRecords(homes, key, (records) => records.filter((record) => !appliesTo(record, project)))
}

export function claudeCopyFolder(homes: Homes, { key }: Adoption, version: string): string {
  return join(homes.user, '.claude', 'plugins', 'cache', slug(marketplaceOf(key)), slug(nameOf(key)), version)
}

export async function restoreToClaude(
  homes: Homes,
  { key }: Adoption,
  { root, version }: AgentCopy,
): Promise<void> {
  const file = installedFile(homes)
  const now = new Date().toISOString()
  if (!(await statIfPresent(file))) await edit(file, ['version'], 2)
  await changeRecords(homes, key, (records) => [
    { scope: 'user', installPath: root, version: version ?? 'unknown', installedAt: now, lastUpdated: now },
    ...records.filter(({ projectPath }) => projectPath !== undefined),
  ])
}

function changeRecords(
  homes: Homes,
  key: string,
  change: (records: ClaudeRecord[]) => ClaudeRecord[],
): Promise<void> {
  const file = installedFile(homes)
  const rewrite = async (): Promise<void> => {
    const records = change([(await readJson(file, installedSchema))?.plugins[key] ?? []].flat())
    await editJsonFile(file, ['plugins', key], records.length > 0 ? records : undefined)
  }
  return withOwnLock(file, rewrite)
}

function edit(file: string, path: string[], value: unknown): Promise<void> {
  return withOwnLock(file, () => editJsonFile(file, path, value))
}
