import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { listFolder, makeFolder } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'

// A revocation is an empty file, which needs no lock and no free space, so that a full disk cannot keep a
// plugin running. It outranks a grant, and is all that takes trust from the user's own work.

export function revocationsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'revoked')
}

/** The file's format version is in its name. */
function markerOf(root: string): string {
  return `v1-${sha256(root)}`
}

export async function readRevocations(homes: Homes): Promise<(root: string) => boolean> {
  const markers = new Set(await listFolder(revocationsFolder(homes)))
  return (root) => markers.size > 0 && markers.has(markerOf(root))
}

/** A folder does take space, so it is made as soon as anything may run. */
export function prepareForRevoking(homes: Homes): Promise<void> {
  return makeFolder(revocationsFolder(homes))
}

export async function setRevoked(homes: Homes, root: string, revoked: boolean): Promise<void> {
  await prepareForRevoking(homes)
  const file = join(revocationsFolder(homes), markerOf(root))
  await (revoked ? writeFile(file, '', { mode: 0o600 }) : rm(file, { force: true }))
}
