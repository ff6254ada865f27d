import { type ReactNode, useState } from 'react'
import type { PluginOption, PluginStatus } from '#shared/plugins.ts'
import { useTask } from '../host/use-task.ts'
import { sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { choicesFrom, Field, Select, TextInput } from '../widgets/fields.tsx'
import { FolderButton } from '../widgets/folder-button.tsx'
import { Form } from '../widgets/form.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { toast } from '../widgets/toasts.tsx'

const booleans = { '': 'Not set', true: 'Yes', false: 'No' } as const

export function Options({ plugin: { id, name, options } }: { plugin: PluginStatus }): ReactNode {
  // Only what was touched is sent, since a sensitive value is never known here.
  const [edits, setEdits] = useState<Record<string, string | null>>({})
  const task = useTask('plugins.configure')

  async function save(): Promise<void> {
    if (!(await task.run({ plugin: id, values: edits })).ok) return
    setEdits({})
    toast({ tone: 'good', message: t('Saved the options of {name}.', { name }) })
  }

  return (
    <Section title={t('Options')}>
      <Form onSubmit={() => void save()}>
        {options.map((option) => (
          <OptionField
            key={option.key}
            option={option}
            edit={Object.hasOwn(edits, option.key) ? edits[option.key] : undefined}
            onChange={(value) => setEdits({ ...edits, [option.key]: value || null })}
          />
        ))}
        <ProblemNotice problem={task.problem} />
        <Button small type="submit" disabled={Object.keys(edits).length === 0} busy={task.running}>
          {t('Save options')}
        </Button>
      </Form>
    </Section>
  )
}

interface OptionFieldProps {
  option: PluginOption
  edit: string | null | undefined
  onChange: (value: string) => void
}

function OptionField({ option, edit, onChange }: OptionFieldProps): ReactNode {
  const { title, description, type, required, sensitive, isSet } = option
  const value = edit === undefined ? (option.value ?? '') : (edit ?? '')
  const kept = sensitive && isSet && edit === undefined
  const help = sentences(description, sensitive && t('Kept in the keychain, and never shown again.'))
  return (
    <Field label={title} help={help || undefined} required={required && !kept}>
      {(control) =>
        type === 'boolean' ? (
          <Select {...control} choices={choicesFrom<string>(booleans)} value={value} onChange={onChange} />
        ) : (
          <div className="flex gap-2">
            <TextInput
              {...control}
              type={sensitive ? 'password' : type === 'number' ? 'number' : 'text'}
              step="any"
              min={option.min}
              max={option.max}
              placeholder={kept ? t('Set; type to replace') : undefined}
              value={value}
              onChange={onChange}
            />
            {type === 'directory' && <FolderButton onPick={onChange} />}
            {kept && <Button onClick={() => onChange('')}>{t('Clear')}</Button>}
          </div>
        )
      }
    </Field>
  )
}
