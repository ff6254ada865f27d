import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { FileChange } from '#shared/plugins.ts'
import { fingerprint, sha256 } from '../storage/hash.ts'
import type { Tree, TreeFile } from './tree.ts'

/** By path: `file:<hash>`, `exec:<hash>` or `link:<target>`. */
export type Contents = Record<string, string>

// Clocks of file systems tick coarsely, so a file written just now could change again under the same stamp.
const settledAfterMs = 2000

export function signature({ executable, target }: TreeFile, bytes: Uint8Array | string): string {
  return target === undefined ? `${executable ? 'exec' : 'file'}:${sha256(bytes)}` : `link:${target}`
}

/** `declared` is what a catalog adds to the manifest: it decides what runs as much as the files do. */
export function digestOf(contents: Contents, declared: object = {}): string {
  return `sha256:${fingerprint({ contents, declared })}`
}

export function changesBetween(before: Contents, after: Contents): FileChange[] {
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))]
  return [...new Set([...was.keys(), ...is.keys()])].toSorted().flatMap((path): FileChange[] => {
    const [old, current] = [was.get(path), is.get(path)]
    if (old === current) return []
    if (!old || !current) return [{ path, change: old ? 'removed' : 'added' }]
    return [{ path, change: old.slice(4) === current.slice(4) ? 'mode' : 'modified' }]
  })
}

/** Hashes trees, reading again only the files that may have changed since it last saw them. */
export class Hasher {
  readonly #known = new Map<string, Map<string, string>>()
  readonly #limit = pLimit(16)

  async contentsOf({ root, files }: Tree): Promise<Contents> {
    const known = this.#known.get(root)
    const seen = new Map<string, string>()
    const settled = Date.now() - settledAfterMs
    const entries = await this.#limit.map(files, async (file): Promise<[string, string]> => {
      const signed =
        known?.get(file.stamp) ??
        signature(file, file.target === undefined ? await readFile(join(root, file.path)) : '')
      if (file.changedAt < settled) seen.set(file.stamp, signed)
      return [file.path, signed]
    })
    this.#known.set(root, seen)
    return Object.fromEntries(entries)
  }

  keepOnly(roots: ReadonlySet<string>): void {
    for (const root of this.#known.keys()) if (!roots.has(root)) this.#known.delete(root)
  }
}
