import { join } from 'node:path'
import { z } from 'zod'
import { readJson, readToml, type Table } from '../../storage/documents.ts'
import { listFolder } from '../../storage/files.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import type { SystemFolders } from './system-folders.ts'

/** A policy is fingerprinted as JSON, which has no place for TOML's large integers. */
const tableSchema = z
  .record(z.string(), z.unknown())
  .transform(
    (table) =>
      JSON.parse(
        JSON.stringify(table, (_key, value: unknown) => (typeof value === 'bigint' ? Number(value) : value)),
      ) as Table,
  )

export interface PolicyFile {
  path: string
  /** Absent if it cannot be read, when it refuses everything. */
  table: Table | undefined
}

/** Files whose lists count as one. A server or a marketplace has to pass every source. */
export interface PolicySource {
  agent: 'grok' | 'claude'
  /** Whether it is out of the user's reach. */
  system: boolean
  files: PolicyFile[]
}

export type Policy = readonly PolicySource[]

export async function readPolicy(homes: Homes, system: SystemFolders, tracker: ReadTracker): Promise<Policy> {
  const grok = [system.grok ?? [], homes.grok].flat().flatMap((folder) =>
    ['requirements.toml', 'managed_config.toml'].map(async (name): Promise<PolicySource> => {
      const path = join(folder, name)
      const table = await tracker.read(path, () => readToml(path, tableSchema))
      return { agent: 'grok', system: folder === system.grok, files: [{ path, table }] }
    }),
  )
  return Promise.all([...grok, readClaudeSource(system.claude, tracker)])
}

async function readClaudeSource(folder: string, tracker: ReadTracker): Promise<PolicySource> {
  const dropIns = join(folder, 'managed-settings.d')
  const names = await tracker.read(dropIns, () => listFolder(dropIns))
  const paths = (names ?? [])
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .map((name) => join(dropIns, name))
  const files = await Promise.all(
    [join(folder, 'managed-settings.json'), ...paths].map(async (path) => ({
      path,
      table: await tracker.read(path, async () => (await readJson(path, tableSchema)) ?? {}),
    })),
  )
  return {
    agent: 'claude',
    system: true,
    files: names ? files : [...files, { path: dropIns, table: undefined }],
  }
}
