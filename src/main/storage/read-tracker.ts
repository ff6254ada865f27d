import { isDeepStrictEqual } from 'node:util'
import { attempt, type Outcome, type Problem } from '#shared/errors.ts'
import { FileCache } from './file-cache.ts'
import type { FolderStamps } from './folder-stamps.ts'
import type { Store } from './store.ts'

/** The part of a file that a pass used. */
export interface Excerpt {
  file: string
  /** Reads that part again. */
  isCurrent: () => Promise<boolean>
}

/** One pass over the files: which paths it depended on, and which of them could not be read. */
export class ReadTracker {
  readonly paths = new Set<string>()
  /** Folders that were read whole, each of which knows how to watch itself. */
  readonly folders = new Set<FolderStamps>()
  readonly excerpts: Excerpt[] = []
  readonly problems: Problem[] = []
  /** Those of `read`, by the path that it was given. */
  readonly failures = new Map<string, Problem>()
  /** What earlier passes have read. */
  readonly cache: FileCache

  constructor(cache = new FileCache()) {
    this.cache = cache
  }

  /** Yields nothing if `read` fails, so that one broken file hides no other. */
  async read<T>(paths: string | string[], read: () => Promise<T>): Promise<T | undefined> {
    this.watch(paths)
    const outcome = await attempt(read)
    if (outcome.ok) return outcome.value
    this.report(outcome.problem)
    for (const path of [paths].flat()) this.failures.set(path, outcome.problem)
    return undefined
  }

  /**
   * For a file that its owner saves all the time. A save counts as a change only if `read` then gives something
   * else, so every reader of that file must come through here. A failure is the caller's to report.
   */
  async readExcerpt<T>(file: string, read: () => Promise<T>): Promise<Outcome<T>> {
    const outcome = await attempt(read)
    this.excerpts.push({ file, isCurrent: async () => isDeepStrictEqual(await attempt(read), outcome) })
    return outcome
  }

  /** The data is shared with later passes, and must not be changed. */
  stored<Data extends object>(store: Store<Data>): Promise<Data | undefined> {
    return this.read(store.file, () => store.read(this.cache))
  }

  watch(paths: string | string[]): void {
    for (const path of [paths].flat()) this.paths.add(path)
  }

  report(problem: Problem): void {
    if (!this.problems.some(({ message }) => message === problem.message)) this.problems.push(problem)
  }
}
