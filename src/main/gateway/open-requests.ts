import { mebibyte } from '../storage/files.ts'

const mostRequests = 2000
const mostSize = 16 * mebibyte
/** One large request does not lock its client out. */
const alwaysAllowed = 4

export const tooManyRequests = `This client is at the limit of ${mostRequests} open requests, or ${mostSize / mebibyte} MiB of them. The request was not started.`

/** The requests of one client that have no answer yet, each of which stays in memory. */
export class OpenRequests<Key> {
  readonly #sizes = new Map<Key, number>()
  #total = 0

  get full(): boolean {
    const count = this.#sizes.size
    return count >= mostRequests || (count >= alwaysAllowed && this.#total >= mostSize)
  }

  has(key: Key): boolean {
    return this.#sizes.has(key)
  }

  add(key: Key, size: number): void {
    this.#sizes.set(key, size)
    this.#total += size
  }

  delete(key: Key): void {
    this.#total -= this.#sizes.get(key) ?? 0
    this.#sizes.delete(key)
  }
}
