/** English text is the id of its translation. A catalog maps it to another language, and is empty for English. */
export type Catalog = Readonly<Record<string, string>>

/** The phrases that have nothing to fill in. */
export type Plain<Phrase> = Exclude<Phrase, `${string}{${string}`>

type Blanks<Phrase> = Phrase extends `${string}{${infer Name}}${infer Rest}` ? Name | Blanks<Rest> : never

/** The argument that must follow a phrase: a value for each of its blanks, or nothing if it has none. */
export type Filling<Phrase, Value> = [Blanks<Phrase>] extends [never] ? [] : [Record<Blanks<Phrase>, Value>]

export function lookUp(catalog: Catalog, phrase: string): string {
  return (Object.hasOwn(catalog, phrase) && catalog[phrase]) || phrase
}

/**
 * In `{count} [file|files]`, the braces take a value and the brackets agree with the number before them.
 * It reads the phrase once, so braces and brackets in a value stay as they are.
 */
export function fill(
  phrase: string,
  values: Record<string, string | number> | undefined,
  formatNumber: (value: number) => string = String,
): string {
  if (!values) return phrase
  let count = 0
  return phrase.replace(
    /\{(\w+)\}|\[([^[\]|]*)\|([^[\]|]*)\]/g,
    (_, name: string, one: string, other: string) => {
      if (!name) return count === 1 ? one : other
      const value = values[name] ?? ''
      if (typeof value === 'string') return value
      count = value
      return formatNumber(value)
    },
  )
}

/** `systemLocale` is Chromium's, so that the window and the menus agree. */
export function isChinese(setting: string, systemLocale: string): boolean {
  return (setting === 'system' ? systemLocale : setting).startsWith('zh')
}
