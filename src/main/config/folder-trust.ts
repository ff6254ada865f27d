import { dirname, isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { readToml } from '../storage/documents.ts'
import { isWithin, statIfPresent } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { tableAt, updateTomlFile } from '../storage/toml-file.ts'

const recordSchema = z.object({ trusted: z.boolean(), decided_at: z.number().optional() })
const schema = z.object({ folders: z.record(z.string(), recordSchema).default({}) })

interface FolderTrust {
  trusted: boolean
  /** Whether a record says so, as opposed to none being needed. */
  recorded: boolean
  /** When this very folder, not one above it, was trusted. */
  decidedAt?: number
}

export function folderTrustFile(homes: Homes): string {
  return join(homes.grok, 'trusted_folders.toml')
}

/** A record for either of these would cover nearly everything, so Grok ignores it. */
export function isTooWide(folder: string, homes: Homes): boolean {
  return folder === homes.user || folder === dirname(folder)
}

/** The deepest record that covers the folder decides. Home and the root need none. */
export async function readFolderTrust(homes: Homes, root: string): Promise<FolderTrust> {
  if (isTooWide(root, homes)) return { trusted: true, recorded: false }
  const file = folderTrustFile(homes)
  const [deepest] = Object.entries((await readToml(file, schema)).folders)
    .filter(([folder]) => isAbsolute(folder) && !isTooWide(folder, homes) && isWithin(folder, root))
    .toSorted(([a], [b]) => b.length - a.length)
  if (!deepest?.[1].trusted) return { trusted: false, recorded: false }
  const [folder, { decided_at: seconds }] = deepest
  // The record is in whole seconds, and the decision may have come at the end of one.
  const decidedAt = seconds === undefined ? (await statIfPresent(file))?.mtimeMs : (seconds + 1) * 1000
  return { trusted: true, recorded: true, decidedAt: folder === root ? decidedAt : undefined }
}

export async function trustedFolders(homes: Homes): Promise<string[]> {
  const { folders } = await readToml(folderTrustFile(homes), schema)
  return Object.keys(folders).filter((folder) => folders[folder]?.trusted)
}

export async function setFolderTrust(homes: Homes, root: string, trusted: boolean): Promise<void> {
  if (isTooWide(root, homes)) return
  const file = folderTrustFile(homes)
  await updateTomlFile(file, `${file}.lock`, (document) => {
    Object.assign(tableAt(tableAt(document, 'folders'), root), {
      trusted,
      decided_at: Math.floor(Date.now() / 1000),
    })
  })
}
