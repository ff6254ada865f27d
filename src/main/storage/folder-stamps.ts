import { constants, existsSync, type FSWatcher, lstatSync, realpathSync, watch } from 'node:fs'
import { basename, dirname, sep } from 'node:path'
import { ifMissing } from './files.ts'
import { isSameStamp, isSettled, type Stamp, stampOf } from './stamp.ts'

/** A watcher misses some changes, such as those made through a hard link or by another computer. */
const watchersBelievedForMs = 5 * 60_000

/** Paths are relative to `root`, which is itself the empty one. */
export interface SavedStamps {
  root: string
  realRoot: string
  stamps: [path: string, stamp: Stamp][]
  /** The paths at which a change is reported at once. For a folder, that covers its entries. */
  watched: string[]
  /** False if something changed so shortly before the reading that the stamps prove nothing. */
  settled: boolean
}

/**
 * How the files of one folder stood when something was read from them, and so whether that still holds.
 * The calls are synchronous, since for thousands of files a trip to the thread pool costs more than the `stat`.
 */
export class FolderStamps {
  readonly saved: SavedStamps
  readonly #listeners = new Set<() => void>()
  #watchers: FSWatcher[] = []
  #believedUntil = 0

  /** To be called after a reading of these paths that began at `since`. */
  static take(root: string, paths: Iterable<string>, watched: Iterable<string>, since: number): FolderStamps {
    const stamps = [...new Set(paths)].map((path): [string, Stamp] => [path, stampInside(root, path)])
    const settled = stamps.every(([, stamp]) => isSettled(stamp, since))
    const realRoot = realpathSync.native(root)
    return new FolderStamps({ root, realRoot, stamps, watched: [...new Set(watched)], settled })
  }

  constructor(saved: SavedStamps) {
    this.saved = saved
  }

  /** Whether nothing has changed. While someone follows the files, this is free until a watcher reports. */
  areCurrent(): boolean {
    return this.saved.settled && (Date.now() < this.#believedUntil || this.#watchAndCompare())
  }

  /** Whether the root itself is as it was. Its entries are not looked at. */
  isSameRoot(): boolean {
    return this.#matches(this.saved.stamps.filter(([path]) => path === ''))
  }

  /** Like `areCurrent`, without taking a watcher's word for it. Followers hear of a change that is found. */
  verify(): boolean {
    if (this.#matches(this.saved.stamps)) return this.saved.settled
    this.#onChange()
    return false
  }

  /** Calls `listener` when the files may have changed, and after that not until `areCurrent` has been asked. */
  follow(listener: () => void): void {
    this.#listeners.add(listener)
    if (Date.now() >= this.#believedUntil && !this.#watchAndCompare()) listener()
  }

  unfollow(listener: () => void): void {
    this.#listeners.delete(listener)
    if (this.#listeners.size === 0) this.#closeWatchers()
  }

  /** The watchers open first, so that no change falls between the two. */
  #watchAndCompare(): boolean {
    const allWatched = this.#listeners.size > 0 && this.#openWatchers()
    const same = this.#matches(this.saved.stamps)
    this.#believedUntil = allWatched && same ? Date.now() + watchersBelievedForMs : 0
    return same
  }

  #matches(stamps: SavedStamps['stamps']): boolean {
    const { root, realRoot } = this.saved
    try {
      return (
        realpathSync.native(root) === realRoot &&
        stamps.every(([path, stamp]) => isSameStamp(stamp, stampInside(root, path)))
      )
    } catch {
      // A doubt means a read, which reports the cause.
      return false
    }
  }

  /** Returns false if the system refuses one, as it does when it has none left. */
  #openWatchers(): boolean {
    const outdated = this.#watchers
    this.#watchers = []
    try {
      for (const [folder, names] of foldersToWatch(this.saved)) {
        const watcher = watch(folder, (_event, name) => {
          if (name === null || names === 'all' || names.has(name)) this.#onChange()
        })
        this.#watchers.push(watcher.on('error', () => this.#onChange()))
      }
      return true
    } catch {
      return false
    } finally {
      for (const watcher of outdated) watcher.close()
    }
  }

  #closeWatchers(): void {
    this.#believedUntil = 0
    for (const watcher of this.#watchers.splice(0)) watcher.close()
  }

  /** A change may have made or replaced a folder, so the watchers are opened anew. */
  #onChange(): void {
    this.#closeWatchers()
    for (const listener of this.#listeners) listener()
  }
}

function locate(root: string, path: string): string {
  return path ? root + sep + path : root
}

function stampInside(root: string, path: string): Stamp {
  try {
    return stampOf(lstatSync(locate(root, path), { throwIfNoEntry: false }))
  } catch (error) {
    return stampOf(ifMissing(error))
  }
}

function foldersToWatch({ root, stamps, watched }: SavedStamps): Map<string, Set<string> | 'all'> {
  const folders = new Map<string, Set<string> | 'all'>()
  const stampsByPath = new Map(stamps)
  for (const path of watched) {
    const [, , , , mode = 0] = stampsByPath.get(path) ?? []
    if ((mode & constants.S_IFMT) === constants.S_IFDIR) folders.set(locate(root, path), 'all')
  }
  // Each path, and each folder on the way to it, may also be made or replaced.
  for (const path of watched) {
    for (let entry = locate(root, path); entry.length >= root.length; entry = dirname(entry)) {
      const folder = dirname(entry)
      if (folder === entry) break
      const names = folders.get(folder) ?? (existsSync(folder) ? new Set<string>() : undefined)
      if (names && names !== 'all') folders.set(folder, names.add(basename(entry)))
    }
  }
  return folders
}
