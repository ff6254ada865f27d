import { Play } from 'lucide-react'
import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent, useState } from 'react'
import type { Problem } from '#shared/errors.ts'
import type { ServerStatus } from '#shared/servers.ts'
import type { JsonObject, Tool } from '#shared/tools.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { listOf, sayReason, t } from '../i18n/translate.ts'
import { NextStep } from '../servers/next-step.tsx'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { useDraft } from '../widgets/draft.ts'
import { choicesFrom, TextArea } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Segments } from '../widgets/segments.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Prose } from '../widgets/text.tsx'
import { ToolChangesNotice } from './changes.tsx'
import { ResultView } from './content.tsx'
import { firstDraft, inOtherMode, type InputDraft, inputOf, withoutField } from './input-draft.ts'
import { askUser } from './question-dialog.tsx'
import { fieldsOf } from './schema-fields.ts'
import { SchemaForm } from './schema-form.tsx'

const modes = { form: 'Form', json: 'JSON' } as const

const AppView = lazy(async () => ({ default: (await import('./app-view.tsx')).AppView }))

export function Playground({ tool }: { tool: Tool }): ReactNode {
  const schema = tool.inputSchema
  const fields = fieldsOf(schema)
  const task = useTask('tools.call', tool.id)
  const [mistake, setMistake] = useState<Problem>()
  const [draft = firstDraft(schema), setDraft] = useDraft<InputDraft>(`tool input ${tool.id}`)
  const [sent = {}, setSent] = useDraft<JsonObject>(`sent input ${tool.id}`)
  const server = useHost(({ servers }) => servers.find(({ id }) => id === tool.server))
  const down = server?.connection.state === 'ready' ? undefined : server
  const unseen = draft.mode === 'form' ? withoutField(fields, draft) : []

  // Once the user has signed in, the refusal that asked for it is no longer true. The window may never have seen
  // the server down, since only the last of several quick changes is sent.
  const forgetRefusal = useEffectEvent(() => task.problem?.code === 'needs-auth' && task.reset())
  useEffect(() => {
    if (server?.connection.state === 'ready') forgetRefusal()
  }, [server])

  function readInput(): Tool['inputSchema'] | undefined {
    const read = inputOf(fields, draft)
    setMistake(read.ok ? undefined : read.problem)
    return read.ok ? read.value : undefined
  }

  function switchMode(): void {
    const input = readInput()
    if (input) setDraft(inOtherMode(fields, draft, input))
  }

  async function run(): Promise<void> {
    const input = readInput()
    if (!input) return
    setSent(input)
    const ended = new AbortController()
    await task.run({ tool: tool.id, input }, (question) => askUser(question, ended.signal))
    ended.abort()
  }

  if (!tool.enabled)
    return (
      <Notice
        tone="quiet"
        message={t('This tool is switched off.')}
        hint={t('Nothing can call it until you switch it on.')}
      >
        <Button small onClick={() => void act('tools.setEnabled', { tool: tool.id, enabled: true })}>
          {t('Switch it on')}
        </Button>
      </Notice>
    )
  return (
    <>
      {down && <ServerDown server={down} />}
      {tool.change && <ToolChangesNotice server={tool.server} />}
      <Form onSubmit={() => void run()}>
        <Section
          title={t('Input')}
          aside={
            <Segments
              label={t('Input as')}
              choices={choicesFrom(modes)}
              value={draft.mode}
              onChange={switchMode}
            />
          }
        >
          <div className="space-y-3">
            {draft.mode === 'json' ? (
              <TextArea
                aria-label={t('Input as JSON')}
                className="min-h-24 font-mono text-xs"
                value={draft.text}
                onChange={(text) => setDraft({ mode: 'json', text })}
              />
            ) : (
              <SchemaForm
                fields={fields}
                entries={draft.entries}
                onChange={(entries) => setDraft({ ...draft, entries })}
              />
            )}
            {unseen.length > 0 && (
              <Prose
                className="block text-xs text-muted"
                text={t('Also sent, and shown only as JSON: {list}', {
                  list: listOf(unseen.map((key) => `\`${key}\``)),
                })}
              />
            )}
            {draft.mode === 'form' && fields.length + unseen.length === 0 && (
              <p className="text-muted">{t('It takes no input.')}</p>
            )}
          </div>
        </Section>
        <ProblemNotice problem={mistake} />
        <Button type="submit" variant="primary" icon={Play} busy={task.running}>
          {t('Run')}
        </Button>
      </Form>
      {/* A server that needs sign-in has said so above, with the same button. */}
      {!(down && task.problem?.code === 'needs-auth') && (
        <TaskProgress task={task} label={t('Running')}>
          {!down && (
            <Button small onClick={() => void run()}>
              {t('Retry')}
            </Button>
          )}
        </TaskProgress>
      )}
      <Suspense>
        {task.value && tool.uiResourceUri && <AppView tool={tool} input={sent} result={task.value} />}
      </Suspense>
      {task.value && <ResultView result={task.value} />}
    </>
  )
}

/** Why the tool cannot be called now, and what would bring its server back. */
function ServerDown({ server }: { server: ServerStatus }): ReactNode {
  const { id, name, connection } = server
  const steps = (
    <>
      <NextStep server={server} />
      <Button small onClick={() => goTo('servers', id)}>
        {t('Show in Servers')}
      </Button>
    </>
  )
  switch (connection.state) {
    case 'unavailable':
      return <ProblemNotice problem={connection.cause}>{steps}</ProblemNotice>
    case 'needs-auth':
      return (
        <Notice tone="bad" message={t('`{name}` needs sign-in.', { name })} hint={sayReason(connection)}>
          {steps}
        </Notice>
      )
    case 'disabled':
      return (
        <Notice tone="quiet" message={t('`{name}` is disabled.', { name })} hint={sayReason(connection.hold)}>
          {steps}
        </Notice>
      )
    default:
      return <Notice tone="busy" message={t('`{name}` is still starting.', { name })} />
  }
}
