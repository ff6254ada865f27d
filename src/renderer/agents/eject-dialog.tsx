import type { ReactNode } from 'react'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { listOf, say, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'

export function showEject(): void {
  showDialog((close) => <EjectDialog onClose={close} />)
}

function EjectDialog({ onClose }: Closable): ReactNode {
  const task = useTask('adoption.eject')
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
      {done && <Ejected lines={done.map(say)} />}
    </Dialog>
  )
}

/** Ejecting changes files, and a client that is running has read its own already. */
function Ejected({ lines }: { lines: string[] }): ReactNode {
  // Each process lists its clients, so this changes when one leaves.
  const processes = useHost((snapshot) => snapshot.processes)
  const { latest } = useQuery('gateway.clients', {}, processes)
  if (!latest) return null
  const clients = latest.ok ? latest.value : []
  return (
    <output className="space-y-2">
      <Notice tone="good" message={t('Gatehouse is in no agent’s files now.')} hint={lines.join('\n')} />
      {clients.length > 0 && (
        <Notice
          tone="warn"
          message={t('Still connected: {list}.', { list: visible(listOf(clients)) })}
          hint={t(
            'A client goes on using Gatehouse until you restart it. If you pasted our entry into it, remove that there.',
          )}
        />
      )}
    </output>
  )
}
