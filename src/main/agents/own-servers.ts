import { attempt, type Outcome, type Problem } from '#shared/errors.ts'
import type { EntryPlace, Imports } from '../config/import-records.ts'
import { pointsAtGatehouse } from '../config/launcher.ts'
import { plainName, serverId } from '../config/names.ts'
import { foldersOf } from '../config/project-servers.ts'
import type { Project } from '../config/project.ts'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { Adapter, ServerList, Site } from './adapter.ts'
import { readConfig, tableIn } from './config-file.ts'
import { type ReadEntry, readEntry } from './import/read-entry.ts'

/** A server in one of an agent's own files. */
export interface OwnServer extends EntryPlace {
  /** Its name, and after that its project or profile if it has one. */
  id: string
  /** The name that it has, or would get, among ours. */
  importedAs: string
  /** Whether it was imported under that name, which is not its own. */
  renamed: boolean
  /** Whether it is in the agent's main list, the one that we write to. */
  general: boolean
  /** Whether the agent runs it in the folder that was read. */
  runsHere: boolean
  translation: Outcome<ReadEntry>
}

export interface OwnSources {
  homes: Homes
  project: Project | undefined
  imports: Imports
}

/** Whether the agent runs this entry where we would run our server `name`. */
export function isCopyOf(own: OwnServer, name: string): boolean {
  return own.runsHere && (own.importedAs === name || (own.name === name && !own.renamed))
}

/** `entries` are those of its main list. Another file that cannot be read is among the `problems`. */
export async function ownServers(
  adapter: Adapter,
  site: Site,
  entries: Table,
  sources: OwnSources & { tracker: ReadTracker },
): Promise<{ own: OwnServer[]; problems: Problem[] }> {
  const problems: Problem[] = []
  const read = async <Part>(file: string, pick: (config: Table) => Part): Promise<Part> => {
    const excerpt = await sources.tracker.readExcerpt(file, async () => pick(await readConfig(file)))
    if (excerpt.ok) return excerpt.value
    if (file !== site.file) problems.push(excerpt.problem)
    return pick({})
  }
  const main = { file: site.file, servers: entries }
  const lists = (await adapter.serverLists?.({ main, site, project: sources.project, read })) ?? [main]
  const own = await Promise.all(lists.map((list) => serversOf(list, adapter, sources)))
  return { own: own.flat(), problems }
}

export function serversOf(
  { file, servers, project, profile, inputs, switchedOffBy, notesOn }: ServerList,
  { dialect }: Adapter,
  { homes, imports, project: open }: OwnSources,
): Promise<OwnServer[]> {
  if (!dialect) return Promise.resolve([])
  const names = Object.keys(servers).filter((name) => !pointsAtGatehouse(servers[name]))
  const place = project ?? profile
  const applies = profile === undefined && (project === undefined || foldersOf(open).includes(project))
  return Promise.all(
    names.map(async (name) => {
      const source = {
        origin: file,
        home: homes.user,
        project,
        inputs,
        switchedOffBy: switchedOffBy?.(name),
        notes: notesOn?.(name),
      }
      const translation = await attempt(() => readEntry(name, servers[name], dialect, source))
      const { enabled, disabled } = tableIn(servers, name)
      const isOn = translation.ok ? translation.value.draft.enabled !== false : enabled !== false && !disabled
      const renamed = imports.renamed({ file, project, name })
      return {
        id: place === undefined ? name : `${name} (${place})`,
        file,
        project,
        name,
        importedAs: renamed ?? importedName(name, names),
        renamed: renamed !== undefined,
        general: place === undefined,
        runsHere: applies && isOn,
        translation,
      }
    }),
  )
}

/** Names that differ only in letters which ours cannot hold would otherwise all become the same. */
function importedName(name: string, names: readonly string[]): string {
  const plain = plainName(name)
  const shared = names.some((other) => other !== name && plainName(other) === plain)
  return plain === name || (plain !== '' && !shared) ? plain : serverId(name)
}
