import type { ReactNode } from 'react'
import type { PendingUpdate, PluginStatus } from '#shared/plugins.ts'
import { useTask } from '../host/use-task.ts'
import { sentences, t } from '../i18n/translate.ts'
import { useChoices } from '../trust/choices.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { versionOf } from './provenance.tsx'
import { UpdateReview } from './update-review.tsx'

export function showUpdate(plugin: PluginStatus, update: PendingUpdate): void {
  showDialog((close) => <UpdateDialog plugin={plugin} update={update} onClose={close} />)
}

/** `update` is as it was when the dialog opened, so a version staged later cannot be accepted unseen. */
function UpdateDialog({
  plugin,
  update,
  onClose,
}: { plugin: PluginStatus; update: PendingUpdate } & Closable): ReactNode {
  const { id, name, version, provenance, trusted } = plugin
  const { digest } = update
  const accept = useTask('plugins.acceptUpdate')
  const skip = useTask('plugins.skipUpdate')
  const choices = useChoices()
  const consequence = trusted
    ? t('Accepting trusts exactly the new files.')
    : t('It stays untrusted either way.')

  function closeIfDone({ ok }: { ok: boolean }): void {
    if (ok) onClose()
  }

  return (
    <Dialog
      size="large"
      title={t('Update {name}?', { name })}
      description={sentences(
        t('From {from} to {to}.', {
          from: versionOf({ version, commit: provenance?.commit }),
          to: versionOf(update),
        }),
        consequence,
      )}
      onClose={onClose}
      notice={<ProblemNotice problem={accept.problem ?? skip.problem} />}
      actions={
        <>
          <Button
            className="mr-auto"
            busy={skip.running}
            onClick={() => void skip.run({ plugin: id }).then(closeIfDone)}
          >
            {t('Skip this version')}
          </Button>
          <Button onClick={onClose}>{t('Later')}</Button>
          <Button
            variant="primary"
            busy={accept.running}
            onClick={() =>
              void accept.run({ plugin: id, digest, switches: choices.changes }).then(closeIfDone)
            }
          >
            {t('Accept update')}
          </Button>
        </>
      }
    >
      <UpdateReview plugin={plugin} update={update} choices={choices} />
    </Dialog>
  )
}
