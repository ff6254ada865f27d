import { type ReactNode, useState } from 'react'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { choicesFrom, TextField } from '../widgets/fields.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Segments } from '../widgets/segments.tsx'
import { toFormValues, toSettings } from './form-values.ts'
import { PastedServers } from './pasted-servers.tsx'
import { SecretsChoice } from './secrets-choice.tsx'
import { ServerFields } from './server-fields.tsx'
import { discardEdits } from './settings.tsx'

const modes = { paste: 'Paste', form: 'Form' } as const

export function showAddServer(): void {
  showDialog((close) => <AddServerDialog onClose={close} />)
}

function AddServerDialog({ onClose }: Closable): ReactNode {
  const [mode, setMode] = useState<'paste' | 'form'>('paste')
  const [paste, setPaste] = useState<{ text: string; names: Record<number, string> }>({ text: '', names: {} })
  const [form, setForm] = useState({ name: '', values: toFormValues({}) })
  const [keychain, setKeychain] = useState(false)
  const add = useTask('servers.add')

  const pasted = paste.text.trim() !== ''
  const parsing = useQuery('servers.parse', pasted ? { text: paste.text } : undefined)
  const parsed = pasted ? parsing.latest : undefined
  const found = parsed?.ok ? parsed.value : []
  const renamed = found.map((draft, index) => ({ ...draft, name: paste.names[index] ?? draft.name }))
  const drafts = mode === 'paste' ? renamed : [{ name: form.name.trim(), settings: toSettings(form.values) }]
  const servers = useHost((state) => state.servers)
  const taken = drafts
    .map(({ name }) => name)
    .filter((name) =>
      servers.some((each) => each.name === name && ['user', 'managed'].includes(each.source.kind)),
    )
  // Only the servers that the error named may be replaced, whatever has been typed since.
  const [refused, setRefused] = useState<string[]>([])

  const search = useQuery('servers.findSecrets', { drafts })
  const secrets =
    search.latest?.ok && search.latest.value.variables.length > 0 ? search.latest.value : undefined
  // Adding must not outrun the offer of the keychain, nor use what was parsed from earlier text.
  const settled = search.outcome !== undefined && (mode === 'form' || parsing.outcome !== undefined)

  async function submit(replace: string[]): Promise<void> {
    const useKeychain = keychain && secrets !== undefined && !secrets.keychainProblem
    setRefused(taken)
    const added = await add.run({ drafts, replace, keychain: useKeychain })
    if (!added.ok) return
    added.value.forEach(discardEdits)
    onClose()
    goTo('servers', added.value[0])
  }

  return (
    <Dialog
      size="large"
      title={t('Add a server')}
      description={t(
        'It is saved in Grok’s config and starts at once. A local command runs with your rights.',
      )}
      onClose={onClose}
      onSubmit={() => void submit([])}
      notice={
        <>
          {secrets && <SecretsChoice found={secrets} keychain={keychain} onChange={setKeychain} />}
          <ProblemNotice problem={add.problem}>
            {add.problem?.code === 'conflict' && refused.length > 0 && (
              <Button small onClick={() => void submit(refused)}>
                {refused.length === 1 ? t('Replace it') : t('Replace them all')}
              </Button>
            )}
          </ProblemNotice>
        </>
      }
      actions={
        <>
          <Button className="mr-auto" onClick={() => (onClose(), openDialog('bundle'))}>
            {t('From a bundle…')}
          </Button>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button
            type="submit"
            variant="primary"
            disabled={drafts.length === 0}
            busy={add.running || (drafts.length > 0 && !settled)}
          >
            {drafts.length > 1 ? t('Add {count} servers', { count: drafts.length }) : t('Add server')}
          </Button>
        </>
      }
    >
      <Segments label={t('How to add it')} choices={choicesFrom(modes)} value={mode} onChange={setMode} />
      {mode === 'paste' ? (
        <PastedServers
          text={paste.text}
          drafts={renamed}
          taken={taken}
          problem={parsed?.ok === false ? parsed.problem : undefined}
          onText={(text) => setPaste({ text, names: {} })}
          onRename={(index, name) => setPaste({ ...paste, names: { ...paste.names, [index]: name } })}
        />
      ) : (
        <>
          <TextField
            label={t('Name')}
            required
            value={form.name}
            onChange={(name) => setForm({ ...form, name })}
          />
          <ServerFields values={form.values} onChange={(values) => setForm({ ...form, values })} />
        </>
      )}
    </Dialog>
  )
}
