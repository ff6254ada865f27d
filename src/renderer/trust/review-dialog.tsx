import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { act } from '../host/bridge.ts'
import { useTask } from '../host/use-task.ts'
import { sentences, t } from '../i18n/translate.ts'
import { FilesButton } from '../plugins/files-dialog.tsx'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { ConsentForm, useConsent } from './consent.tsx'

export function showReview(plugin: PluginStatus): void {
  showDialog((close) => <ReviewDialog listed={plugin} onClose={close} />)
}

export function trustScope({ trustBasis }: PluginStatus): string {
  return trustBasis === 'grant'
    ? t('Trust covers exactly these files, and ends if one of them changes.')
    : t('It counts as your own work, so trust also covers later edits to it.')
}

function ReviewDialog({ listed, onClose }: { listed: PluginStatus } & Closable): ReactNode {
  const consent = useConsent(listed)
  const { ready, query } = consent
  const shown = ready?.shown
  const task = useTask('plugins.trust')

  async function trust(enable: boolean): Promise<void> {
    if (!ready || !(await task.run(ready.input)).ok) return
    onClose()
    if (enable) await act('plugins.setEnabled', { plugin: ready.shown.id, enabled: true })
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
        trustScope(listed),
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
        shown && (
          <>
            <FilesButton plugin={shown} className="mr-auto" />
            <Button onClick={onClose}>{t('Cancel')}</Button>
            {!shown.enabled && <Button onClick={() => void trust(false)}>{t('Trust only')}</Button>}
            <Button variant="primary" busy={task.running} onClick={() => void trust(!shown.enabled)}>
              {shown.enabled ? t('Trust this version') : t('Trust and enable')}
            </Button>
          </>
        )
      }
    >
      <ConsentForm consent={consent} />
    </Dialog>
  )
}
