import { X } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent } from 'react'
import { type Batch, useBatch } from '../host/use-batch.ts'
import { type Label, t } from '../i18n/translate.ts'
import { Button, IconButton } from './button.tsx'
import { type Confirmation, ConfirmDialog } from './confirm.tsx'
import { isDialogOpen, showDialog } from './dialog.tsx'
import { Failures } from './failures.tsx'
import type { Marks } from './marks.ts'
import { focusScreen } from './table-focus.ts'
import { TaskProgress } from './task-progress.tsx'
import { Code } from './text.tsx'

export interface BulkAction<Row> {
  label: Label
  /** It is done for those of the ticked rows that it suits. */
  suits: (row: Row) => boolean
  /** For an action that cannot be undone. */
  confirmation?: (count: number) => Confirmation
  run: (rows: Row[], batch: Batch) => unknown
}

export interface Bulk<Row> {
  /** The rows before any filter. */
  all: readonly Row[]
  /** For a table that also has rows which no action is for. */
  canMark?: (row: Row) => boolean
  actions: readonly BulkAction<Row>[]
}

interface BulkBarProps<Row> extends Bulk<Row> {
  shown: readonly Row[]
  marks: Marks
}

/** What can be done with the ticked rows of a table. */
export function BulkBar<Row extends { id: string }>({
  all,
  actions,
  shown,
  marks,
}: BulkBarProps<Row>): ReactNode {
  const batch = useBatch()
  const isMarked = ({ id }: Row): boolean => marks.ids.has(id)
  const marked = all.filter(isMarked)
  const hidden = marked.length - shown.filter(isMarked).length
  const isOpen = marked.length > 0 || batch.running || batch.failures.length > 0

  // Or a plugin that is installed again would come back ticked.
  const forgetGone = useEffectEvent(
    () => marked.length < marks.ids.size && marks.keepOnly(marked.map(({ id }) => id)),
  )
  useEffect(() => {
    forgetGone()
  }, [marked.length])
  useEffect(() => {
    if (!isOpen && !isDialogOpen() && document.activeElement === document.body) focusScreen()
  }, [isOpen])

  function start({ confirmation, run }: BulkAction<Row>, rows: Row[]): void {
    const proceed = (): void => {
      batch.reset()
      run(rows, batch)
    }
    if (!confirmation) return proceed()
    showDialog((close) => (
      <ConfirmDialog {...confirmation(rows.length)} onConfirm={() => (close(), proceed())} onClose={close}>
        <ul>
          {rows.map(({ id }) => (
            <li key={id}>
              <Code text={id} />
            </li>
          ))}
        </ul>
      </ConfirmDialog>
    ))
  }

  function clear(): void {
    marks.keepOnly([])
    batch.reset()
  }

  const count = t('{count} selected', { count: marked.length })
  const summary =
    hidden > 0 ? t('{selected}, {hidden} of them filtered out', { selected: count, hidden }) : count
  return (
    <>
      <p aria-live="polite" className="sr-only">
        {marked.length > 0 && summary}
      </p>
      {isOpen && (
        <section data-bulk aria-label={t('Selection')} className="space-y-2 border-t bg-sunken px-5 py-2.5">
          <TaskProgress task={batch} label={t('Working')} />
          <Failures failures={batch.failures} />
          <div className="flex flex-wrap items-center gap-2">
            <p className="mr-auto font-medium">{summary}</p>
            {actions.map((action) => {
              const rows = marked.filter(action.suits)
              const isIdle = rows.length === 0 || batch.running
              return (
                // Not `disabled`, which would drop the focus when an action has left nothing for it to do.
                <Button
                  key={action.label}
                  small
                  variant={action.confirmation ? 'danger' : 'plain'}
                  aria-disabled={isIdle}
                  className="aria-disabled:opacity-50"
                  onClick={() => isIdle || start(action, rows)}
                >
                  {t(action.label)}
                </Button>
              )
            })}
            <IconButton icon={X} label={t('Clear selection')} onClick={clear} />
          </div>
        </section>
      )}
    </>
  )
}
