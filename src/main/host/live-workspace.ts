import type { FolderStamps } from '../storage/folder-stamps.ts'
import { PathWatcher } from '../storage/watch.ts'
import type { Workspaces } from './workspace/workspaces.ts'

/** An editor's save is often several changes in a row. */
const settleMs = 40

interface Hooks {
  load: () => Promise<Workspaces>
  onLoaded: (workspaces: Workspaces) => void
  /** Given to follow the files, and called when one has changed. */
  onStale?: () => void
}

/** The newest reading of the files. Readings never overlap, and callers that arrive together share one. */
export class LiveWorkspace {
  current: Workspaces
  readonly #hooks: Hooks
  #watcher: PathWatcher | undefined
  readonly #excerptWatcher = new PathWatcher(() => this.#checkExcerpts())
  #followed: ReadonlySet<FolderStamps> = new Set()
  #timer: NodeJS.Timeout | undefined
  #excerptTimer: NodeJS.Timeout | undefined
  #running: Promise<unknown> = Promise.resolve()
  #queued: Promise<void> | undefined

  constructor(first: Workspaces, hooks: Hooks) {
    this.current = first
    this.#hooks = hooks
    if (hooks.onStale) this.#watcher = new PathWatcher(this.markStale)
    this.#watch()
  }

  /** Resolves after a reading that began after this call. */
  reload(): Promise<void> {
    this.#queued ??= this.#running.then(async () => {
      this.#queued = undefined
      this.current = await this.#hooks.load()
      this.#watch()
      this.#hooks.onLoaded(this.current)
    })
    this.#running = Promise.allSettled([this.#queued])
    return this.#queued
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer)
    clearTimeout(this.#excerptTimer)
    this.#excerptWatcher.close()
    this.#watcher?.close()
    this.#watcher = undefined
    this.#follow(new Set())
    await this.#running
  }

  #watch(): void {
    if (!this.#watcher) return
    if (this.#watcher.watch(this.current.paths)) this.markStale()
    if (this.#excerptWatcher.watch(this.current.excerpts.map(({ file }) => file))) this.#checkExcerpts()
    this.#follow(this.current.folders)
  }

  #checkExcerpts(): void {
    const check = async (): Promise<void> => {
      this.#excerptTimer = undefined
      // A reading under way may have seen the file between two saves, so it is the one to compare with.
      await this.#running
      const current = await Promise.all(this.current.excerpts.map(({ isCurrent }) => isCurrent()))
      if (this.#watcher && current.includes(false)) this.markStale()
    }
    this.#excerptTimer ??= setTimeout(() => void check(), settleMs)
  }

  /** Workspaces that have a plugin in common share its watchers. */
  #follow(folders: ReadonlySet<FolderStamps>): void {
    for (const folder of folders) if (!this.#followed.has(folder)) folder.follow(this.markStale)
    for (const folder of this.#followed) if (!folders.has(folder)) folder.unfollow(this.markStale)
    this.#followed = folders
  }

  /** For a caller that is about to do what `onStale` would, and so covers every change noticed so far. */
  cancelStale(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }

  /** For a change that was noticed elsewhere too, such as in a view. */
  readonly markStale = (): void => {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      this.#hooks.onStale?.()
    }, settleMs)
  }
}
