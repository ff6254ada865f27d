import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { listFolder, makeFolder } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'

// Secrets and rights are kept by a server's name, apart from its definition. While one server replaces another they
// may belong to either, so an empty file keeps both from starting. It stays if the replacement is cut short.

export function replacementsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'replacing')
}

/** The file's format version is in its name. */
function markerOf(key: string): string {
  return `v1-${sha256(key)}`
}

/** Tells by a server's key whether it is being replaced. */
export async function readReplacements(homes: Homes): Promise<(key: string) => boolean> {
  const markers = await listFolder(replacementsFolder(homes))
  return (key) => markers.length > 0 && markers.includes(markerOf(key))
}

/** Two commands that replaced one server at once would mix their secrets and definitions. */
export function withReplacementsLock(homes: Homes, work: () => Promise<void>): Promise<void> {
  return withLock(replacementsFolder(homes), work)
}

export async function beginReplacement(homes: Homes, key: string): Promise<void> {
  await makeFolder(replacementsFolder(homes))
  await writeFile(join(replacementsFolder(homes), markerOf(key)), '', { mode: 0o600 })
}

export function endReplacement(homes: Homes, key: string): Promise<void> {
  return rm(join(replacementsFolder(homes), markerOf(key)), { force: true })
}
