import type { Translatable } from '#shared/i18n/translatable.ts'
import type { SetupKind } from '#shared/setup.ts'
import { fingerprint, isSameData } from '../../storage/hash.ts'
import type { Setup } from './format.ts'
import { originOf, type Origins } from './origins.ts'
import type { Present } from './present.ts'

/** All that a step is decided from. */
export interface Sides {
  wanted: Setup
  present: Present
  origins: Origins
}

/** One part of an entry, as the user has it and as the file wants it. */
interface Aspect<Value> {
  aspect: string
  have: Value
  want: Value
  /** Whether the file's value would take something from the user, or loosen what they have set. */
  overrules: boolean
  change: Translatable
  kept: Translatable
}

/** What applying does about one entry of the file. `target` is the entry as it is afterwards. */
export class Step<Target> {
  readonly kind: SetupKind
  readonly name: string
  readonly target: Target
  readonly changes: Translatable[] = []
  readonly kept: Translatable[] = []
  /** The aspects that it changes, and what to record of each. */
  readonly writes = new Map<string, [string, string]>()
  readonly #origins: Origins

  constructor(kind: SetupKind, name: string, target: Target, origins: Origins) {
    this.kind = kind
    this.name = name
    this.target = target
    this.#origins = origins
  }

  get isDue(): boolean {
    return this.changes.length > 0
  }

  /** Names all that it would do. */
  get fingerprint(): string {
    return fingerprint([this.kind, this.name, this.target, this.changes])
  }

  change(aspect: string, value: unknown, text: Translatable): void {
    this.changes.push(text)
    this.writes.set(aspect, originOf(this, aspect, value))
  }

  cameFromFile(aspect: string, value: unknown): boolean {
    const [place, print] = originOf(this, aspect, value)
    return this.#origins[place] === print
  }

  /** Takes the file's value, unless that overrules one of the user's own. Returns the value that stands afterwards. */
  follow<Value>({ aspect, have, want, overrules, change, kept }: Aspect<Value>): Value {
    if (isSameData(have, want)) return have
    if (overrules && !this.cameFromFile(aspect, have)) {
      this.kept.push(kept)
      return have
    }
    this.change(aspect, want, change)
    return want
  }
}
