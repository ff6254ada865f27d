import { hintOf, messageOf, type Problem } from '#shared/errors.ts'
import { fill, type Filling, lookUp, type Plain } from '#shared/i18n/phrases.ts'
import {
  type Phrase as SharedPhrase,
  type Reason,
  reasonOf,
  type Translatable,
  translatableOf,
  translate,
  type Warned,
  warningsOf,
} from '#shared/i18n/translatable.ts'
import { formatter, useLanguage } from './language.ts'
import { forWindow } from './window-wording.ts'
import type chinese from './zh-cn.json'

/** English text that a Chinese catalog has, so that text without a translation does not compile. */
export type Phrase = keyof typeof chinese | SharedPhrase

/** A phrase with nothing to fill in, for tables that are made before the language is known. */
export type Label = Plain<Phrase>

const numbers = formatter((locale) => new Intl.NumberFormat(locale))

export function t<Text extends Phrase>(phrase: Text, ...filling: Filling<Text, string | number>): string {
  const [values] = filling as [Record<string, string | number>?]
  return fill(lookUp(useLanguage.getState().catalog, phrase), values, formatNumber)
}

/** Text from the host, in the window's language and wording. */
export function say(text: Translatable): string {
  return translate(forWindow(text), useLanguage.getState().catalog)
}

/** For an English field that may have a translatable form beside it. */
export function sayField(english: string, translatable: Translatable | undefined): string {
  return say(translatableOf(english, translatable))
}

export function sayProblem(problem: Problem): { message: string; hint?: string } {
  const hint = hintOf(problem)
  return { message: say(messageOf(problem)), hint: hint && say(hint) }
}

export function sayReason(reason: Reason): string {
  return say(reasonOf(reason))
}

export function sayWarnings(warned: Warned): string[] {
  return warningsOf(warned).map(say)
}

/** A risk is English text, which is its own id unless it names a file. */
export function sayRisk(risk: string): string {
  return say({ id: risk })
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
