import { join } from 'node:path'
import { makeFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { addMarker, markerOf, removeMarker } from '../storage/markers.ts'

// A revocation is an empty file, which needs no lock and no free space, so that a full disk cannot keep a
// plugin running. It outranks a grant, and is all that takes trust from the user's own work, so
// grants.json keeps a copy of each file's name.

export function revocationsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'revoked')
}

/** A folder does take space, so it is made as soon as anything may run. */
export function prepareForRevoking(homes: Homes): Promise<void> {
  return makeFolder(revocationsFolder(homes))
}

export function markRevoked(homes: Homes, root: string): Promise<void> {
  return addMarker(revocationsFolder(homes), markerOf(root))
}

export async function unmarkRevoked(homes: Homes, root: string): Promise<void> {
  await prepareForRevoking(homes)
  await removeMarker(revocationsFolder(homes), markerOf(root))
}
