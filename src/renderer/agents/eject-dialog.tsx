import type { ReactNode } from 'react'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'

export function showEject(): void {
  showDialog((close) => <EjectDialog onClose={close} />)
}

function EjectDialog({ onClose }: Closable): ReactNode {
  const task = useTask('agents.eject')
  const done = task.value
  return (
    <Dialog
      title={t('Take Gatehouse out of every agent?')}
      description={t(
        'Every agent is disconnected, delivered plugins are withdrawn, adopted ones are handed back, and routed servers go back to Grok’s config. Do this before you uninstall Gatehouse.',
      )}
      onClose={onClose}
      notice={<ProblemNotice problem={task.problem} />}
      actions={
        <>
          {!done && <Button onClick={onClose}>{t('Cancel')}</Button>}
          <Button variant="primary" busy={task.running} onClick={done ? onClose : () => void task.run({})}>
            {done ? t('Done') : t('Eject')}
          </Button>
        </>
      }
    >
      {done && (
        <output>
          <Notice tone="good" message={t('No agent uses Gatehouse now.')} hint={done.join('\n')} />
        </output>
      )}
    </Dialog>
  )
}
