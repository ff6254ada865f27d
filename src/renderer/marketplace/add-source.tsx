import type { ReactNode } from 'react'
import type { Suggestion } from '#shared/marketplaces.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { say, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { useDraft } from '../widgets/draft.ts'
import { TextInput } from '../widgets/fields.tsx'
import { FolderButton } from '../widgets/folder-button.tsx'
import { Form } from '../widgets/form.tsx'
import { Section } from '../widgets/section.tsx'
import { Badge } from '../widgets/status.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Code, Prose } from '../widgets/text.tsx'

/** Names the address that the user types, and the task that adds it. Both outlive the form. */
export const typedSource = 'typed source'

export function AddSource(): ReactNode {
  const [source = '', setSource] = useDraft<string>(typedSource)
  const task = useTask('marketplaces.add', typedSource)

  async function add(): Promise<void> {
    if ((await task.run({ source: source.trim() })).ok) setSource(undefined)
  }

  return (
    <Section title={t('Add your own')}>
      <Form onSubmit={() => void add()}>
        <div className="flex gap-2">
          <TextInput
            aria-label={t('Git URL or folder')}
            placeholder={t('A git URL, owner/repo, or a folder')}
            required
            value={source}
            onChange={setSource}
          />
          <FolderButton onPick={setSource} />
          <Button type="submit" busy={task.running}>
            {t('Add source')}
          </Button>
        </div>
        <TaskProgress task={task} label={t('Fetching')} />
        <p className="text-xs text-muted">
          <Prose text={t('End a repository with `@ref` to follow that branch or tag, or to switch to it.')} />
        </p>
      </Form>
    </Section>
  )
}

export function Suggestions(): ReactNode {
  const suggestions = useHost(({ workspace }) => workspace.suggestions)
  if (suggestions.length === 0) return null
  return (
    <Section title={t('Suggested')}>
      <ul className="divide-y rounded-lg border">
        {suggestions.map((suggestion) => (
          <Suggested key={suggestion.source} {...suggestion} />
        ))}
      </ul>
      <p className="text-xs text-muted">
        {t('Official says who keeps the list. It never means that anyone has reviewed the plugins.')}
      </p>
    </Section>
  )
}

function Suggested({ title, description, source, offline }: Suggestion): ReactNode {
  const task = useTask('marketplaces.add', source)
  return (
    <li className="space-y-2 p-3">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <p className="flex items-center gap-2 font-semibold">
            {title} {offline && <Badge label={t('Works offline')} />}
          </p>
          <p className="text-muted">{say(description)}</p>
          {!offline && <Code text={source} className="text-muted" />}
        </div>
        <Button
          small
          aria-label={t('Add {name}', { name: title })}
          busy={task.running}
          onClick={() => void task.run({ source })}
        >
          {t('Add')}
        </Button>
      </div>
      <TaskProgress task={task} label={t('Fetching')} />
    </li>
  )
}
