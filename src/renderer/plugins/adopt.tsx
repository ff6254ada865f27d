import type { ReactNode } from 'react'
import type { Output } from '#shared/contract.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { say, sayWarnings, t } from '../i18n/translate.ts'
import { useRightsDraft } from '../rights/draft.ts'
import { goTo } from '../shell/navigation.ts'
import { changesFor, useChoices } from '../trust/choices.ts'
import { Review } from '../trust/review.tsx'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice, Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { focusDetail } from '../widgets/table-focus.ts'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Prose } from '../widgets/text.tsx'
import { FilesButton } from './files-dialog.tsx'
import { Provenance } from './provenance.tsx'

/** An agent finds one of our installs by itself only while it still has the original. */
function isHalfAdopted({ scope, adoptable, outlook, digest }: PluginStatus): boolean {
  return scope === 'install' && !adoptable && digest !== undefined && outlook.length > 0
}

export function canAdopt(plugin: PluginStatus): boolean {
  return plugin.adoptable || isHalfAdopted(plugin)
}

export function showAdopt(plugin: PluginStatus): void {
  showDialog((close) => <AdoptDialog listed={plugin} onClose={close} />)
}

/** Nothing for a plugin that cannot be adopted. */
export function Adopt({ plugin }: { plugin: PluginStatus }): ReactNode {
  if (!canAdopt(plugin)) return null
  return (
    <Notice
      tone={plugin.adoptable ? 'quiet' : 'warn'}
      message={
        plugin.adoptable ? t('Another agent installed this.') : t('Its agent has not handed it over yet.')
      }
      hint={t(
        'Adopting moves it into Gatehouse’s store, where trust is bound to its content and updates wait for your review. It keeps working throughout.',
      )}
    >
      <Button small onClick={() => showAdopt(plugin)}>
        {plugin.adoptable ? t('Adopt…') : t('Finish adopting…')}
      </Button>
    </Notice>
  )
}

function AdoptDialog({ listed, onClose }: { listed: PluginStatus } & Closable): ReactNode {
  // Read once and never refreshed by events: the grant must name the files that were on the screen.
  const query = useQuery('adoption.preview', { plugin: listed.id })
  const shown = query.outcome?.ok ? query.outcome.value : undefined
  const choices = useChoices()
  const draft = useRightsDraft({ kind: 'plugin', id: listed.id }, listed.rights)
  const task = useTask('plugins.adopt')

  async function adopt({ plugin, needsReview }: Output<'adoption.preview'>): Promise<void> {
    const outcome = await task.run({
      plugin: plugin.id,
      ...(needsReview && {
        digest: plugin.digest,
        switches: changesFor(plugin, choices),
        rights: draft.chosen,
      }),
    })
    if (!outcome.ok) return
    onClose()
    goTo('plugins', outcome.value.id)
    // The button that opened this has gone with the original's panel.
    requestAnimationFrame(focusDetail)
  }

  function lookAgain(): void {
    task.reset()
    query.reload()
  }

  return (
    <Dialog
      title={t('Adopt {name}?', { name: listed.name })}
      description={
        shown?.needsReview
          ? t(
              '{agent} runs all of it now. From here on it gets what you allow below, for exactly these files.',
              { agent: shown.agent },
            )
          : t('It moves into Gatehouse’s store, and is as trusted and as enabled as it is now.')
      }
      onClose={onClose}
      notice={
        <TaskProgress task={task} label={t('Adopting')}>
          <Button small onClick={lookAgain}>
            {t('Review again')}
          </Button>
        </TaskProgress>
      }
      actions={
        <>
          {shown && <FilesButton plugin={shown.plugin} className="mr-auto" />}
          <Button onClick={onClose}>{t('Cancel')}</Button>
          {shown && draft.rights && (
            <Button variant="primary" busy={task.running} onClick={() => void adopt(shown)}>
              {shown.needsReview ? t('Trust and adopt') : t('Adopt')}
            </Button>
          )}
        </>
      }
    >
      <Loaded query={query}>
        {({ plugin, notes, needsReview }) => (
          <>
            <Section title={t('What moves')}>
              <ul className="list-disc space-y-1 pl-4">
                {notes.map((note) => (
                  <li key={note.id}>
                    <Prose text={say(note)} />
                  </li>
                ))}
              </ul>
            </Section>
            <Warnings warnings={sayWarnings(plugin)} />
            {needsReview && <Review plugin={plugin} choices={choices} draft={draft} />}
            <Provenance plugin={plugin} />
          </>
        )}
      </Loaded>
    </Dialog>
  )
}
