import { RefreshCw, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outcome } from '#shared/errors.ts'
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

export function Versions({ plugin }: { plugin: PluginStatus }): ReactNode {
  const { id, previous, skipped } = plugin
  const task = useTask('plugins.checkUpdate', id)
  const check = (evenIfSkipped: boolean): void =>
    void task.run({ plugin: id, evenIfSkipped }).then(announceCheck)

  return (
    <Section title={t('Versions')}>
      <div className="flex flex-wrap gap-2">
        <Button small icon={RefreshCw} busy={task.running} onClick={() => check(false)}>
          {t('Check for update')}
        </Button>
        {skipped && (
          <Button small disabled={task.running} onClick={() => check(true)}>
            {t('Offer the skipped version')}
          </Button>
        )}
        {previous && (
          <Button small icon={Undo2} onClick={() => confirmRollback(plugin, previous)}>
            {t('Roll back…')}
          </Button>
        )}
      </div>
      <TaskProgress task={task} label={t('Checking')} />
    </Section>
  )
}

/** An update has a notice of its own, so only its absence needs saying. */
export function announceCheck(outcome: Outcome<PluginStatus>): void {
  if (!outcome.ok || outcome.value.update) return
  const { name, skipped } = outcome.value
  const message = skipped
    ? t('The newest version of {name} is the one that you skipped.', { name })
    : t('There is no update for {name}.', { name })
  toast({ tone: 'good', message })
}

export function confirmRollback(
  { id, name, trusted }: PluginStatus,
  previous: NonNullable<PluginStatus['previous']>,
): void {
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

export function confirmUninstall({ id, name, dataFolder }: PluginStatus): void {
  confirmThen({
    title: t('Uninstall {name}?', { name }),
    consequence: sentences(
      t(
        'Its servers stop, its code, options and secrets are deleted, and the trust you gave it is withdrawn.',
      ),
      t('Whatever it saved in its data folder stays: `{folder}`', { folder: dataFolder }),
    ),
    verb: t('Uninstall'),
    command: 'plugins.uninstall',
    input: { plugin: id },
  })
}
