import { RefreshCw, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { useTask } from '../host/use-task.ts'
import { sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { confirmThen } from '../widgets/confirm.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { toast } from '../widgets/toasts.tsx'
import { versionOf } from './provenance.tsx'
import { showUpdate } from './update-dialog.tsx'

export function UpdateNotice({ plugin }: { plugin: PluginStatus }): ReactNode {
  const { update } = plugin
  if (!update) return null
  return (
    <Notice
      tone="warn"
      message={t('An update to {version} is waiting.', { version: versionOf(update) })}
      hint={t('None of it runs until you accept it.')}
    >
      <Button small variant="primary" onClick={() => showUpdate(plugin, update)}>
        {t('Review update')}
      </Button>
    </Notice>
  )
}

export function Versions({ plugin: { id, name, trusted, previous } }: { plugin: PluginStatus }): ReactNode {
  const task = useTask('plugins.checkUpdate', id)

  async function check(): Promise<void> {
    const outcome = await task.run({ plugin: id })
    if (outcome.ok && !outcome.value.update)
      toast({ tone: 'good', message: t('There is no update for {name}.', { name }) })
  }

  return (
    <Section title={t('Versions')}>
      <div className="flex flex-wrap gap-2">
        <Button small icon={RefreshCw} busy={task.running} onClick={() => void check()}>
          {t('Check for update')}
        </Button>
        {previous && (
          <Button
            small
            icon={Undo2}
            onClick={() =>
              confirmThen({
                title: t('Roll back {name}?', { name }),
                consequence: sentences(
                  t('It returns to {version}, the version you had before.', { version: versionOf(previous) }),
                  trusted && !previous.trusted
                    ? t('That version is not trusted, so the plugin stops until you review it.')
                    : t('What you switched off stays off.'),
                ),
                verb: t('Roll back'),
                command: 'plugins.rollback',
                input: { plugin: id, digest: previous.digest },
              })
            }
          >
            {t('Roll back…')}
          </Button>
        )}
      </div>
      <TaskProgress task={task} label={t('Checking')} />
    </Section>
  )
}
