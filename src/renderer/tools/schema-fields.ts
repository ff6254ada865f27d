import type { Outcome } from '#shared/errors.ts'
import { approximate, parseExact, stringifyExact } from '#shared/exact-json.ts'
import type { JsonObject } from '#shared/tools.ts'
import { t } from '../i18n/translate.ts'
import { type Choice, choicesFrom } from '../widgets/fields.tsx'

export type SchemaField = { name: string; label: string; help?: string; required: boolean } & (
  | { kind: 'text' | 'json' }
  | { kind: 'number'; integer: boolean; min?: number; max?: number }
  | { kind: 'choice' | 'choices'; choices: Choice[] }
)

/** What is typed into each field: plain for `text`, JSON for the rest. Blank leaves the property out. */
export type Entries = ReadonlyMap<string, string>

/** One field for each property. A schema is a server's word, so no part of it is assumed to be well formed. */
export function fieldsOf(schema: JsonObject): SchemaField[] {
  return Object.entries(objectOf(schema.properties)).map(([name, written]) => {
    const property = withoutNull(objectOf(written))
    const field = {
      name,
      label: stringOf(property.title) ?? name,
      help: stringOf(property.description),
      required: arrayOf(schema.required).includes(name),
    }
    const choices =
      property.type === 'boolean' ? choicesFrom({ true: 'Yes', false: 'No' }) : choicesOf(property)
    if (choices.length > 0) return { ...field, kind: 'choice', choices }
    if (property.type === 'string') return { ...field, kind: 'text' }
    if (property.type === 'number' || property.type === 'integer') {
      const [min, max] = approximate([property.minimum, property.maximum]).map((limit) =>
        typeof limit === 'number' ? limit : undefined,
      )
      return { ...field, kind: 'number', integer: property.type === 'integer', min, max }
    }
    const items = property.type === 'array' ? choicesOf(objectOf(property.items)) : []
    return items.length > 0 ? { ...field, kind: 'choices', choices: items } : { ...field, kind: 'json' }
  })
}

/** Whether fields can say everything that the schema allows. */
export function fitsForm(schema: JsonObject): boolean {
  const open = schema.additionalProperties && fieldsOf(schema).length === 0
  return (
    !open && !['$ref', 'oneOf', 'anyOf', 'allOf', 'patternProperties'].some((keyword) => keyword in schema)
  )
}

export function defaultsOf(schema: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(objectOf(schema.properties)).map(([name, property]) => [
      name,
      objectOf(property).default ?? undefined,
    ]),
  )
}

export function toEntries(fields: readonly SchemaField[], input: JsonObject): Entries {
  return new Map(
    fields
      .filter(({ name }) => input[name] !== undefined)
      .map(({ name, kind }) => [
        name,
        (kind === 'text' ? stringOf(input[name]) : undefined) ?? stringifyExact(input[name]),
      ]),
  )
}

export function toInput(fields: readonly SchemaField[], entries: Entries): Outcome<JsonObject> {
  const pairs: [string, unknown][] = []
  for (const { name, label, kind } of fields) {
    const text = entries.get(name)
    if (!text) continue
    if (kind === 'text' || kind === 'number') {
      pairs.push([name, kind === 'text' ? text : numberFrom(text)])
      continue
    }
    const parsed = parseJson(text, label)
    if (!parsed.ok) return parsed
    pairs.push([name, parsed.value])
  }
  return { ok: true, value: Object.fromEntries(pairs) }
}

export function parseInput(text: string): Outcome<JsonObject> {
  const parsed = parseJson(text.trim() || '{}')
  if (!parsed.ok) return parsed
  if (isObject(parsed.value)) return { ok: true, value: parsed.value }
  return { ok: false, problem: { code: 'usage', message: t('The input must be a JSON object.') } }
}

export function parseJson(text: string, what = t('The input')): Outcome<unknown> {
  try {
    return { ok: true, value: parseExact(text) }
  } catch (error) {
    return {
      ok: false,
      problem: {
        code: 'usage',
        message: t('{what} is not valid JSON.', { what }),
        hint: (error as Error).message,
      },
    }
  }
}

/** A number field also takes forms that JSON lacks, such as `.5` and `007`. */
function numberFrom(text: string): unknown {
  const parsed = parseJson(
    text.replace(/^(-?)0+(?=\d)/, '$1').replace(/^(-?)\./, (_point, sign: string) => `${sign}0.`),
  )
  return parsed.ok ? parsed.value : Number(text)
}

function choicesOf(property: JsonObject): Choice[] {
  if (Array.isArray(property.enum)) {
    return property.enum.map((value, index) => choice(value, arrayOf(property.enumNames)[index]))
  }
  const options = arrayOf(property.oneOf ?? property.anyOf).map(objectOf)
  return options.every((option) => 'const' in option)
    ? options.map((option) => choice(option.const, option.title))
    : []
}

function choice(value: unknown, title: unknown): Choice {
  return { value: stringifyExact(value), label: stringOf(title) ?? stringOf(value) ?? stringifyExact(value) }
}

/** Generators write an optional value as "this or null", which is a field for "this". */
function withoutNull(property: JsonObject): JsonObject {
  const types = arrayOf(property.type).filter((type) => type !== 'null')
  if (types.length === 1) return { ...property, type: types[0] }
  const [only, ...others] = arrayOf(property.anyOf)
    .map(objectOf)
    .filter(({ type }) => type !== 'null')
  return only && others.length === 0 ? { ...only, ...property } : property
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {}
}

function arrayOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && typeof approximate(value) === 'string' ? value : undefined
}
