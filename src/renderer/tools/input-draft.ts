import type { Outcome } from '#shared/errors.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import type { JsonObject } from '#shared/tools.ts'
import {
  defaultsOf,
  type Entries,
  fieldsOf,
  fitsForm,
  parseInput,
  type SchemaField,
  toEntries,
  toInput,
} from './schema-fields.ts'

/**
 * A form is a set of edits on top of the JSON that it was opened from. So it loses nothing that it has no field
 * for, or that a field cannot tell apart, such as an empty string from none.
 */
export type InputDraft = { mode: 'json'; text: string } | FormDraft

interface FormDraft {
  mode: 'form'
  text: string
  base: JsonObject
  entries: Entries
}

export function firstDraft(schema: JsonObject): InputDraft {
  if (!fitsForm(schema)) return { mode: 'json', text: '{}' }
  const base = Object.fromEntries(
    Object.entries(defaultsOf(schema)).filter(([, value]) => value !== undefined),
  )
  return { mode: 'form', text: stringifyExact(base, 2), base, entries: toEntries(fieldsOf(schema), base) }
}

export function inputOf(fields: readonly SchemaField[], draft: InputDraft): Outcome<JsonObject> {
  if (draft.mode === 'json') return parseInput(draft.text)
  const edited = editedFields(fields, draft)
  const edits = toInput(edited, draft.entries)
  if (!edits.ok) return edits
  const value = { ...draft.base, ...edits.value }
  for (const { name } of edited) if (!Object.hasOwn(edits.value, name)) delete value[name]
  return { ok: true, value }
}

/** `input` is what the draft says now. */
export function inOtherMode(
  fields: readonly SchemaField[],
  draft: InputDraft,
  input: JsonObject,
): InputDraft {
  if (draft.mode === 'json')
    return { mode: 'form', text: draft.text, base: input, entries: toEntries(fields, input) }
  return {
    mode: 'json',
    text: editedFields(fields, draft).length > 0 ? stringifyExact(input, 2) : draft.text,
  }
}

/** The properties that will be sent, though the form has no field for them. */
export function withoutField(fields: readonly SchemaField[], { base }: FormDraft): string[] {
  return Object.keys(base).filter((key) => !fields.some(({ name }) => name === key))
}

function editedFields(fields: readonly SchemaField[], { base, entries }: FormDraft): SchemaField[] {
  const opened = toEntries(fields, base)
  return fields.filter(({ name }) => entries.get(name) !== opened.get(name))
}
