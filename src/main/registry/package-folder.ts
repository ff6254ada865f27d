import { rename } from 'node:fs/promises'
import { dirname } from 'node:path'
import { plainName } from '../config/names.ts'
import { makeFolder, removeTree } from '../storage/files.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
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
    await replaceSealed(built, packageFolder(homes, folder), finish)
    return folder
  } catch (error) {
    await discardFolder(homes, folder)
    throw error
  }
}

export async function replaceSealed(
  built: string,
  root: string,
  finish?: (root: string) => Promise<void>,
): Promise<void> {
  await makeFolder(dirname(root))
  await withLock(root, async () => {
    // The seal goes first and comes last, so that nothing starts from half an install.
    await removeTree(sealFile(root))
    await removeTree(root)
    await rename(built, root)
    await finish?.(root)
    await seal(root)
  })
}
