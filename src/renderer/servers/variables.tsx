import { KeyRound, SquareTerminal, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { descriptionOf } from '#shared/errors.ts'
import type { ServerStatus, ServerVariables } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { act } from '../host/bridge.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { say, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Field } from '../widgets/fields.tsx'
import { Failed } from '../widgets/loaded.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Code, Prose } from '../widgets/text.tsx'
import { TextBox } from './text-box.tsx'

const sourceLooks: Record<ServerVariables['variables'][number]['source'], Look> = {
  keychain: { tone: 'quiet', icon: KeyRound, label: 'In the keychain' },
  environment: { tone: 'quiet', icon: SquareTerminal, label: 'From your shell' },
  unset: { tone: 'warn', icon: TriangleAlert, label: 'No value' },
}

export function Variables({ server }: { server: ServerStatus }): ReactNode {
  const { outcome, latest, reload } = useQuery(
    'servers.variables',
    server.transport && { server: server.id },
    server.timeline.at(-1)?.at,
  )
  const known = outcome ?? latest
  if (known?.ok === false) return <Failed problem={known.problem} onRetry={reload} />
  if (!known?.value.variables.length) return null
  const { variables, keychainProblem } = known.value

  function keep(name: string): void {
    showDialog((close) => <SecretDialog server={server.id} name={name} onSaved={reload} onClose={close} />)
  }

  function forget(name: string): void {
    void act('servers.setSecret', { server: server.id, name, value: null }).then(reload)
  }

  return (
    <Section title={t('Variables')}>
      <ul className="divide-y rounded-lg border">
        {variables.map(({ name, source }) => (
          <li key={name} className="flex items-center gap-1.5 px-3 py-2">
            <div className="min-w-0 flex-1">
              <Code text={name} className="block" />
              <Status {...sourceLooks[source]} className="text-xs" />
            </div>
            {source === 'keychain' && (
              <Button
                small
                aria-label={t('Forget {name}', { name: visible(name) })}
                onClick={() => forget(name)}
              >
                {t('Forget')}
              </Button>
            )}
            {!keychainProblem && (
              <Button small onClick={() => keep(name)}>
                {source === 'keychain' ? t('Replace') : t('Set in keychain')}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {keychainProblem && (
        <Prose text={say(descriptionOf(keychainProblem))} className="block text-xs text-muted" />
      )}
    </Section>
  )
}

interface SecretDialogProps extends Closable {
  server: string
  name: string
  onSaved: () => void
}

function SecretDialog({ server, name, onSaved, onClose }: SecretDialogProps): ReactNode {
  const [value, setValue] = useState('')
  const task = useTask('servers.setSecret')

  async function save(): Promise<void> {
    if (!(await task.run({ server, name, value })).ok) return
    onSaved()
    onClose()
  }

  return (
    <Dialog
      size="small"
      title={t('Set {name}', { name })}
      description={t(
        'It is kept in your keychain for this server only, and never shown again. Grok cannot read the keychain, so it has to reach this server through Gatehouse.',
      )}
      onClose={onClose}
      onSubmit={() => void save()}
      notice={<ProblemNotice problem={task.problem} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" busy={task.running}>
            {t('Save')}
          </Button>
        </>
      }
    >
      <Field label={t('Value')} required>
        {(control) => (
          <TextBox {...control} className="[-webkit-text-security:disc]" value={value} onChange={setValue} />
        )}
      </Field>
    </Dialog>
  )
}
