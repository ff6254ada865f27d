import type { Project } from '../config/project.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { Adapter, Site } from './adapter.ts'
import { readConfig, tableIn } from './config-file.ts'

/** The names of the servers that an agent's own permission rules and hooks single out. */
export async function serversInRules(
  { rules }: Adapter,
  site: Site,
  project: Project | undefined,
  tracker: ReadTracker,
): Promise<Set<string>> {
  const names = new Set<string>()
  for (const file of rules?.files(site, project) ?? []) {
    const read = await tracker.readExcerpt(file, async () => rules?.texts(await readConfig(file)) ?? [])
    for (const word of read.ok ? read.value.flatMap((text) => text.split(/[^\w-]+/)) : []) {
      // `mcp__server`, `mcp__server__tool` or `server__tool`.
      const parts = word.split('__')
      if (parts.length > 1) names.add(parts[parts[0] === 'mcp' ? 1 : 0] ?? '')
    }
  }
  return names
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return Array.isArray(value) || isTable(value) ? Object.values(value).flatMap(stringsIn) : []
}

export function hookMatchers(config: Table): string[] {
  return Object.values(tableIn(config, 'hooks'))
    .flat()
    .flatMap((group) => (isTable(group) ? stringsIn(group.matcher) : []))
}
