import { RefreshCw, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { officialRegistry, type Registry } from '#shared/packages.ts'
import { visible } from '#shared/text.ts'
import { useTask } from '../host/use-task.ts'
import { sayProblem, t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { confirmThen } from '../widgets/confirm.tsx'
import { useDraft } from '../widgets/draft.ts'
import { TextInput } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Code } from '../widgets/text.tsx'
import { fromNow, useNow } from '../widgets/time.ts'
import { useRegistries } from './server-rows.ts'

/** Names the address that the user types, and the task that adds it. Both outlive the form. */
export const typedRegistry = 'typed registry'

export function Registries(): ReactNode {
  const registries = useRegistries()
  return (
    <Section title={t('Server registries')}>
      <ul aria-label={t('Server registries')} className="divide-y rounded-lg border">
        {registries.map((registry) => (
          <Added key={registry.name} registry={registry} />
        ))}
        {!registries.some(({ url }) => url === officialRegistry.url) && <Official />}
      </ul>
      <AddRegistry />
    </Section>
  )
}

export function RegistryProblem({
  registry: { name, problem },
  children,
}: {
  registry: Registry
  children?: ReactNode
}): ReactNode {
  return (
    problem && (
      <Notice
        tone="warn"
        message={t('{name} is not up to date, and its last good copy is shown.', { name })}
        hint={sayProblem(problem).message}
      >
        {children}
      </Notice>
    )
  )
}

function Added({ registry }: { registry: Registry }): ReactNode {
  const { name, url, entryCount, fetchedAt, unreadable } = registry
  const now = useNow(60_000)
  const task = useTask('registries.update', name)
  const facts = [
    t('{count} [server|servers]', { count: entryCount }),
    unreadable && t('{count} unreadable', { count: unreadable }),
    fetchedAt && t('fetched {when}', { when: fromNow(Math.min(fetchedAt, now), now) }),
  ]
  const confirmRemove = (): void =>
    confirmThen({
      title: t('Remove {name}?', { name }),
      consequence: t('Its servers are no longer offered. Those that you installed stay.'),
      verb: t('Remove'),
      command: 'registries.remove',
      input: { registry: name },
    })
  return (
    <li className="space-y-2 p-3">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <p className="wrap-anywhere">
            <span className="font-semibold">{visible(name)}</span>{' '}
            <span className="text-xs text-muted">{facts.filter(Boolean).join(' · ')}</span>
          </p>
          <Code text={url} className="text-muted" />
        </div>
        <Button
          small
          icon={RefreshCw}
          aria-label={t('Update {name}', { name })}
          busy={task.running}
          onClick={() => void task.run({ registry: name })}
        >
          {t('Update')}
        </Button>
        <IconButton icon={Trash2} label={t('Remove {name}', { name })} onClick={confirmRemove} />
      </div>
      {task.running || task.problem ? (
        <TaskProgress task={task} label={t('Fetching')} />
      ) : (
        <RegistryProblem registry={registry} />
      )}
    </li>
  )
}

function Official(): ReactNode {
  const task = useTask('registries.add', officialRegistry.url)
  const title = t('The official MCP Registry')
  return (
    <li className="space-y-2 p-3">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <p className="font-semibold">{title}</p>
          <p className="text-muted">{t('Some 30,000 servers. The first copy takes a few minutes.')}</p>
          <Code text={officialRegistry.url} className="text-muted" />
        </div>
        <Button
          small
          aria-label={t('Add {name}', { name: title })}
          busy={task.running}
          onClick={() => void task.run(officialRegistry)}
        >
          {t('Add')}
        </Button>
      </div>
      <TaskProgress task={task} label={t('Fetching')} />
    </li>
  )
}

function AddRegistry(): ReactNode {
  const [{ name, url } = { name: '', url: '' }, setTyped] = useDraft<{ name: string; url: string }>(
    typedRegistry,
  )
  const task = useTask('registries.add', typedRegistry)

  async function add(): Promise<void> {
    if ((await task.run({ name: name.trim(), url })).ok) setTyped(undefined)
  }

  return (
    <Form onSubmit={() => void add()}>
      <div className="flex gap-2">
        <div className="w-28 shrink-0">
          <TextInput
            aria-label={t('Name of the registry')}
            placeholder={t('Name')}
            required
            value={name}
            onChange={(typed) => setTyped({ name: typed, url })}
          />
        </div>
        <TextInput
          aria-label={t('Address of the registry')}
          placeholder="https://registry.example.com"
          required
          value={url}
          onChange={(typed) => setTyped({ name, url: typed })}
        />
        <Button type="submit" busy={task.running}>
          {t('Add registry')}
        </Button>
      </div>
      <TaskProgress task={task} label={t('Fetching')} />
    </Form>
  )
}
