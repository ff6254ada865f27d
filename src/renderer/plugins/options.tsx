import type { ReactNode } from 'react'
import { ownValue } from '#shared/collections.ts'
import type { PluginOption, PluginStatus } from '#shared/plugins.ts'
import { useTask } from '../host/use-task.ts'
import { sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { useDraft } from '../widgets/draft.ts'
import { choicesFrom, Field, Select, TextInput } from '../widgets/fields.tsx'
import { FolderButton } from '../widgets/folder-button.tsx'
import { Form } from '../widgets/form.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { toast } from '../widgets/toasts.tsx'

const booleans = { '': 'Not set', true: 'Yes', false: 'No' } as const

/** Only what was touched, since a sensitive value is never known here. `null` clears an option. */
type Edits = Record<string, string | null>

export function Options({ plugin: { id, name, options } }: { plugin: PluginStatus }): ReactNode {
  const [draft = {}, setEdits] = useDraft<Edits>(`plugin options ${id}`)
  const task = useTask('plugins.configure')
  // An update may have dropped an option since it was edited.
  const editsOf = (some: PluginOption[]): Edits =>
    Object.fromEntries(Object.entries(draft).filter(([edited]) => some.some(({ key }) => key === edited)))
  const edits = editsOf(options)
  const untouched = Object.keys(edits).length === 0

  /** The secrets go last and apart, so that a keychain that is locked or missing holds back nothing else. */
  async function save(): Promise<void> {
    const plain = editsOf(options.filter(({ sensitive }) => !sensitive))
    const secrets = editsOf(options.filter(({ sensitive }) => sensitive))
    if (!(await send(plain))) return
    setEdits(secrets)
    if (!(await send(secrets))) return
    setEdits(undefined)
    toast({ tone: 'good', message: t('Saved the options of {name}.', { name }) })
  }

  function revert(): void {
    setEdits(undefined)
    task.reset()
  }

  async function send(values: Edits): Promise<boolean> {
    return Object.keys(values).length === 0 || (await task.run({ plugin: id, values })).ok
  }

  return (
    <Section title={t('Options')}>
      <Form onSubmit={() => void save()}>
        {options.map((option) => (
          <OptionField
            key={option.key}
            option={option}
            edit={ownValue(edits, option.key)}
            onChange={(value) => setEdits({ ...edits, [option.key]: value || null })}
          />
        ))}
        <ProblemNotice problem={task.problem} />
        <div className="flex gap-2">
          <Button small type="submit" disabled={untouched} busy={task.running}>
            {t('Save options')}
          </Button>
          <Button small disabled={untouched} onClick={revert}>
            {t('Revert')}
          </Button>
        </div>
      </Form>
    </Section>
  )
}

export function focusUnsetOption(): void {
  document.querySelector<HTMLElement>('[data-unset=true]')?.focus()
}

interface OptionFieldProps {
  option: PluginOption
  edit: string | null | undefined
  onChange: (value: string) => void
}

function OptionField({ option, edit, onChange }: OptionFieldProps): ReactNode {
  const { title, description, type, required, sensitive, inKeychain } = option
  const value = edit === undefined ? (option.value ?? '') : (edit ?? '')
  const kept = inKeychain && edit === undefined
  const marks = { 'aria-required': required, 'data-unset': required && !option.isSet }
  const help = sentences(description, whereabouts(option, edit))
  return (
    <Field label={title} help={help || undefined} required={required}>
      {/* The browser would refuse the whole form for one required field, and so never let it be cleared. */}
      {({ required: _enforced, ...control }) =>
        type === 'boolean' ? (
          <Select
            {...control}
            {...marks}
            choices={choicesFrom<string>(booleans)}
            value={value}
            onChange={onChange}
          />
        ) : (
          <div className="flex gap-2">
            <TextInput
              {...control}
              {...marks}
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

/** Where its value is now, or where saving would put it. */
function whereabouts(option: PluginOption, edit: OptionFieldProps['edit']): string | undefined {
  const { sensitive, inKeychain, fromVariable } = option
  if (inKeychain && edit === null) return t('Saving deletes it from the keychain.')
  if (inKeychain && edit === undefined) return t('Kept in the keychain, and never shown again.')
  if (fromVariable && !edit)
    return t('It comes from `{variable}` in your environment. A value saved here takes its place.', {
      variable: fromVariable,
    })
  if (!sensitive) return undefined
  return sentences(
    option.isSet && !edit && t('The plugin’s default is in use.'),
    t('A value is saved only to the keychain.'),
  )
}
