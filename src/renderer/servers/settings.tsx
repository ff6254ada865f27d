import { type ReactNode, useEffect, useRef } from 'react'
import { type EditableServer, isOwnSource, type ServerStatus } from '#shared/servers.ts'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { sayProblem, sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { discardDraft, useDraft } from '../widgets/draft.ts'
import { Form } from '../widgets/form.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { toast } from '../widgets/toasts.tsx'
import { type FormValues, toFormValues, toSettings } from './form-values.ts'
import { ServerFields } from './server-fields.tsx'
import { sourceLabel } from './source.ts'

/** What was typed, and what the file said when the typing began. */
interface Edits {
  opened: EditableServer
  values: FormValues
}

function draftKey(id: string, project = ''): string {
  return `server settings ${id} ${project}`
}

/** So that a server which is added under the name of an earlier one starts with a clean form. */
export function discardEdits(id: string): void {
  discardDraft(draftKey(id))
}

// A server can also be removed from outside the window. One that only leaves with its project keeps its draft.
useHost.subscribe(({ servers, workspace }, before) => {
  if (servers === before.servers) return
  const keyOf = ({ id, source }: ServerStatus): string => draftKey(id, source.project)
  const present = new Set(servers.map(keyOf))
  for (const server of before.servers) {
    const { project } = server.source
    const mayReturn = project !== undefined && !workspace.project?.folder.startsWith(project)
    if (!present.has(keyOf(server)) && !mayReturn) discardDraft(keyOf(server))
  }
})

export function Settings({ server }: { server: ServerStatus }): ReactNode {
  const { id, source, revision } = server
  const editable = isOwnSource(source)
  const query = useQuery('servers.settings', editable ? { server: id } : undefined, revision)
  if (!editable) {
    return (
      <Notice
        tone="quiet"
        message={t('Its settings come from: {source}', { source: sourceLabel(source) })}
        hint={t('They are in `{file}`.', { file: source.file })}
      />
    )
  }
  return (
    <Loaded query={query}>
      {(saved) => <SettingsForm server={server} saved={saved} onSaved={query.reload} />}
    </Loaded>
  )
}

interface SettingsFormProps {
  server: ServerStatus
  saved: EditableServer
  onSaved: () => void
}

/** It follows the file until something is typed. */
function SettingsForm({ server, saved, onSaved }: SettingsFormProps): ReactNode {
  const [edits, setEdits] = useDraft<Edits>(draftKey(server.id, server.source.project))
  const { opened, values } = edits ?? { opened: saved, values: toFormValues(saved.settings) }
  const task = useTask('servers.update')
  const conflict = task.problem?.code === 'conflict'
  const buttons = useRef<HTMLDivElement>(null)

  // An error appears above the buttons, and would push them and its own out of sight.
  useEffect(() => {
    if (task.problem) buttons.current?.scrollIntoView({ block: 'nearest' })
  }, [task.problem])

  async function save(overwrite = false): Promise<void> {
    // Both sides pass through the form, so that they differ only by what was typed.
    const before = { ...opened, settings: toSettings(toFormValues(opened.settings), opened.settings) }
    const input = { server: server.id, settings: toSettings(values, opened.settings), opened: before }
    if (!(await task.run({ ...input, overwrite })).ok) return
    toast({ tone: 'good', message: t('Saved the settings of {name}.', { name: saved.name }) })
    setEdits(undefined)
    onSaved()
  }

  function revert(): void {
    setEdits(undefined)
    task.reset()
  }

  return (
    <Form onSubmit={() => void save()}>
      <Repair saved={saved} />
      <ServerFields values={values} onChange={(typed) => setEdits({ opened, values: typed })} />
      <p className="text-xs text-muted">
        {t('Secrets show as dots. One that you leave as it is keeps its value.')}
      </p>
      {!conflict && JSON.stringify(opened.stamps) !== JSON.stringify(saved.stamps) && (
        <Notice
          tone="quiet"
          message={t('Its entry has changed in the file since you began.')}
          hint={t('Saving writes only the fields that you changed.')}
        />
      )}
      <ProblemNotice problem={task.problem}>
        {conflict && (
          <>
            <Button small onClick={() => void save(true)}>
              {t('Save mine')}
            </Button>
            <Button small onClick={revert}>
              {t('Take the file’s')}
            </Button>
          </>
        )}
      </ProblemNotice>
      <div ref={buttons} className="flex scroll-mb-5 gap-2">
        <Button
          type="submit"
          variant="primary"
          disabled={!edits && saved.faults.length === 0}
          busy={task.running}
        >
          {t('Save')}
        </Button>
        <Button disabled={!edits} onClick={revert}>
          {t('Revert')}
        </Button>
      </div>
    </Form>
  )
}

function Repair({ saved: { problem, faults } }: { saved: EditableServer }): ReactNode {
  if (!problem) return null
  const repairs = faults.map(({ key, becomes }) => {
    if (becomes === undefined) return t('Saving removes `{key}`.', { key })
    return becomes === key
      ? t('Saving corrects the form of `{key}`.', { key })
      : t('Saving renames `{key}` to `{becomes}`.', { key, becomes })
  })
  return <Notice tone="warn" message={sayProblem(problem).message} hint={sentences(...repairs)} />
}
