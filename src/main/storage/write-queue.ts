import type { Writable } from 'node:stream'

/** Roughly what a stream keeps for each waiting write, besides its text. */
const overhead = 256

/** Writes to a stream, and knows how much of it the reader has yet to take. */
export class WriteQueue {
  readonly #stream: Writable
  readonly #onTaken: () => void
  #backlog = 0

  /** `onTaken` is called whenever the backlog has shrunk. */
  constructor(stream: Writable, onTaken: () => void = () => undefined) {
    this.#stream = stream
    this.#onTaken = onTaken
    stream.once('close', onTaken)
  }

  get backlog(): number {
    return this.#stream.destroyed ? 0 : this.#backlog
  }

  /** What is written to a stream that has ended is dropped. */
  write(text: string): void {
    if (this.#stream.destroyed || this.#stream.writableEnded) return
    const size = text.length + overhead
    this.#backlog += size
    this.#stream.write(text, () => {
      this.#backlog -= size
      this.#onTaken()
    })
  }
}
