import { rename } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { rewrittenError, toProblem } from '#shared/errors.ts'
import type { Variables } from '../config/variables.ts'
import { isFolder, listFolder, removeTree } from '../storage/files.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withScratch } from '../storage/scratch.ts'
import { Store } from '../storage/store.ts'
import type { Task } from '../storage/task.ts'
import { type Catalog, readCatalog } from './catalog.ts'
import { marketplaceLimits } from './git-limits.ts'
import { type GitLocation, repositoryKey } from './git-location.ts'
import { checkOut } from './git.ts'
import { findUnfetched } from './submodules.ts'

const commitId = /^[0-9a-f]{40,64}$/
const stateSchema = z.object({
  commit: z.string().regex(commitId).optional(),
  fetchedAt: z.number().optional(),
})

/** The last good copy of a git marketplace, which is what browsing and installing read. */
export class Mirror {
  readonly #homes: Homes
  readonly #location: GitLocation
  readonly #folder: string
  readonly #state: Store<z.infer<typeof stateSchema>>

  constructor(homes: Homes, location: GitLocation) {
    const key = fingerprint([repositoryKey(location.url), location.sha ?? location.ref]).slice(0, 16)
    this.#homes = homes
    this.#location = location
    this.#folder = join(homes.gatehouse, 'marketplaces', key)
    this.#state = new Store(join(this.#folder, 'mirror.json'), stateSchema)
  }

  get stateFile(): string {
    return this.#state.file
  }

  async current(): Promise<{ root: string; commit: string; fetchedAt?: number } | undefined> {
    const { commit, fetchedAt } = await this.#state.read()
    return commit === undefined ? undefined : { root: join(this.#folder, commit), commit, fetchedAt }
  }

  /** Takes the newest commit, unless its catalog is unusable or `accept` throws. */
  fetch(env: Variables, task: Task, accept?: (catalog: Catalog) => void): Promise<Catalog> {
    return this.take((checkout) => checkOut(this.#location, checkout, env, task, marketplaceLimits), accept)
  }

  /** The same for the commit that `provide` puts into a new folder, and returns. */
  take(
    provide: (checkout: string) => Promise<string>,
    accept?: (catalog: Catalog) => void,
  ): Promise<Catalog> {
    return withScratch(this.#homes.gatehouse, async (scratch) => {
      const checkout = join(scratch, 'checkout')
      const commit = await provide(checkout)
      const catalog = await readCatalog(checkout).catch((error: unknown) => {
        throw rewrittenError(toProblem(error), (text) => text.replaceAll(checkout, this.#location.url))
      })
      accept?.(catalog)
      await this.#state.update(async (state) => {
        // An install may still be reading the copy that is being replaced, so that one goes next time.
        const stale = (await listFolder(this.#folder)).filter(
          (name) => commitId.test(name) && name !== state.commit,
        )
        for (const name of stale) await removeTree(join(this.#folder, name))
        const kept = join(this.#folder, commit)
        // The same commit is worth having again if more of its submodules have arrived.
        if ((await findUnfetched(kept)).length > (await findUnfetched(checkout)).length)
          await rename(kept, join(scratch, 'incomplete'))
        if (!(await isFolder(kept))) await rename(checkout, kept)
        Object.assign(state, { commit, fetchedAt: Date.now() })
      })
      return catalog
    })
  }

  remove(): Promise<void> {
    return removeTree(this.#folder)
  }
}
