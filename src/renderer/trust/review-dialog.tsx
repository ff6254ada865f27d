import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { act } from '../host/bridge.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { sayWarnings, sentences, t } from '../i18n/translate.ts'
import { FilesButton } from '../plugins/files-dialog.tsx'
import { Provenance } from '../plugins/provenance.tsx'
import { Conflicts } from '../plugins/standing.tsx'
import { useRightsDraft } from '../rights/draft.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { ProblemNotice, Warnings } from '../widgets/notice.tsx'
import { ChangedFiles } from './changed-files.tsx'
import { useChoices } from './choices.ts'
import { Review } from './review.tsx'

export function showReview(plugin: PluginStatus): void {
  showDialog((close) => <ReviewDialog listed={plugin} onClose={close} />)
}

function ReviewDialog({ listed, onClose }: { listed: PluginStatus } & Closable): ReactNode {
  // Read once and never refreshed by events: the grant must name the files that were on the screen.
  const query = useQuery('plugins.show', { plugin: listed.id })
  const shown = query.outcome?.ok ? query.outcome.value : undefined
  const choices = useChoices()
  const draft = useRightsDraft({ kind: 'plugin', id: listed.id }, listed.rights)
  const task = useTask('plugins.trust')
  const scope =
    listed.trustBasis === 'grant'
      ? t('Trust covers exactly these files, and ends if one of them changes.')
      : t('It counts as your own work, so trust also covers later edits to it.')

  async function trust({ id, digest, components }: PluginStatus, enable: boolean): Promise<void> {
    // After a second look, a choice may be for a component that has gone.
    const switches = choices.changes.filter(
      (change) => !change.id || components.some((each) => each.id === change.id),
    )
    if (!(await task.run({ plugin: id, digest, switches, rights: draft.chosen })).ok) return
    onClose()
    if (enable) await act('plugins.setEnabled', { plugin: id, enabled: true })
  }

  function reviewAgain(): void {
    task.reset()
    query.reload()
  }

  return (
    <Dialog
      title={t('Trust {name}?', { name: listed.name })}
      description={sentences(
        t('Gatehouse points out plain risks, but cannot tell what the code does.'),
        scope,
      )}
      onClose={onClose}
      notice={
        <ProblemNotice problem={task.problem}>
          <Button small onClick={reviewAgain}>
            {t('Review again')}
          </Button>
        </ProblemNotice>
      }
      actions={
        shown &&
        draft.rights && (
          <>
            <FilesButton plugin={shown} className="mr-auto" />
            <Button onClick={onClose}>{t('Cancel')}</Button>
            {!shown.enabled && <Button onClick={() => void trust(shown, false)}>{t('Trust only')}</Button>}
            <Button variant="primary" busy={task.running} onClick={() => void trust(shown, !shown.enabled)}>
              {shown.enabled ? t('Trust this version') : t('Trust and enable')}
            </Button>
          </>
        )
      }
    >
      <Loaded query={query}>
        {(plugin) => (
          <>
            <Conflicts plugin={plugin} />
            <ChangedFiles changes={plugin.changes} />
            <Warnings warnings={sayWarnings(plugin)} />
            <Review plugin={plugin} choices={choices} draft={draft} />
            <Provenance plugin={plugin} />
          </>
        )}
      </Loaded>
    </Dialog>
  )
}
