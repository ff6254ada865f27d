import type { ReactNode } from 'react'
import type { Rights } from '#shared/rights.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { type Holder, useRightsDraft } from './draft.ts'
import { RightsEditor } from './editor.tsx'

export interface RightsSubject {
  holder: Holder
  name: string
  rights: Rights | undefined
  canSteer: boolean
  /** Set for a server that Grok runs by itself so far. */
  isDirect?: boolean
}

export function showRights(subject: RightsSubject): void {
  showDialog((close) => <RightsDialog {...subject} onClose={close} />)
}

function RightsDialog({
  holder,
  name,
  rights,
  canSteer,
  isDirect,
  onClose,
}: RightsSubject & Closable): ReactNode {
  const draft = useRightsDraft(holder, rights)
  const task = useTask('sandbox.setRights')
  const { chosen } = draft

  async function save(): Promise<void> {
    if (chosen !== undefined && (await task.run({ holder, rights: chosen })).ok) onClose()
  }

  return (
    <Dialog
      title={t('Rights of {name}', { name })}
      description={
        isDirect
          ? t('A sandbox also routes it through Gatehouse. Grok gets it that way in its next session.')
          : t('Its servers restart with the new rights. Agents go on running.')
      }
      onClose={onClose}
      notice={<ProblemNotice problem={task.problem} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button variant="primary" busy={task.running || chosen === undefined} onClick={() => void save()}>
            {t('Save')}
          </Button>
        </>
      }
    >
      <RightsEditor draft={draft} canSteer={canSteer} />
    </Dialog>
  )
}
