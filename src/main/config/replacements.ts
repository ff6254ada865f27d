import { join } from 'node:path'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
import { addMarker, markedBy, markerOf, readMarkers, removeMarker } from '../storage/markers.ts'

// Secrets and rights are kept by a server's name, apart from its definition. While one server replaces another they
// may belong to either, so an empty file keeps both from starting. It stays if the replacement is cut short.

export function replacementsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'replacing')
}

/** Tells by a server's key whether it is being replaced. */
export async function readReplacements(homes: Homes): Promise<(key: string) => boolean> {
  return markedBy(await readMarkers(replacementsFolder(homes)))
}

/** Two commands that replaced one server at once would mix their secrets and definitions. */
export function withReplacementsLock(homes: Homes, work: () => Promise<void>): Promise<void> {
  return withLock(replacementsFolder(homes), work)
}

export function beginReplacement(homes: Homes, key: string): Promise<void> {
  return addMarker(replacementsFolder(homes), markerOf(key))
}

export function endReplacement(homes: Homes, key: string): Promise<void> {
  return removeMarker(replacementsFolder(homes), markerOf(key))
}
