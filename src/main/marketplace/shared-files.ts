import { copyFile, lstat, mkdir, readdir, readlink, realpath, symlink } from 'node:fs/promises'
import { join, relative, sep } from 'node:path'
import { msg } from '#shared/i18n/translatable.ts'
import { childPath, type RelativePath, relativePath, unsafePath } from '../manifest/relative-path.ts'
import { overLimit, staysInside, treeLimits } from '../manifest/tree.ts'
import { ifMissing, isWithin } from '../storage/files.ts'

/**
 * Copies the plugin at `root` into the new folder `into`, with the content in place of each link that leads
 * elsewhere in `marketplace`. The copy stands on its own, so its digest covers what the plugins share.
 */
export async function copyWithSharedFiles(root: string, marketplace: string, into: string): Promise<void> {
  let [entries, bytes] = [0, 0]

  async function follow(link: string, path: RelativePath): Promise<string> {
    const real = await realpath(link).catch(ifMissing)
    const target = JSON.stringify(await readlink(link))
    // A repository's own folder may hold credentials, and is no part of what it offers.
    const isOffered =
      real !== undefined &&
      isWithin(marketplace, real) &&
      !relative(marketplace, real).toLowerCase().split(sep).includes('.git')
    if (!isOffered)
      throw unsafePath(path, msg('is a link that leads outside the plugin, to {target}', { target }))
    if (isWithin(real, link))
      throw unsafePath(path, msg('is a link to a folder that holds it, {target}', { target }))
    return real
  }

  async function copy(from: string, path: RelativePath, depth: number): Promise<void> {
    if (++entries > treeLimits.entries) throw overLimit(root, treeLimits, 'entries')
    const to = join(into, path)
    const stats = await lstat(from)
    if (stats.isSymbolicLink()) {
      const target = await readlink(from)
      // The text of a link in shared content means something else at its new place.
      const isKept = from === join(root, path) && staysInside(path, target)
      await (isKept ? symlink(target, to) : copy(await follow(from, path), path, depth))
    } else if (stats.isFile()) {
      bytes += stats.size
      if (bytes > treeLimits.bytes) throw overLimit(root, treeLimits, 'bytes')
      await copyFile(from, to)
    } else if (stats.isDirectory()) {
      if (depth > treeLimits.depth) throw overLimit(root, treeLimits, 'depth')
      await mkdir(to)
      for (const name of await readdir(from))
        if (name !== '.git') await copy(join(from, name), childPath(path, name), depth + 1)
    } else throw unsafePath(path, msg('is neither a file, a folder nor a link'))
  }

  await copy(root, relativePath(''), 0)
}
