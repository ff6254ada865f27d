import { rename } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { type Adoption, folderName } from '../../../marketplace/registry.ts'
import type { AgentCopy } from '../../../plugins/plugin.ts'
import { check, type Table } from '../../../storage/documents.ts'
import { canonicalOrResolved, errorCode, isFolder, isWithin, makeFolder } from '../../../storage/files.ts'
import { withGrokLock } from '../../../storage/flock.ts'
import type { Homes } from '../../../storage/homes.ts'
import { setAt } from '../../../storage/json-file.ts'
import { tableAt } from '../../../storage/toml-file.ts'
import { adoptedFolder, type AgentRecords } from '../../adoptions.ts'
import { type Lock, readConfig, tableIn } from '../../config-file.ts'
import { applyEdit } from '../../edits.ts'
import type { InstallPlace, Restoration } from '../../installer.ts'
import { installFolder, registrySchema } from './installs.ts'

function registryFile({ homes, config }: InstallPlace): string {
  return join(installFolder(homes, config), 'registry.json')
}

/** The record of the repository that holds the plugin, without the other plugins that it may hold. */
export async function recordsInGrok(
  place: InstallPlace,
  { key, member = '' }: Adoption,
): Promise<AgentRecords> {
  const repo = tableIn(await readConfig(registryFile(place)), 'repos', key)
  const own = tableIn(repo, 'plugins')[member]
  return { entries: own ? { [key]: { ...repo, plugins: { [member]: own } } } : {}, switches: {} }
}

/**
 * The repository's folder goes with its last plugin, and is kept whole in our home, since it may hold commits and
 * edits of the user's. Left where it is, it would be overwritten if Grok installed the plugin again.
 */
export async function releaseFromGrok(
  place: InstallPlace,
  { key, member = '' }: Adoption,
  { entries: { [key]: repo } }: AgentRecords,
): Promise<void> {
  if (!repo) return
  await editRegistry(place, (document) => {
    const isLast = Object.keys(tableIn(document, 'repos', key, 'plugins')).every((name) => name === member)
    setAt(document, isLast ? ['repos', key] : ['repos', key, 'plugins', member], undefined)
  })
  const inUse = Object.values(tableIn(await readConfig(registryFile(place)), 'repos')).some(
    (other) => tableIn(other).path === repo.path,
  )
  const store = await canonicalOrResolved(dirname(registryFile(place)))
  const files = await canonicalOrResolved(String(repo.path))
  if (!inUse && files !== store && isWithin(store, files))
    await moveIfFree(files, keptFolder(place.homes, key, repo))
}

export async function reclaimClone(
  { homes }: InstallPlace,
  { key }: Adoption,
  { entries: { [key]: repo } }: AgentRecords,
  wanted: boolean,
): Promise<string | undefined> {
  if (!repo) return undefined
  const kept = keptFolder(homes, key, repo)
  if (wanted) await moveIfFree(kept, await canonicalOrResolved(String(repo.path)))
  return (await isFolder(kept)) ? kept : undefined
}

/** The same for all the plugins of one repository, whichever of them left last. */
function keptFolder(homes: Homes, key: string, { path, installed_at: installed }: Table): string {
  return join(adoptedFolder(homes), folderName(key, JSON.stringify([path, installed])))
}

/** In one step or not at all: a folder on another disk stays where it is, which Grok does not mind. */
async function moveIfFree(from: string, to: string): Promise<void> {
  if (!(await isFolder(from)) || (await isFolder(to))) return
  await makeFolder(dirname(to))
  await rename(from, to).catch((error: unknown) => {
    if (errorCode(error) !== 'EXDEV') throw error
  })
}

export function grokCopyFolder({ homes, config }: InstallPlace, key: string): string {
  return join(installFolder(homes, config), key)
}

/** If Grok has installed the plugin again since, its newer record stays. */
export function restoreToGrok(
  place: InstallPlace,
  { key, member = '' }: Adoption,
  { records, copy }: Restoration,
): Promise<void> {
  const repo = records?.entries[key]
  return editRegistry(place, (document) => {
    const repos = tableAt(document, 'repos')
    if (Object.hasOwn(tableIn(repos, key, 'plugins'), member)) return
    // A copy gets a record of its own, since the one that it came from may still hold other plugins.
    if (copy) repos[basename(copy.root)] = recordOf(copy, repo)
    else if (repo && !repos[key]) repos[key] = repo
    else if (repo) setAt(repos, [key, 'plugins', member], tableIn(repo, 'plugins')[member])
  })
}

function recordOf(
  { root, name, version, source, ref, commit, subdir }: AgentCopy,
  repo: Table = {},
): unknown {
  const now = new Date().toISOString()
  const kind =
    isAbsolute(source) || !commit
      ? { type: 'Local', source_path: source, subdir }
      : { type: 'Git', url: source, git_ref: ref, commit, subdir }
  const record = {
    installed_at: now,
    ...repo,
    kind,
    updated_at: now,
    path: root,
    plugins: { [name]: { version } },
  }
  return JSON.parse(JSON.stringify(record))
}

function editRegistry(place: InstallPlace, change: (document: Table) => void): Promise<void> {
  const file = registryFile(place)
  const lock: Lock = (_file, work) => withGrokLock(file, join(dirname(file), 'registry.lock'), work)
  const checked = (document: Table): void => {
    if (Object.keys(document).length === 0) Object.assign(document, { version: 1, repos: {} })
    check(registrySchema, document, file)
    change(document)
  }
  return applyEdit(place.homes, { file, change: checked, last: true, lock, keepsEmpty: true })
}
