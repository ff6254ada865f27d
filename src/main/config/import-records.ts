import { join } from 'node:path'
import { z } from 'zod'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { Store } from '../storage/store.ts'
import type { GrokConfig } from './grok-config.ts'
import { projectServerStore, switchName } from './project-servers.ts'

const placeSchema = z.object({ file: z.string(), project: z.string().optional(), name: z.string() })
/** Where an entry is in an agent's files. */
export type EntryPlace = z.infer<typeof placeSchema>

const schema = z.object({ imports: z.array(placeSchema.extend({ as: z.string() })).default([]) })

/** The entries that were imported under another name, which is all that ties them to our servers. */
function importStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'imports.json'), schema)
}

export interface Imports {
  /** Whether the user has a server of that name, for that project or for all. */
  has: (name: string, project: string | undefined) => boolean
  /** The entry of a server that the user has for that project. */
  localEntry: (name: string, project: string) => Table | undefined
  /** The tools that are switched off for such a server. */
  toolsOff: (name: string, project: string | undefined) => string[]
  /** The other name under which we have this entry. */
  renamed: (place: EntryPlace) => string | undefined
}

export async function readImports(homes: Homes, config: GrokConfig, tracker: ReadTracker): Promise<Imports> {
  const records = (await tracker.stored(importStore(homes)))?.imports ?? []
  const projects = (await tracker.stored(projectServerStore(homes)))?.projects ?? {}
  const has: Imports['has'] = (name, project) =>
    project === undefined ? config.serverFiles.has(name) : Object.hasOwn(projects[project] ?? {}, name)
  return {
    has,
    localEntry: (name, project) => projects[project]?.[name],
    toolsOff: (name, project) =>
      Object.entries(config.disabled_mcp_tools).flatMap(([listed, tools]) =>
        listed === switchName(name, project) ? tools : [],
      ),
    renamed: (place) => records.find((each) => isSamePlace(each, place) && has(each.as, each.project))?.as,
  }
}

export function recordImports(homes: Homes, made: readonly (EntryPlace & { as: string })[]): Promise<void> {
  return importStore(homes).update((data) => {
    const others = data.imports.filter((old) => !made.some((each) => isSamePlace(each, old)))
    data.imports = [...others, ...made.filter(({ name, as }) => name !== as)]
  })
}

/** A later server of this name is another. */
export function forgetImports(homes: Homes, name: string, project: string | undefined): Promise<void> {
  return importStore(homes).update((data) => {
    data.imports = data.imports.filter((each) => each.as !== name || each.project !== project)
  })
}

function isSamePlace(a: EntryPlace, b: EntryPlace): boolean {
  return a.file === b.file && a.project === b.project && a.name === b.name
}
