import { isDeepStrictEqual } from 'node:util'

/** Agents in different folders can each see one subject differently, at the same time. */
const variantsKept = 4

/** Gives the very same value again for equal inputs, so that whatever depends on it can compare by identity. */
export class Memo<Value> {
  readonly #variants = new WeakMap<object, { inputs: unknown; value: Value }[]>()

  /** What is kept for `subject` goes when that does. */
  get<Inputs>(subject: object, inputs: Inputs, compute: (inputs: Inputs) => Value): Value {
    const variants = this.#variants.get(subject) ?? []
    const known = variants.find((variant) => isDeepStrictEqual(variant.inputs, inputs))
    const variant = known ?? { inputs, value: compute(inputs) }
    // Equal inputs replace the old ones, since next time they are likely to be identical, which is quicker to see.
    variant.inputs = inputs
    if (variant !== variants[0])
      this.#variants.set(
        subject,
        [variant, ...variants.filter((other) => other !== variant)].slice(0, variantsKept),
      )
    return variant.value
  }
}
