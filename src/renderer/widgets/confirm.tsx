import type { ReactNode } from 'react'
import type { CommandName, Input } from '#shared/contract.ts'
import { type TaskStatus, useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from './button.tsx'
import { type Closable, Dialog, showDialog } from './dialog.tsx'
import { ProblemNotice } from './notice.tsx'

export interface Confirmation {
  title: string
  consequence: string
  verb: string
}

interface Command<Name extends CommandName> extends Confirmation {
  command: Name
  input: Input<Name>
}

export function confirmThen<Name extends CommandName>(command: Command<Name>): void {
  showDialog((close) => <ConfirmCommand {...command} onClose={close} />)
}

function ConfirmCommand<Name extends CommandName>({
  command,
  input,
  ...dialog
}: Command<Name> & Closable): ReactNode {
  const task = useTask(command)

  async function proceed(): Promise<void> {
    if ((await task.run(input)).ok) dialog.onClose()
  }

  return <ConfirmDialog {...dialog} task={task} onConfirm={() => void proceed()} />
}

interface ConfirmDialogProps extends Confirmation, Closable {
  /** Set where the dialog stays open until the work is done. */
  task?: TaskStatus
  onConfirm: () => void
  children?: ReactNode
}

export function ConfirmDialog({
  title,
  consequence,
  verb,
  task,
  onConfirm,
  onClose,
  children,
}: ConfirmDialogProps): ReactNode {
  return (
    <Dialog
      size="small"
      title={title}
      description={consequence}
      onClose={onClose}
      notice={<ProblemNotice problem={task?.problem} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button variant="primary" busy={task?.running} onClick={onConfirm}>
            {verb}
          </Button>
        </>
      }
    >
      {children}
    </Dialog>
  )
}
