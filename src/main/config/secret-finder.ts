const root = 0
const alphabet = 0x10000

/**
 * Finds any number of secrets in one pass over a text (Aho-Corasick). Whoever writes a server's definition chooses
 * both the secrets and the text, so a search for each in turn would take quadratic time.
 *
 * Secrets and texts are read from the end, so that a match is known at the place where it starts.
 */
export class SecretFinder {
  /** The state in which each secret has been read. */
  readonly #ends = new Map<string, number>()
  // Most states have one child. Only the others take a map entry, so a long secret costs no objects.
  readonly #firstChild: Int32Array
  readonly #otherChildren = new Map<number, number>()
  readonly #character: Uint16Array
  /** Where to go on when no child fits. It is always an earlier state. */
  readonly #fallback: Int32Array
  /** The length of the longest secret that has just been read. */
  readonly #longest: Int32Array
  #states = 1

  constructor(secrets: Iterable<string>) {
    const open = [...new Set(secrets)]
      .filter(Boolean)
      .toSorted((a, b) => b.length - a.length)
      .map((secret) => ({ secret, state: root }))
    const size = open.reduce((sum, { secret }) => sum + secret.length, 1)
    this.#firstChild = new Int32Array(size)
    this.#character = new Uint16Array(size)
    this.#fallback = new Int32Array(size)
    this.#longest = new Int32Array(size)
    // All secrets grow in step, since a state's fallback must be complete before the state is made.
    for (let length = 1; open.length > 0; length++) {
      for (const entry of open)
        entry.state = this.#grow(entry.state, entry.secret.charCodeAt(entry.secret.length - length))
      for (let last = open.at(-1); last?.secret.length === length; last = open.at(-1)) {
        this.#ends.set(last.secret, last.state)
        this.#longest[last.state] = length
        open.pop()
      }
    }
  }

  /** For each place in `text`, the length of the longest secret that starts there, or 0. */
  lengthsIn(text: string): Int32Array {
    return this.#walk(text).map((state) => this.#longest[state] ?? 0)
  }

  /** The secrets that stand in `text` exactly once, also counting where one is part of another. */
  onceIn(text: string): string[] {
    const visits = new Int32Array(this.#states)
    for (const state of this.#walk(text)) visits[state] = (visits[state] ?? 0) + 1
    for (let state = this.#states - 1; state > root; state--) {
      const fallback = this.#fallback[state] ?? root
      visits[fallback] = (visits[fallback] ?? 0) + (visits[state] ?? 0)
    }
    return [...this.#ends].flatMap(([secret, state]) => (visits[state] === 1 ? secret : []))
  }

  #walk(text: string): Int32Array {
    const states = new Int32Array(this.#ends.size > 0 ? text.length : 0)
    for (let at = states.length - 1, state = root; at >= 0; at--)
      states[at] = state = this.#step(state, text.charCodeAt(at))
    return states
  }

  #step(from: number, character: number): number {
    for (let state = from; ; state = this.#fallback[state] ?? root) {
      const child = this.#child(state, character)
      if (child !== root || state === root) return child
    }
  }

  #child(state: number, character: number): number {
    const first = this.#firstChild[state] ?? root
    if (first === root || this.#character[first] === character) return first
    return this.#otherChildren.get(state * alphabet + character) ?? root
  }

  #grow(parent: number, character: number): number {
    const existing = this.#child(parent, character)
    if (existing !== root) return existing
    const state = this.#states++
    const fallback = parent === root ? root : this.#step(this.#fallback[parent] ?? root, character)
    this.#character[state] = character
    this.#fallback[state] = fallback
    this.#longest[state] = this.#longest[fallback] ?? 0
    if (this.#firstChild[parent] === root) this.#firstChild[parent] = state
    else this.#otherChildren.set(parent * alphabet + character, state)
    return state
  }
}
