import type { ReactNode } from 'react'
import { callbackHosts } from '#shared/servers.ts'
import { t } from '../i18n/translate.ts'
import { Disclosure } from '../widgets/disclosure.tsx'
import { choicesFrom, Field, Select, TextField } from '../widgets/fields.tsx'
import { Segments } from '../widgets/segments.tsx'
import { type FormValues, nameFaults } from './form-values.ts'
import { RowsField } from './rows-field.tsx'

const transports = { stdio: 'Local command', http: 'Remote URL' } as const
const hostChoices = callbackHosts.map((host) => ({ value: host, label: host }))

interface ServerFieldsProps {
  values: FormValues
  onChange: (values: FormValues) => void
}

export function ServerFields({ values, onChange }: ServerFieldsProps): ReactNode {
  function bind<Key extends keyof FormValues>(
    key: Key,
  ): { value: FormValues[Key]; onChange: (value: FormValues[Key]) => void } {
    return { value: values[key], onChange: (value) => onChange({ ...values, [key]: value }) }
  }

  const local = values.transport === 'stdio'
  return (
    <div className="space-y-3">
      <Segments label={t('Transport')} choices={choicesFrom(transports)} {...bind('transport')} />
      {local ? (
        <>
          <TextField
            label={t('Command')}
            required
            placeholder="npx"
            className="font-mono text-xs"
            {...bind('command')}
          />
          <RowsField label={t('Arguments')} noun={t('argument')} parts={[t('Value')]} {...bind('args')} />
          <RowsField
            label={t('Environment')}
            noun={t('variable')}
            parts={[t('Name'), t('Value')]}
            faults={nameFaults(values.env)}
            {...bind('env')}
          />
        </>
      ) : (
        <>
          <TextField
            label={t('URL')}
            required
            placeholder="https://example.com/mcp"
            className="font-mono text-xs"
            {...bind('url')}
          />
          <RowsField
            label={t('Headers')}
            noun={t('header')}
            parts={[t('Name'), t('Value')]}
            faults={nameFaults(values.headers, true)}
            {...bind('headers')}
          />
        </>
      )}
      <Disclosure summary={t('More settings')}>
        {local ? (
          <TextField label={t('Working folder')} {...bind('cwd')} />
        ) : (
          <>
            <TextField
              label={t('Bearer token variable')}
              help={t('The variable’s name, never its value.')}
              {...bind('bearerVariable')}
            />
            <TextField
              label={t('OAuth client id')}
              help={t('Only for a server that does not register clients by itself.')}
              {...bind('clientId')}
            />
            <TextField label={t('OAuth client secret variable')} {...bind('clientSecretVariable')} />
            <TextField label={t('OAuth scopes')} help={t('Separated by spaces.')} {...bind('scopes')} />
            <div className="grid grid-cols-2 gap-3">
              <Field label={t('OAuth callback host')} help={t('As in the client’s registered redirect URI.')}>
                {(control) => <Select choices={hostChoices} {...control} {...bind('callbackHost')} />}
              </Field>
              <TextField
                label={t('OAuth callback port')}
                type="number"
                min={1}
                max={65_535}
                {...bind('callbackPort')}
              />
            </div>
            <label className="flex items-center gap-2">
              <input
                type="checkbox"
                checked={values.legacySse}
                onChange={({ target }) => onChange({ ...values, legacySse: target.checked })}
              />
              {t('Use the legacy SSE transport')}
            </label>
          </>
        )}
        <div className="grid grid-cols-2 gap-3">
          <TextField label={t('Start timeout (s)')} type="number" min={1} {...bind('startupTimeout')} />
          <TextField label={t('Call timeout (s)')} type="number" min={1} {...bind('toolTimeout')} />
        </div>
        <label className="flex items-center gap-2">
          <input
            type="checkbox"
            checked={values.allowedTools !== undefined}
            onChange={({ target }) => onChange({ ...values, allowedTools: target.checked ? '' : undefined })}
          />
          {t('Allow only the tools that I list')}
        </label>
        {values.allowedTools !== undefined && (
          <TextField
            label={t('Allowed tools')}
            help={t('Separated by spaces.')}
            value={values.allowedTools}
            onChange={(allowedTools) => onChange({ ...values, allowedTools })}
          />
        )}
      </Disclosure>
    </div>
  )
}
