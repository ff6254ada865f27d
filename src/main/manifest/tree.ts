import { lstat, readdir, readlink } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { mebibyte } from '../storage/files.ts'
import { childPath, type RelativePath, relativePath, unsafePath } from './relative-path.ts'

export interface TreeLimits {
  /** What the limits are for, as a message names it. */
  subject: Translatable
  entries: number
  bytes: number
  depth: number
}

export const treeLimits: TreeLimits = {
  subject: msg('a plugin'),
  entries: 20_000,
  bytes: 256 * mebibyte,
  depth: 32,
}

export function overLimit(
  place: string,
  limits: TreeLimits,
  which: 'entries' | 'bytes' | 'depth',
): GatehouseError {
  const stated = {
    entries: msg('{limit} files and folders', { limit: limits.entries.toLocaleString('en') }),
    bytes: `${(limits.bytes / mebibyte).toLocaleString('en')} MiB`,
    depth: msg('folders {depth} deep', { depth: limits.depth }),
  }
  return new GatehouseError(
    'too-large',
    msg('{place} is over the limit for {subject}: {stated}.', {
      place,
      subject: limits.subject,
      stated: stated[which],
    }),
  )
}

export interface TreeFile {
  path: RelativePath
  size: number
  executable: boolean
  /** Set for a symbolic link. */
  target?: string
  changedAt: number
  /** Changes whenever the file may have. */
  stamp: string
}

export interface Tree {
  root: string
  files: TreeFile[]
  folders: RelativePath[]
}

/**
 * Lists a plugin without following links, and refuses one that is too large or reaches outside itself.
 * With `onUnsafe`, such a file is reported and left out instead.
 * What it skips is never copied either, so cannot reach the store or a view.
 */
export async function readTree(
  root: string,
  skipped: readonly string[] = ['.git'],
  onUnsafe?: (path: string, error: unknown) => void,
): Promise<Tree> {
  const files: TreeFile[] = []
  const folders: RelativePath[] = []
  let entries = 0
  let bytes = 0

  async function visit(folder: RelativePath, depth: number): Promise<void> {
    if (depth > treeLimits.depth) throw overLimit(root, treeLimits, 'depth')
    folders.push(folder)
    const children = (await readdir(join(root, folder), { withFileTypes: true })).filter(
      ({ name }) => !skipped.includes(name),
    )
    entries += children.length
    if (entries > treeLimits.entries) throw overLimit(root, treeLimits, 'entries')

    const leaves = children.filter((child) => !child.isDirectory())
    const describe = async ({ name }: { name: string }): Promise<TreeFile[]> => {
      try {
        return [await describeFile(root, childPath(folder, name))]
      } catch (error) {
        if (!onUnsafe) throw error
        onUnsafe(folder ? `${folder}/${name}` : name, error)
        return []
      }
    }
    for (const file of (await Promise.all(leaves.map(describe))).flat()) {
      bytes += file.size
      files.push(file)
    }
    if (bytes > treeLimits.bytes) throw overLimit(root, treeLimits, 'bytes')
    for (const child of children)
      if (child.isDirectory()) await visit(childPath(folder, child.name), depth + 1)
  }

  await visit(relativePath(''), 0)
  return { root, folders, files: files.toSorted((a, b) => (a.path < b.path ? -1 : 1)) }
}

export async function describeFile(root: string, path: RelativePath): Promise<TreeFile> {
  const stats = await lstat(join(root, path), { bigint: true })
  const stamp = `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`
  const changedAt = Number(stats.ctimeMs)
  if (stats.isFile())
    return { path, size: Number(stats.size), executable: (stats.mode & 0o111n) !== 0n, changedAt, stamp }
  if (!stats.isSymbolicLink()) throw unsafePath(path, msg('is neither a file, a folder nor a link'))
  const target = await readlink(join(root, path))
  if (!staysInside(path, target))
    throw unsafePath(
      path,
      msg('is a link that leads outside the plugin, to {target}', { target: JSON.stringify(target) }),
    )
  return { path, size: 0, executable: false, target, changedAt, stamp }
}

/**
 * Judges by the text alone, so the answer holds for every copy of the tree. That is sound only while `..`
 * comes first: after another link, it could climb from anywhere.
 */
export function staysInside(link: RelativePath, target: string): boolean {
  const segments = target.split(/[\\/]/).filter((segment) => segment !== '' && segment !== '.')
  const climbs = segments.lastIndexOf('..') + 1
  const leading = segments.slice(0, climbs).every((segment) => segment === '..')
  return !isAbsolute(target) && leading && climbs < link.split('/').length
}
