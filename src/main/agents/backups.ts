import { rm, rmdir } from 'node:fs/promises'
import { basename, dirname, extname, join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { plainName } from '../config/names.ts'
import { readText, statIfPresent, writeAtomically } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

const schema = z.object({
  /** The files that hold something of ours. `written` is the hash of our last version, while only we have written. */
  files: z.record(z.string(), z.object({ written: z.string().optional() })).default({}),
  /** The folders that we made for them. */
  folders: z.array(z.string()).default([]),
})
export type BackupIndex = z.infer<typeof schema>

/**
 * `original` is a file as it was before our first edit, and `previous` as it was before our latest. `written` holds
 * the index's hash ahead of an edit, since a kill between that edit and the index would make it look like the first.
 */
type Stage = 'original' | 'previous' | 'written'

export function backupIndex(homes: Homes): Store<BackupIndex> {
  return new Store(join(homes.gatehouse, 'backups', 'index.json'), schema)
}

function backupFolder(homes: Homes, file: string): string {
  const name = plainName(`${basename(dirname(file))}-${basename(file, extname(file))}`)
  return join(homes.gatehouse, 'backups', `${name}-${sha256(file).slice(0, 8)}`)
}

export function readBackup(homes: Homes, file: string, stage: Stage): Promise<string | undefined> {
  return readText(backupFile(homes, file, stage), { keepBom: true })
}

export function saveBackup(
  homes: Homes,
  file: string,
  stage: Stage,
  text: string | undefined,
): Promise<void> {
  const backup = backupFile(homes, file, stage)
  return text === undefined ? rm(backup, { force: true }) : writeAtomically(backup, text)
}

export async function noteMissingFolders(index: BackupIndex, file: string): Promise<void> {
  for (let folder = dirname(file); !(await statIfPresent(folder)); folder = dirname(folder)) {
    if (!index.folders.includes(folder)) index.folders.push(folder)
    if (folder === dirname(folder)) return
  }
}

/** A folder left behind would make an agent look installed. One that has come into use stays. */
export async function removeEmptyFolders(index: BackupIndex): Promise<void> {
  for (const folder of index.folders.toSorted((a, b) => b.length - a.length)) {
    if ((await attempt(() => rmdir(folder))).ok) index.folders.splice(index.folders.indexOf(folder), 1)
  }
}

function backupFile(homes: Homes, file: string, stage: Stage): string {
  return join(backupFolder(homes, file), stage + (stage === 'written' ? '.sha256' : extname(file)))
}
