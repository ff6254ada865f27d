import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { listFolder, makeFolder } from './files.ts'
import { sha256 } from './hash.ts'

// A marker is an empty file that says one thing of its subject by being there. It needs no lock.

/** The file's format version is in its name. */
export const markerName = /^v1-[0-9a-f]{64}$/

export function markerOf(subject: string): string {
  return `v1-${sha256(subject)}`
}

/** Makes a test of whether a subject has one of these markers. Mostly there are none, and nothing is hashed. */
export function markedBy(markers: Iterable<string>): (subject: string) => boolean {
  const present = new Set(markers)
  return (subject) => present.size > 0 && present.has(markerOf(subject))
}

export async function readMarkers(folder: string): Promise<string[]> {
  return (await listFolder(folder)).filter((name) => markerName.test(name))
}

export async function addMarker(folder: string, marker: string): Promise<void> {
  await makeFolder(folder)
  await writeFile(join(folder, marker), '', { mode: 0o600 })
}

export function removeMarker(folder: string, marker: string): Promise<void> {
  return rm(join(folder, marker), { force: true })
}
