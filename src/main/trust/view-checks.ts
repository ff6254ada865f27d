import { sep } from 'node:path'
import { findLoadedFiles } from '../manifest/find-files.ts'
import { controlPaths, folderKinds, placesInView } from '../manifest/load-table.ts'
import { FolderCache } from '../storage/folder-cache.ts'
import { FolderStamps } from '../storage/folder-stamps.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'
import { companionsOf } from './view-loadable.ts'
import { planId, stampFile } from './view-plan.ts'

/** Remembers which views and copies of views were in order, so that one is read only after a change to it. */
export class ViewChecks {
  /** For each view, what it was built for. */
  readonly #cache: FolderCache<string>
  readonly #followed = new Map<string, FolderStamps>()
  #onDrift: (() => void) | undefined

  /** With `onDrift`, each view that has been checked is watched until it is forgotten. */
  constructor(homes: Homes, onDrift?: () => void) {
    this.#cache = new FolderCache(homes, 'views')
    this.#onDrift = onDrift
  }

  isInOrder(view: string, permit: Permit): boolean {
    const last = this.#cache.last(view)
    if (last?.value !== purposeOf(permit)) return false
    this.#follow(view, last.stamps)
    return last.stamps.areCurrent()
  }

  /** Runs `repair` unless the view is as it was when `repair` last ended. A change to `beside` counts as one too. */
  async unlessUnchanged(
    view: string,
    permit: Permit,
    repair: () => Promise<unknown>,
    beside: readonly string[] = [],
  ): Promise<void> {
    if (this.isInOrder(view, permit)) return
    this.forget(view)
    const since = Date.now()
    await repair()
    const watched = [...(await placesOfDrift(view, permit)), ...beside]
    const paths = [...watched, ...permit.files.tree.files.map(({ path }) => path)]
    const stamps = FolderStamps.take(view, paths, watched, since)
    this.#cache.set(view, { value: purposeOf(permit), stamps })
    this.#follow(view, stamps)
  }

  /** Stops watching the views at or under `path`, whose removal is no drift. */
  forget(path: string): void {
    for (const [view, stamps] of this.#followed) {
      if (view !== path && !view.startsWith(path + sep)) continue
      if (this.#onDrift) stamps.unfollow(this.#onDrift)
      this.#followed.delete(view)
    }
  }

  save(): Promise<void> {
    return this.#cache.save()
  }

  close(): void {
    for (const stamps of this.#followed.values()) if (this.#onDrift) stamps.unfollow(this.#onDrift)
    this.#followed.clear()
    this.#onDrift = undefined
  }

  #follow(view: string, stamps: FolderStamps): void {
    if (!this.#onDrift || this.#followed.has(view)) return
    this.#followed.set(view, stamps)
    stamps.follow(this.#onDrift)
  }
}

/** A new grant has the view checked again, even if it is for the same files. */
function purposeOf(permit: Permit): string {
  return `${planId(permit)} ${permit.grantedAt}`
}

/** Wherever an agent looks for something to load. That is seldom the root, where a plugin writes its caches. */
async function placesOfDrift(view: string, { files }: Permit): Promise<string[]> {
  const places: string[] = [stampFile, ...controlPaths]
  const onFolder = (folder: string): void => void places.push(folder)
  for (const kind of folderKinds) {
    const paths = placesInView(kind, files.folders[kind])
    const loaded = await findLoadedFiles(view, kind, paths, { everywhere: true, onFolder })
    places.push(
      ...paths,
      ...loaded.map(({ real }) => real),
      ...companionsOf(loaded.map(({ path }) => ({ kind, path }))),
    )
  }
  return places
}
