import { z } from 'zod'
import { type Catalog, fill, type Filling, lookUp, type Plain } from './phrases.ts'
// Only its type: the command line and `connect` speak English, and start faster without it.
import type chinese from './zh-cn.json'

/** English text that the Chinese catalog has, so that text without a translation does not compile. */
export type Phrase = keyof typeof chinese

/** A phrase with nothing to fill in. */
export type Label = Plain<Phrase>

/** A string is data or someone else's text, and is never translated. A number is printed without grouping. */
type Param = string | number | Translatable

/** Text whose language is chosen where it is shown. */
export interface Translatable {
  id: string
  params?: Record<string, Param>
}

export const translatableSchema: z.ZodType<Translatable, Translatable> = z.lazy(() =>
  z.object({
    id: z.string(),
    params: z.record(z.string(), z.union([z.string(), z.number(), translatableSchema])).optional(),
  }),
)

/** Where this is asked for, a phrase without blanks needs no `msg`. */
export type Wording = Label | Translatable

export function msg<Id extends Phrase>(id: Id, ...filling: Filling<Id, Param>): Translatable {
  const [params] = filling as [Translatable['params']?]
  return params ? { id, params } : { id }
}

export function toTranslatable(wording: Wording): Translatable {
  return typeof wording === 'string' ? { id: wording } : wording
}

/** Text from a server, a library or the system, which is the same in every language. */
export function verbatim(text: string): Translatable {
  return { id: '{text}', params: { text } }
}

export function joined(parts: readonly Param[], separator: ' ' | '\n'): Translatable {
  return {
    id: parts.map((_part, at) => `{${at}}`).join(separator),
    params: Object.fromEntries(parts.entries()),
  }
}

export function withFullStop(text: Translatable): Translatable {
  return inEnglish(text).endsWith('.') ? text : msg('{cause}.', { cause: text })
}

export function translate({ id, params }: Translatable, catalog: Catalog): string {
  const values =
    params && mapParams(params, (param) => (typeof param === 'object' ? translate(param, catalog) : param))
  return fill(lookUp(catalog, id), values)
}

export function inEnglish(text: Translatable): string {
  return translate(text, {})
}

/**
 * Applies an edit, such as masking, to the parameters too. Where that gives another result than editing the whole,
 * as for a secret that spans two of them, only the edited English is kept.
 */
export function rewrite(text: Translatable, edit: (text: string) => string): Translatable {
  const whole = edit(inEnglish(text))
  const byParts = rewriteParams(text, edit)
  return inEnglish(byParts) === whole ? byParts : verbatim(whole)
}

function rewriteParams({ id, params }: Translatable, edit: (text: string) => string): Translatable {
  if (!params) return { id }
  return {
    id,
    params: mapParams(params, (param) => {
      if (typeof param === 'number') return param
      return typeof param === 'string' ? edit(param) : rewriteParams(param, edit)
    }),
  }
}

function mapParams<T>(params: Record<string, Param>, map: (param: Param) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(params).map(([name, param]) => [name, map(param)]))
}

/** The English decides: an earlier release stored none of the other form, and a copy may have changed only one. */
export function translatableOf(english: string, translatable: Translatable | undefined): Translatable {
  return translatable && inEnglish(translatable) === english ? translatable : verbatim(english)
}

/** Why something is as it is: in English for the command line and programs, and translatable for the window. */
export const reasonSchema = z.object({ reason: z.string(), translatable: translatableSchema.optional() })
export type Reason = z.infer<typeof reasonSchema>

export function because(wording: Wording): Reason {
  const translatable = toTranslatable(wording)
  return { reason: inEnglish(translatable), translatable }
}

export function reasonOf({ reason, translatable }: Reason): Translatable {
  return translatableOf(reason, translatable)
}

export const warningsSchema = z.object({
  warnings: z.array(z.string()),
  translatableWarnings: z.array(translatableSchema).optional(),
})
export type Warned = z.infer<typeof warningsSchema>

export function warningFields(warnings: Translatable[]): Required<Warned> {
  return { warnings: warnings.map(inEnglish), translatableWarnings: warnings }
}

export function warningsOf({ warnings, translatableWarnings }: Warned): Translatable[] {
  return warnings.map((warning, at) => translatableOf(warning, translatableWarnings?.[at]))
}
