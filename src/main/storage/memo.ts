/** Agents in different folders can each see one subject differently, at the same time. */
const variantsKept = 8

/** Gives the very same value again for equal inputs, so that whatever depends on it can compare by identity. */
export class Memo<Value> {
  readonly #variants = new WeakMap<object, { inputs: unknown; value: Value }[]>()

  /** What is kept for `subject` goes when that does. */
  get<Inputs>(subject: object, inputs: Inputs, compute: (inputs: Inputs) => Value): Value {
    const variants = this.#variants.get(subject) ?? []
    const known = variants.find((variant) => isEqual(variant.inputs, inputs))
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

/** Looks only into lists and plain objects, which makes it several times faster than `isDeepStrictEqual`. */
function isEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => isEqual(item, b[at]))
  if (!isPlainObject(a) || !isPlainObject(b)) return false
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every((key) => key in b && isEqual(a[key], b[key]))
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype
}
