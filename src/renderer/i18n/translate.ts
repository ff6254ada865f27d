import { formatter, useLanguage } from './language.ts'
import type chinese from './zh-cn.json'

/** English text that the Chinese catalog has, so that text without a translation does not compile. */
type Phrase = keyof typeof chinese

/** A phrase with nothing to fill in, for tables that are made before the language is known. */
export type Label = Exclude<Phrase, `${string}{${string}`>

type Blanks<Text> = Text extends `${string}{${infer Name}}${infer Rest}` ? Name | Blanks<Rest> : never
type Filling<Text> = [Blanks<Text>] extends [never] ? [] : [Record<Blanks<Text>, string | number>]

const numbers = formatter((locale) => new Intl.NumberFormat(locale))

/** In `{count} [file|files]`, the braces take a value and the brackets agree with the number before them. */
export function t<Text extends Phrase>(phrase: Text, ...filling: Filling<Text>): string {
  const [values] = filling as [Record<string, string | number>?]
  const text = useLanguage.getState().catalog[phrase] ?? phrase
  if (!values) return text
  let count = 0
  return text.replace(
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

export function formatNumber(value: number): string {
  // Most numbers need no formatter, and making the first one would show in the app's start.
  return Number.isInteger(value) && Math.abs(value) < 1000 ? String(value) : numbers().format(value)
}

type Optional = string | false | undefined

export function listOf(items: readonly Optional[]): string {
  return items.filter(Boolean).join(useLanguage.getState().locale === 'zh-CN' ? '、' : ', ')
}

/** A Chinese full stop brings its own space. */
export function sentences(...parts: Optional[]): string {
  return parts.filter(Boolean).join(' ').replaceAll('。 ', '。')
}
