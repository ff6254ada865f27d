import { rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { gatewayName } from '../../../config/launcher.ts'
import type { Project } from '../../../config/project.ts'
import { slug } from '../../../manifest/manifest.ts'
import type { Adoption, Reach } from '../../../marketplace/registry.ts'
import { settingsFile } from '../../../plugins/claude-settings.ts'
import type { AgentCopy, AgentInstall } from '../../../plugins/plugin.ts'
import { readJson, type Table } from '../../../storage/documents.ts'
import { isFolder } from '../../../storage/files.ts'
import type { Homes } from '../../../storage/homes.ts'
import { setAt } from '../../../storage/json-file.ts'
import type { AgentRecords } from '../../adoptions.ts'
import { readConfig, tableIn } from '../../config-file.ts'
import { applyEdit } from '../../edits.ts'
import type { AgentOptions, Restoration } from '../../installer.ts'
import {
  appliesTo,
  type ClaudeRecord,
  folderOf,
  installedFile,
  localSettingsFile,
  type Located,
  marketplaceOf,
  nameOf,
  readRecords,
  recordsIn,
} from './installs.ts'

/**
 * Where Claude Code loads an install: in the project at hand, and, if it is the user's, in each other project that
 * has a switch for it. A project with an install of its own keeps that.
 */
export async function reachInClaude(
  homes: Homes,
  install: AgentInstall,
  project: Project | undefined,
): Promise<Reach> {
  const { key, userSwitch, projectSwitch } = install
  const records = await readRecords(homes, install)
  const isUsers = userSwitch !== undefined || records.some(({ projectPath }) => projectPath === undefined)
  const projects: Reach['projects'] = {}
  for (const folder of isUsers ? await knownProjects(homes, install) : []) {
    const enabled = await switchOfProject(folder, key)
    if (enabled !== undefined && !records.some(({ projectPath }) => projectPath === folder))
      projects[folder] = enabled
  }
  if (projectSwitch) projects[projectSwitch.folder] = projectSwitch.enabled
  const own = records.flatMap((record) => (appliesTo(record, project) && record.projectPath) || [])
  // A project's install that is off belongs to that project all the same, once it is switched on here.
  for (const folder of own) projects[folder] = userSwitch !== true || (projects[folder] ?? true)
  return { everywhere: userSwitch === true || !Object.values(projects).includes(true), projects }
}

async function knownProjects(homes: Homes, { configFolder }: Located): Promise<string[]> {
  const state = await readConfig(join(configFolder ?? homes.user, '.claude.json'))
  return Object.keys(tableIn(state, 'projects')).filter((folder) => folder !== homes.user)
}

/** Claude Code passes over a settings file that it cannot read. */
async function switchOfProject(folder: string, key: string): Promise<boolean | undefined> {
  for (const file of [localSettingsFile(folder), settingsFile(join(folder, '.claude'))]) {
    const value = await attempt(() => switchIn(file, key))
    if (value.ok && value.value !== null) return value.value === true
  }
  return undefined
}

async function switchIn(file: string, key: string): Promise<AgentRecords['switches'][string]> {
  return z.json().parse(tableIn(await readConfig(file), 'enabledPlugins')[key] ?? null)
}

function slotOf({ scope, projectPath }: Table): string {
  return JSON.stringify([scope ?? 'user', projectPath])
}

export async function recordsInClaude(homes: Homes, adopted: Adoption): Promise<AgentRecords> {
  const projects = Object.keys(adopted.reach?.projects ?? {})
  const isTaken = ({ projectPath }: ClaudeRecord): boolean =>
    projectPath === undefined || projects.includes(projectPath)
  const taken = (await readRecords(homes, adopted)).filter(isTaken)
  const switches: AgentRecords['switches'] = {}
  for (const file of [userSettings(homes, adopted), ...projects.map(localSettingsFile)])
    switches[file] = await switchIn(file, adopted.key)
  return { entries: Object.fromEntries(taken.map((record) => [slotOf(record), record])), switches }
}

export async function viewSwitchesInClaude(homes: Homes, adopted: Adoption, name: string): Promise<Reach> {
  const isOn = async (file: string): Promise<boolean> =>
    (await switchIn(file, `${name}@${gatewayName}`)) !== false
  const projects: Reach['projects'] = {}
  for (const folder of Object.keys(adopted.reach?.projects ?? {}))
    projects[folder] = await isOn(localSettingsFile(folder))
  return { everywhere: await isOn(userSettings(homes, adopted)), projects }
}

/** Like Claude Code's own uninstall, leaves the cached copy behind. What a project shares is outranked, not edited. */
export async function releaseFromClaude(
  homes: Homes,
  adopted: Adoption,
  { entries, switches }: AgentRecords,
): Promise<void> {
  for (const file of Object.keys(switches)) {
    const value = file === userSettings(homes, adopted) ? undefined : false
    await editSettings(homes, file, (document) => setAt(document, ['enabledPlugins', adopted.key], value))
  }
  await changeRecords(homes, adopted, (records) => records.filter((record) => !entries[slotOf(record)]))
}

/** Claude Code marks a cached copy that no record names, and deletes it some days later. */
export async function reclaimCache(homes: Homes, { root, ...adopted }: Adoption): Promise<undefined> {
  if (root?.startsWith(cacheFolder(homes, adopted))) await rm(join(root, '.orphaned_at'), { force: true })
}

/** A record or a switch that Claude Code has written since is newer than ours, and stays. */
export async function restoreToClaude(
  homes: Homes,
  adopted: Adoption,
  { records = asUserInstall(homes, adopted), copy, switchTo, offIn = [] }: Restoration,
): Promise<void> {
  const path = ['enabledPlugins', adopted.key]
  const { everywhere = true, projects = {} } = adopted.reach ?? {}
  const onIn = Object.keys(projects).flatMap((folder) => (projects[folder] ? localSettingsFile(folder) : []))
  for (const [file, before] of Object.entries(records.switches)) {
    const isUsers = file === userSettings(homes, adopted)
    const governs = isUsers ? everywhere : onIn.includes(file)
    const wanted = offIn.map(localSettingsFile).includes(file) ? false : switchTo
    const value = wanted !== undefined && governs ? wanted : (before ?? undefined)
    await editSettings(homes, file, (document) => {
      const now = tableIn(document, 'enabledPlugins')[adopted.key]
      if (now === undefined || (!isUsers && now === false)) setAt(document, path, value)
    })
  }
  const returning = Object.values(records.entries).map((record) => (copy ? recordOf(copy, record) : record))
  await changeRecords(homes, adopted, (present) => [
    ...returning.filter((record) => !present.some((other) => slotOf(other) === slotOf(record))),
    ...present,
  ])
}

/** For an adoption by an earlier release, which kept no records. */
function asUserInstall(homes: Homes, adopted: Adoption): AgentRecords {
  const record = { scope: 'user', installedAt: new Date().toISOString() }
  return { entries: { [slotOf(record)]: record }, switches: { [userSettings(homes, adopted)]: null } }
}

function recordOf({ root, version, commit, isNewer }: AgentCopy, record: Table): Table {
  if (!isNewer) return { ...record, installPath: root }
  const { gitCommitSha: _outdated, ...kept } = record
  const lastUpdated = new Date().toISOString()
  return {
    ...kept,
    installPath: root,
    version: version ?? 'unknown',
    lastUpdated,
    ...(commit && { gitCommitSha: commit }),
  }
}

function cacheFolder(homes: Homes, adopted: Located): string {
  return join(folderOf(homes, adopted), 'plugins', 'cache')
}

export function claudeCopyFolder(homes: Homes, adopted: Adoption, version: string): string {
  return join(
    cacheFolder(homes, adopted),
    slug(marketplaceOf(adopted.key)),
    slug(nameOf(adopted.key)),
    version,
  )
}

export function claudeDataFolder(homes: Homes, adopted: Located): string {
  return join(folderOf(homes, adopted), 'plugins', 'data', adopted.key.replace(/[^\w-]/g, '-'))
}

const secretsSchema = z.object({
  pluginSecrets: z.record(z.string(), z.record(z.string(), z.unknown())).default({}),
})

/** Its sensitive values are in this file except on macOS, where they are in a keychain entry that is not ours to read. */
export async function optionsInClaude(homes: Homes, adopted: Located): Promise<AgentOptions> {
  const settings = await readConfig(userSettings(homes, adopted))
  const file = join(folderOf(homes, adopted), '.credentials.json')
  const credentials = await attempt(() => readJson(file, secretsSchema))
  return {
    values: asText(tableIn(settings, 'pluginConfigs', adopted.key, 'options')),
    secrets: asText((credentials.ok && credentials.value?.pluginSecrets[adopted.key]) || {}),
  }
}

/** As Claude Code puts a value into a command. */
function asText(values: Table): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) =>
      value === null ? [] : [[key, String(value as string)]],
    ),
  )
}

export function setOptionsInClaude(homes: Homes, adopted: Located, values: Table): Promise<void> {
  return editSettings(homes, userSettings(homes, adopted), (document) => {
    for (const [key, value] of Object.entries(values))
      setAt(document, ['pluginConfigs', adopted.key, 'options', key], value)
  })
}

function userSettings(homes: Homes, adopted: Located): string {
  return settingsFile(folderOf(homes, adopted))
}

/** A project that has been deleted is not made again. */
async function editSettings(homes: Homes, file: string, change: (document: Table) => void): Promise<void> {
  if (await isFolder(dirname(dirname(file)))) await applyEdit(homes, { file, change, last: false })
}

function changeRecords(
  homes: Homes,
  adopted: Located,
  change: (records: ClaudeRecord[]) => Table[],
): Promise<void> {
  const file = installedFile(folderOf(homes, adopted))
  const rewrite = (document: Table): void => {
    const records = change(recordsIn(document, file, adopted.key))
    if (records.length > 0) document.version ??= 2
    // The first version of the file has one record for each plugin, in place of a list.
    const value = document.version === 1 ? records[0] : records
    setAt(document, ['plugins', adopted.key], records.length > 0 ? value : undefined)
  }
  return applyEdit(homes, { file, change: rewrite, last: true })
}
