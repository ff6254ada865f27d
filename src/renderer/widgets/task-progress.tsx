import { clsx } from 'clsx'
import { Progress } from 'radix-ui'
import type { ReactNode } from 'react'
import { visible } from '#shared/text.ts'
import type { TaskStatus } from '../host/use-task.ts'
import { sayField, t } from '../i18n/translate.ts'
import { Button } from './button.tsx'
import { ProblemNotice } from './notice.tsx'

interface TaskProgressProps {
  task: TaskStatus
  label: string
  /** The buttons to offer if it fails. */
  children?: ReactNode
}

/** A bar and a way out while a task runs; its cause and fix if it fails. */
export function TaskProgress({ task, label, children }: TaskProgressProps): ReactNode {
  if (!task.running) return <ProblemNotice problem={task.problem}>{children}</ProblemNotice>
  const fraction = task.progress?.fraction
  const percent = fraction === undefined ? null : Math.round(Math.min(Math.max(fraction, 0), 1) * 100)
  return (
    <div className="flex items-center gap-3 rounded-lg border p-3">
      <div className="min-w-0 flex-1 space-y-1.5">
        <output className="block truncate text-xs text-muted">
          {visible(
            (task.progress && sayField(task.progress.message, task.progress.translatable)) || `${label}…`,
          )}
        </output>
        <Progress.Root
          aria-label={label}
          value={percent}
          className="h-1 overflow-hidden rounded-full bg-line"
        >
          <Progress.Indicator
            className={clsx(
              'h-full bg-accent transition-[width]',
              percent === null && 'opacity-60 motion-safe:animate-pulse',
            )}
            style={{ width: `${percent ?? 100}%` }}
          />
        </Progress.Root>
      </div>
      <Button small onClick={task.cancel}>
        {t('Cancel')}
      </Button>
    </div>
  )
}
