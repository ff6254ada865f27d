import { AsyncLocalStorage } from 'node:async_hooks'
import { lstatSync, mkdirSync, rmdirSync, rmSync, type Stats, utimesSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { GatehouseError, messageOf, type Problem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isRunning, type WorkFile, workFileFor, workFilesIn } from './work-files.ts'

const staleMs = 10_000
/** A holder makes and touches its claim and its folder together, so their times are at most this far apart. */
const togetherMs = 1000

const lostLock =
  'This was held up for so long that another program took over its lock, so {file} was not written.'

const enclosing = new AsyncLocalStorage<readonly FolderLock[]>()

/**
 * A lock as Claude Code and our earlier releases take it: an empty folder, which its holder keeps touching and
 * anyone may remove once it is stale. That folder cannot say who holds it, so we put a claim with our process id
 * beside it. Taking one is synchronous, to keep the moment short in which a suspension could split it.
 */
export class FolderLock {
  readonly #path: string
  readonly #claim: string
  readonly #heartbeat = setInterval(() => this.#touch(), staleMs / 4).unref()
  #folder: Stats | undefined
  #released = false

  /** Nothing if someone else holds it. */
  static take(path: string): FolderLock | undefined {
    const claim = workFileFor(path, 'lock')
    writeFileSync(claim, '', { flag: 'wx' })
    let lock: FolderLock | undefined
    try {
      if (clearTheWay(path, claim)) {
        mkdirSync(path)
        lock = new FolderLock(path, claim)
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
    } finally {
      if (!lock) rmSync(claim, { force: true })
    }
    return lock
  }

  private constructor(path: string, claim: string) {
    this.#path = path
    this.#claim = claim
    this.#folder = statOf(path)
  }

  /** Throws if the work that calls it is guarded by a lock that has since gone to someone else. */
  static checkHeld(file: string): void {
    if ((enclosing.getStore() ?? []).every((lock) => lock.#released || lock.#isHeld())) return
    throw new GatehouseError('locked', msg(lostLock, { file }), 'Try again.')
  }

  /** Runs `work`, whose writes are refused from the moment that this lock is lost. */
  guard<T>(work: () => Promise<T>): Promise<T> {
    return enclosing.run([...(enclosing.getStore() ?? []), this], work)
  }

  release(): void {
    clearInterval(this.#heartbeat)
    if (this.#isHeld()) removeFolder(this.#path)
    rmSync(this.#claim, { force: true })
    this.#released = true
  }

  #isHeld(): boolean {
    const [was, is] = [this.#folder, statOf(this.#path)]
    return Boolean(was && is && was.ino === is.ino && was.mtimeMs === is.mtimeMs && statOf(this.#claim))
  }

  #touch(): void {
    try {
      if (!this.#isHeld()) return
      const now = new Date()
      for (const path of [this.#claim, this.#path]) utimesSync(path, now, now)
      this.#folder = statOf(this.#path)
    } catch {
      // The holder hears of it at its next write.
      this.#folder = undefined
    }
  }
}

export function isLockLost(problem: Problem): boolean {
  return messageOf(problem).id === lostLock
}

/** Removes what earlier holders have left. Only the one live claimant does, so two cannot both take over. */
function clearTheWay(path: string, own: string): boolean {
  const files = workFilesIn(dirname(path))
  const rivals = files.flatMap((file) => {
    const stats = file.kind === 'lock' && file.subject === path && file.path !== own && statOf(file.path)
    return stats ? { ...file, stats } : []
  })
  if (rivals.some(({ pid, stats }) => isRunning(pid) && !isStale(stats))) return false
  const folder = statOf(path)
  const isRivals = rivals.some(({ stats }) => folder && Math.abs(folder.mtimeMs - stats.mtimeMs) < togetherMs)
  const isFree = !folder || isStale(folder) || isRivals
  if (folder && isFree) removeFolder(path)
  // A holder that was suspended just before its replace then finds nothing to put in place.
  const isUnfinished = ({ kind, pid, subject }: WorkFile): boolean =>
    kind === 'tmp' && path.startsWith(subject) && rivals.some((rival) => rival.pid === pid)
  for (const file of [...files.filter(isUnfinished), ...rivals]) rmSync(file.path, { force: true })
  return isFree
}

function isStale({ mtimeMs }: Stats): boolean {
  return mtimeMs < Date.now() - staleMs
}

function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false })
}

function removeFolder(path: string): void {
  try {
    rmdirSync(path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
  }
}
