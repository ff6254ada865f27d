import { rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { plainName } from '../config/names.ts'
import { ifMissing, makeFolder, removeTree } from '../storage/files.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
import { withScratch } from '../storage/scratch.ts'
import { discardFolder, packageFolder, sealFile } from './installs.ts'
import { seal } from './seal.ts'

/** The server's name, and whatever tells these files from others. */
type Identity = [server: string, ...content: unknown[]]

export function folderName(identity: Identity): string {
  return `${plainName(identity[0]).slice(0, 40)}-${fingerprint(identity).slice(0, 16)}`
}

/** Moves a finished install into its place and seals it. One of the same content that is there gives way. */
export async function keepFolder(
  homes: Homes,
  built: string,
  identity: Identity,
  finish?: (root: string) => Promise<void>,
): Promise<string> {
  const folder = folderName(identity)
  try {
    await replaceSealed(homes, built, packageFolder(homes, folder), finish)
    return folder
  } catch (error) {
    await discardFolder(homes, folder)
    throw error
  }
}

/** If `finish` fails, what was there is put back. */
export async function replaceSealed(
  homes: Homes,
  built: string,
  root: string,
  finish?: (root: string) => Promise<void>,
): Promise<void> {
  await makeFolder(dirname(root))
  const replace = async (aside: string): Promise<void> => {
    const old = join(aside, 'old')
    // The seal goes first and comes last, so that nothing starts from half an install.
    await rename(sealFile(root), sealFile(old)).catch(ifMissing)
    await rename(root, old).catch(ifMissing)
    try {
      await rename(built, root)
      await finish?.(root)
      await seal(root)
    } catch (error) {
      await removeTree(root)
      await rename(old, root).catch(ifMissing)
      await rename(sealFile(old), sealFile(root)).catch(ifMissing)
      throw error
    }
  }
  await withLock(root, () => withScratch(homes.gatehouse, replace))
}
