import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { listFolder, makeFolder } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'

// A revocation is an empty file, which needs no lock and no free space, so that a full disk cannot keep a
// plugin running. It outranks a grant, and is all that takes trust from the user's own work, so
// grants.json keeps a copy of each file's name.

export function revocationsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'revoked')
}

/** The file's format version is in its name. */
export const markerName = /^v1-[0-9a-f]{64}$/

export function markerOf(root: string): string {
  return `v1-${sha256(root)}`
}

export async function readMarkers(homes: Homes): Promise<string[]> {
  return (await listFolder(revocationsFolder(homes))).filter((name) => markerName.test(name))
}

/** A folder does take space, so it is made as soon as anything may run. */
export function prepareForRevoking(homes: Homes): Promise<void> {
  return makeFolder(revocationsFolder(homes))
}

export async function setMarker(homes: Homes, marker: string, present: boolean): Promise<void> {
  await prepareForRevoking(homes)
  const file = join(revocationsFolder(homes), marker)
  await (present ? writeFile(file, '', { mode: 0o600 }) : rm(file, { force: true }))
}

export function markRevoked(homes: Homes, root: string): Promise<void> {
  return setMarker(homes, markerOf(root), true)
}
