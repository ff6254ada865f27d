import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { SimpleGit } from 'simple-git'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { overLimit, type TreeLimits } from '../manifest/tree.ts'
import { listFolder, mebibyte, statIfPresent } from '../storage/files.ts'
import { readLines } from '../storage/lines.ts'

export const marketplaceLimits: TreeLimits = {
  subject: msg('a marketplace'),
  entries: 80_000,
  bytes: 1024 * mebibyte,
  depth: 40,
}
export const largestObject = 256 * mebibyte
/** Besides the files, a pack holds their names and an index. */
const packOverhead = 16 * mebibyte
const longestEntry = 4096
const watchEveryMs = 50

export function objectTooLarge(url: string): GatehouseError {
  return new GatehouseError(
    'too-large',
    msg('{url} is over the limit for one file: {limit} MiB.', { url, limit: largestObject / mebibyte }),
  )
}

/** What a repository and its submodules have unpacked so far. They share one set of limits. */
export interface Unpacked {
  entries: number
  bytes: number
  submodules: number
}

/** Watches the git commands of one fetch. At the first limit that is passed, it aborts `signal` with the refusal. */
export class FetchGuard {
  readonly #refusal = new AbortController()
  readonly signal = this.#refusal.signal
  readonly #url: string
  readonly #packs: string
  readonly #unpacked: Unpacked

  constructor(url: string, gitFolder: string, unpacked: Unpacked) {
    this.#unpacked = unpacked
    this.#url = url
    this.#packs = join(gitFolder, 'objects', 'pack')
  }

  /** Git has no limit of its own on what a fetch receives. */
  async download<T>(limits: TreeLimits, fetch: () => Promise<T>): Promise<T> {
    const most = (await this.#received()) + limits.bytes + packOverhead
    const look = async (): Promise<void> => {
      if ((await this.#received()) > most) this.#refusal.abort(overLimit(this.#url, limits, 'bytes'))
    }
    const timer = setInterval(() => void Promise.allSettled([look()]), watchEveryMs)
    try {
      return await fetch()
    } finally {
      clearInterval(timer)
    }
  }

  /** Counts what `tree` would unpack to, as git lists it: a few objects that name each other can hold billions of files. */
  async measure(
    git: SimpleGit,
    tree: string,
    limits: TreeLimits,
    { sizes }: { sizes: boolean },
  ): Promise<void> {
    let { entries, bytes } = this.#unpacked
    const count = (line: string, cut: boolean): void => {
      if (this.signal.aborted) return
      const [, kind, size = 0] = /^\d+ (\w+) \w+(?: +(\d+))?/.exec(line) ?? []
      const depth = line.split('/').length - (kind === 'blob' ? 1 : 0)
      bytes += Number(size)
      if (cut) this.#refusal.abort(pathTooLong(this.#url))
      else if (++entries > limits.entries) this.#refusal.abort(overLimit(this.#url, limits, 'entries'))
      else if (bytes > limits.bytes) this.#refusal.abort(overLimit(this.#url, limits, 'bytes'))
      else if (depth > limits.depth) this.#refusal.abort(overLimit(this.#url, limits, 'depth'))
    }
    // A stream of its own, since simple-git needs the original to stay binary.
    const listing = new PassThrough()
    readLines(listing, longestEntry, count)
    git.outputHandler((_command, stdout) => stdout.pipe(listing))
    await git.raw('ls-tree', '-r', '-t', ...(sizes ? ['--long'] : []), tree)
    git.outputHandler(undefined)
    await finished(listing)
    this.signal.throwIfAborted()
    if (sizes) Object.assign(this.#unpacked, { entries, bytes })
  }

  async #received(): Promise<number> {
    const files = await Promise.all(
      (await listFolder(this.#packs)).map((name) => statIfPresent(join(this.#packs, name))),
    )
    return files.reduce((sum, file) => sum + (file?.size ?? 0), 0)
  }
}

function pathTooLong(url: string): GatehouseError {
  return new GatehouseError(
    'too-large',
    msg('{url} is over the limit for a path: about 4,000 characters.', { url }),
  )
}
