import { join } from 'node:path'
import { z } from 'zod'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import type { Project } from './project.ts'

const entries = z.record(z.string(), z.record(z.string(), z.unknown()))
const schema = z.object({ projects: z.record(z.string(), entries).default({}) })

/** The user's servers for one project each, by its folder. They may hold secrets, so they stay out of that folder. */
export function projectServerStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'project-servers.json'), schema)
}

/** The folders whose servers a caller in `project` gets, nearest first. */
export function foldersOf(project: Project | undefined): string[] {
  return project ? [...new Set([...project.chain, project.root])] : []
}

/** What stands for a server in Grok's lists of what is off. The bare name would cover other projects' servers too. */
export function switchName(name: string, project: string | undefined): string {
  return project === undefined ? name : `${name} in ${project}`
}
