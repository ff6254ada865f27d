import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { RelativePath } from '../manifest/relative-path.ts'
import { removeTree } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
import { withScratch } from '../storage/scratch.ts'
import type { Permit } from '../trust/gates.ts'
import { pluginBundlesFolder } from './installs.ts'
import { replaceSealed } from './package-folder.ts'
import { checkSeal } from './seal.ts'

/** The folder that a server is about to run from, once its files have been checked. */
export async function openInstall(
  homes: Homes,
  name: string,
  install: { root: string } | { bundle: RelativePath },
  permit: Permit | undefined,
): Promise<string | undefined> {
  if ('bundle' in install) return permit && openPluginBundle(homes, name, install.bundle, permit)
  await checkSeal(install.root, name)
  return install.root
}

/** Like a view, it is made from the reviewed files, and made again if it has drifted. */
async function openPluginBundle(
  homes: Homes,
  name: string,
  path: RelativePath,
  { plugin, files }: Permit,
): Promise<string> {
  const file = join(plugin.root, path)
  // A plugin that is the user's own work has no digest.
  const hash = files.contentDigest?.contents[path]?.split(':')[1] ?? sha256(await readFile(file))
  const root = join(pluginBundlesFolder(homes, plugin.key), sha256(path).slice(0, 8), hash.slice(0, 16))
  await withLock(dirname(root), async () => {
    if ((await attempt(() => checkSeal(root, name))).ok) return
    const { bundle, unpack } = await (await import('../manifest/bundle.ts')).readBundleFile(file)
    if (bundle.sha256 !== hash)
      throw new GatehouseError('refused', msg('{file} has changed since it was reviewed.', { file }))
    await removeTree(dirname(root))
    await withScratch(homes.gatehouse, async (scratch) => {
      await unpack(scratch)
      await replaceSealed(homes, scratch, root)
    })
  })
  return root
}
