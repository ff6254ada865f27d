import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import type { Contents } from '../manifest/digest.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

export const contentsSchema = z.record(z.string(), z.string())

/**
 * The files behind one approved digest, which only serve to show a later difference file by file. They are kept
 * apart from grants.json, so that one grant costs the same however many others there are.
 */
export function approvedFilesStore(homes: Homes, digest: string): Store<{ contents: Contents }> {
  const file = join(homes.gatehouse, 'approved-files', `${sha256(digest).slice(0, 32)}.json`)
  return new Store(file, z.object({ contents: contentsSchema.default({}) }))
}

export async function saveApprovedFiles(homes: Homes, digest: string, contents: Contents): Promise<void> {
  // A damaged file would refuse the update, and with it the grant.
  await forgetApprovedFiles(homes, digest)
  await approvedFilesStore(homes, digest).update((data) => (data.contents = contents))
}

export function forgetApprovedFiles(homes: Homes, digest: string): Promise<void> {
  return rm(approvedFilesStore(homes, digest).file, { force: true })
}
