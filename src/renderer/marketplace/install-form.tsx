import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Definition, WayInput } from '#shared/packages.ts'
import { say, sayProblem, t } from '../i18n/translate.ts'
import { RightsEditor } from '../rights/editor.tsx'
import { Button } from '../widgets/button.tsx'
import { CodeBlock } from '../widgets/code-block.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Field, Select, TextArea, TextField, TextInput } from '../widgets/fields.tsx'
import { Loading } from '../widgets/loaded.tsx'
import { Notice, ProblemNotice, Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import type { ServerInstall } from './use-server-install.ts'

const mostOpenInputs = 4

interface FormProps {
  form: ServerInstall
}

export function InstallForm({ form }: FormProps): ReactNode {
  const { plan, problem, keychainProblem, choices, choose } = form
  if (!plan) return problem ? <ProblemNotice problem={problem} /> : <Loading />
  const { definition, inputs, notes, invalid, unfetched } = plan
  const isFolded = ({ required, default: fallback }: WayInput): boolean =>
    inputs.length > mostOpenInputs && (!required || fallback !== undefined)
  const fields = (list: WayInput[]): ReactNode =>
    list.map((input) => <InputField key={input.key} input={input} form={form} />)
  const folded = inputs.filter(isFolded)
  return (
    <>
      <Warnings warnings={notes.map(say)} />
      <div className="space-y-3">
        <TextField
          label={t('Name')}
          value={choices.name ?? definition.name}
          onChange={(name) => choose({ name })}
        />
        {keychainProblem && (
          <Notice
            tone="quiet"
            message={sayProblem(keychainProblem).message}
            hint={t('A secret can be read from the variable that the definition names.')}
          />
        )}
        {fields(inputs.filter((input) => !isFolded(input)))}
        {folded.length > 0 && (
          <Disclosure summary={t('{count} more [setting|settings]', { count: folded.length })}>
            {fields(folded)}
          </Disclosure>
        )}
        <ProblemNotice problem={invalid} />
      </div>
      <Section title={t('Exact definition')}>
        <CodeBlock text={describe(definition)} />
        <p className="text-xs text-muted empty:hidden">
          {definition.via === 'npm' &&
            t('It is installed once by your npm, without install scripts, and locked.')}
          {unfetched && t('The bundle says what it runs. Nothing runs when you download it.')}
        </p>
      </Section>
      {plan.rights ? (
        <Section title={t('Rights')}>
          <RightsEditor draft={form.rights} canSteer={false} />
        </Section>
      ) : (
        definition.via !== 'remote' && (
          <p className="text-warn">
            {definition.via === 'oci'
              ? t('It runs in a container, with whatever the arguments above open to it.')
              : t(
                  'It listens on a port, so it cannot be sandboxed. It can read, change and send anything that you can.',
                )}
          </p>
        )
      )}
    </>
  )
}

/** How a download or an install is going, and why it failed. */
export function InstallProgress({ form, onInstalled }: FormProps & { onInstalled?: () => void }): ReactNode {
  const { task, inspection, install } = form
  const isTaken = task.problem?.translatable?.message.id === 'There is already a server named `{name}`.'
  return (
    <>
      <TaskProgress task={inspection} label={t('Fetching')} />
      <TaskProgress task={task} label={t('Installing')}>
        {isTaken && (
          <Button small onClick={() => void install(true).then((done) => done && onInstalled?.())}>
            {t('Replace it')}
          </Button>
        )}
      </TaskProgress>
    </>
  )
}

export function InstallButton({
  form,
  className,
  onInstalled,
}: FormProps & { className?: string; onInstalled?: () => void }): ReactNode {
  const { plan, task, inspection, inspect, isComplete, isBehind, install } = form
  return plan?.unfetched ? (
    <Button
      variant="primary"
      icon={Download}
      className={className}
      busy={inspection.running}
      onClick={inspect}
    >
      {t('Download and review')}
    </Button>
  ) : (
    <Button
      variant="primary"
      icon={Download}
      className={className}
      disabled={!isComplete}
      busy={task.running || isBehind}
      onClick={() => void install().then((done) => done && onInstalled?.())}
    >
      {t('Install')}
    </Button>
  )
}

function InputField({
  input,
  form: { choices, choose, keychainProblem },
}: FormProps & { input: WayInput }): ReactNode {
  const { key, title = key, description, required, secret, format, repeated, example } = input
  const values = choices.values[key] ?? input.defaults ?? [input.default ?? '']
  const set = (next: string[]): void => choose({ values: { ...choices.values, [key]: next } })
  const options = input.choices ?? (format === 'boolean' ? ['true', 'false'] : undefined)
  if (secret && keychainProblem)
    return (
      <SettingsGroup>
        <SwitchSetting
          label={t('Read {name} from the environment', { name: title })}
          help={[required && t('Required'), description].filter(Boolean).join(' · ')}
          checked={choices.outside[key] === true}
          onChange={(on) => choose({ outside: { ...choices.outside, [key]: on } })}
        />
      </SettingsGroup>
    )
  const help = [description, secret && t('Kept in the keychain.'), repeated && t('One on each line.')]
    .filter(Boolean)
    .join(' ')
  return (
    <Field label={title} help={help} required={required}>
      {(control) =>
        options ? (
          <Select
            {...control}
            choices={[...new Set(['', ...values, ...options])].map((value) => ({
              value,
              label: value || t('Not set'),
            }))}
            value={values[0] ?? ''}
            onChange={(value) => set([value])}
          />
        ) : repeated && !secret ? (
          <TextArea {...control} value={values.join('\n')} onChange={(text) => set(text.split('\n'))} />
        ) : (
          <TextInput
            {...control}
            type={secret ? 'password' : 'text'}
            autoComplete="off"
            placeholder={example}
            value={values[0] ?? ''}
            onChange={(value) => set([value])}
          />
        )
      }
    </Field>
  )
}

/** Quotes show where an argument ends. No shell ever reads this. */
function describe({
  via,
  command,
  args = [],
  env = {},
  url,
  headers = {},
  package: found,
}: Definition): string {
  const word = (text: string): string => (/^[^\s"']+$/.test(text) ? text : JSON.stringify(text))
  // Until a bundle has been fetched, its name is its address.
  const unfetched = found && (via === 'mcpb' ? found.name : `${found.name}@${found.version}`)
  const program = command === undefined ? unfetched : word(command)
  return [
    ...Object.entries(env).map(([name, value]) => `${name}=${word(value)}`),
    program && [program, ...args.map(word)].join(' '),
    url,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
  ]
    .filter(Boolean)
    .join('\n')
}
