import { Play } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Problem } from '#shared/errors.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import type { Tool } from '#shared/tools.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { choicesFrom, TextArea } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Segments } from '../widgets/segments.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { ToolChangesNotice } from './changes.tsx'
import { ResultView } from './content.tsx'
import { askUser } from './question-dialog.tsx'
import {
  defaultsOf,
  type Entries,
  fieldsOf,
  fitsForm,
  parseInput,
  toEntries,
  toInput,
} from './schema-fields.ts'
import { SchemaForm } from './schema-form.tsx'

type Draft = { mode: 'form'; entries: Entries } | { mode: 'json'; text: string }

const modes = { form: 'Form', json: 'JSON' } as const

export function Playground({ tool }: { tool: Tool }): ReactNode {
  const schema = tool.inputSchema
  const fields = fieldsOf(schema)
  const task = useTask('tools.call', tool.id)
  const [mistake, setMistake] = useState<Problem>()
  const [draft, setDraft] = useState<Draft>(() =>
    fitsForm(schema)
      ? { mode: 'form', entries: toEntries(fields, defaultsOf(schema)) }
      : { mode: 'json', text: '{}' },
  )

  function readInput(): Tool['inputSchema'] | undefined {
    const read = draft.mode === 'form' ? toInput(fields, draft.entries) : parseInput(draft.text)
    setMistake(read.ok ? undefined : read.problem)
    return read.ok ? read.value : undefined
  }

  function switchTo(mode: Draft['mode']): void {
    const input = readInput()
    if (!input) return
    setDraft(
      mode === 'form'
        ? { mode, entries: toEntries(fields, input) }
        : { mode, text: stringifyExact(input, 2) },
    )
  }

  async function run(): Promise<void> {
    const input = readInput()
    if (!input) return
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
      />
    )
  return (
    <>
      {' '}
      {tool.change && <ToolChangesNotice server={tool.server} />}
      <Form onSubmit={() => void run()}>
        <Section
          title={t('Input')}
          aside={
            <Segments
              label={t('Input as')}
              choices={choicesFrom(modes)}
              value={draft.mode}
              onChange={switchTo}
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
                onChange={(entries) => setDraft({ mode: 'form', entries })}
              />
            )}
            {draft.mode === 'form' && fields.length === 0 && (
              <p className="text-muted">{t('It takes no input.')}</p>
            )}
          </div>
        </Section>
        <ProblemNotice problem={mistake} />
        <Button type="submit" variant="primary" icon={Play} busy={task.running}>
          {t('Run')}
        </Button>
      </Form>
      <TaskProgress task={task} label={t('Running')} />
      {task.value && <ResultView result={task.value} />}
    </>
  )
}
