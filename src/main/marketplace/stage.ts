import { randomUUID } from 'node:crypto'
import { rename } from 'node:fs/promises'
import { join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Variables } from '../config/variables.ts'
import { copyFiles } from '../manifest/copy-tree.ts'
import type { Dependency } from '../manifest/dependencies.ts'
import { digestOf } from '../manifest/digest.ts'
import { slug } from '../manifest/manifest.ts'
import { makeFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { withScratch } from '../storage/scratch.ts'
import { progressOf, type Task, throwIfCancelled } from '../storage/task.ts'
import { obtain } from './obtain.ts'
import type { Supply } from './offer.ts'
import { folderName, type Revision, rootOf, setDisposable, storeFolder } from './registry.ts'

export interface Staged {
  revision: Revision
  dependencies: Dependency[]
  /** To be called under the registry's lock, just before the record that names it is written. */
  moveIntoStore: () => Promise<void>
}

export interface StageRequest {
  /** The catalog's name for it. Without one, its manifest names it, or failing that `fallbackName`. */
  name: string | undefined
  fallbackName: string
  supply: Supply
  /** Of the files that were inspected, where no others will do. */
  digest?: string
  details?: { version?: string; description?: string }
}

/** Makes a private copy of a plugin. Whatever `use` does not move into the store is thrown away. */
export function withStaged<T>(
  { homes, env }: { homes: Homes; env: Variables },
  { name: given, fallbackName, supply, details, digest: inspected }: StageRequest,
  task: Task,
  use: (staged: Staged) => Promise<T>,
): Promise<T> {
  return withScratch(homes.gatehouse, async (scratch) => {
    const { content, origin, unfetched } = await obtain(supply, scratch, env, task)
    const { tree, manifest } = content
    task.progress(progressOf(msg('Copying files')))
    const copy = join(scratch, 'plugin')
    const digest = digestOf(await copyFiles(tree.root, tree.files, copy), supply.declared)
    throwIfCancelled(task.signal)

    const name = given ?? slug(manifest?.name ?? fallbackName)
    if (inspected !== undefined && inspected !== digest) {
      throw new GatehouseError(
        'conflict',
        msg('`{name}` has changed since it was inspected, and was not installed.', { name }),
        'Inspect it again.',
      )
    }
    const revision: Revision = {
      name,
      folder: folderName(name, randomUUID()),
      version: manifest?.version ?? details?.version,
      description: details?.description ?? manifest?.description,
      declared: supply.declared,
      provenance: { ...origin, digest },
      unfetched: unfetched.length > 0 ? unfetched : undefined,
      storedAt: Date.now(),
    }
    let moved: Promise<void> | undefined
    const move = async (): Promise<void> => {
      await setDisposable(homes, revision, true)
      await makeFolder(storeFolder(homes))
      await rename(copy, rootOf(homes, revision))
    }
    const moveIntoStore = (): Promise<void> => (moved ??= move())
    const result = await use({ revision, dependencies: content.dependencies, moveIntoStore })
    if (moved) await setDisposable(homes, revision, false)
    return result
  })
}
