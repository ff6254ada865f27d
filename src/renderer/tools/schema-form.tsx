import type { ReactNode } from 'react'
import { stringifyExact } from '#shared/exact-json.ts'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { type Choice, Field, Select, TextArea, TextInput } from '../widgets/fields.tsx'
import { Prose } from '../widgets/text.tsx'
import { type Entries, parseJson, type SchemaField } from './schema-fields.ts'

interface SchemaFormProps {
  fields: readonly SchemaField[]
  entries: Entries
  onChange: (entries: Entries) => void
}

export function SchemaForm({ fields, entries, onChange }: SchemaFormProps): ReactNode {
  return fields.map((field) => (
    <SchemaControl
      key={field.name}
      field={field}
      value={entries.get(field.name) ?? ''}
      onChange={(text) => onChange(new Map(entries).set(field.name, text))}
    />
  ))
}

interface ControlProps {
  field: SchemaField
  value: string
  onChange: (text: string) => void
}

function SchemaControl({ field, ...bound }: ControlProps): ReactNode {
  if (field.kind === 'choices') return <Checkboxes field={field} choices={field.choices} {...bound} />
  return (
    <Field label={field.label} help={field.help} required={field.required}>
      {(control) => {
        switch (field.kind) {
          case 'number':
            return (
              <TextInput
                type="number"
                step={field.integer ? 1 : 'any'}
                min={field.min}
                max={field.max}
                {...control}
                {...bound}
              />
            )
          case 'choice':
            return (
              <Select
                choices={[{ value: '', label: t('Not set') }, ...field.choices]}
                {...control}
                {...bound}
              />
            )
          case 'json':
            return <TextArea placeholder="JSON" className="font-mono text-xs" {...control} {...bound} />
          default:
            return <TextArea {...control} {...bound} />
        }
      }}
    </Field>
  )
}

function Checkboxes({ field, choices, value, onChange }: ControlProps & { choices: Choice[] }): ReactNode {
  const parsed = parseJson(value)
  const chosen =
    parsed.ok && Array.isArray(parsed.value) ? parsed.value.map((item) => stringifyExact(item)) : []

  function toggle(item: string): void {
    const next = chosen.includes(item) ? chosen.filter((other) => other !== item) : [...chosen, item]
    onChange(next.length > 0 ? `[${next.join(',')}]` : '')
  }

  return (
    <fieldset className="min-w-0 space-y-1">
      <legend className="font-medium">{visible(field.label)}</legend>
      <div className="flex flex-wrap gap-x-4 gap-y-1">
        {choices.map((choice) => (
          <label key={choice.value} className="flex min-h-6 items-center gap-1.5">
            <input
              type="checkbox"
              checked={chosen.includes(choice.value)}
              onChange={() => toggle(choice.value)}
            />
            {visible(choice.label)}
          </label>
        ))}
      </div>
      {field.help && <Prose text={field.help} className="block text-xs text-muted" />}
    </fieldset>
  )
}
