import { clsx } from 'clsx'
import { Ban, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Problem } from '#shared/errors.ts'
import { sayProblem } from '../i18n/translate.ts'
import { NextSteps } from './next-steps.tsx'
import { Prose } from './text.tsx'
import { type Tone, toneText } from './tone.ts'

const looks: Record<Tone, { icon: LucideIcon; box: string }> = {
  good: { icon: CircleCheck, box: 'border-good/30 bg-good/5' },
  warn: { icon: TriangleAlert, box: 'border-warn/30 bg-warn/5' },
  bad: { icon: Ban, box: 'border-bad/30 bg-bad/5' },
  busy: { icon: LoaderCircle, box: 'border-accent/30 bg-accent/5' },
  quiet: { icon: Info, box: '' },
}

export interface NoticeProps {
  tone: Tone
  message: string
  hint?: string
  /** The buttons that lead to the next step. */
  children?: ReactNode
}

export function Notice({ tone, message, hint, children }: NoticeProps): ReactNode {
  const { icon: Icon, box } = looks[tone]
  return (
    <div
      role={tone === 'bad' ? 'alert' : undefined}
      className={clsx('flex gap-2 rounded-lg border p-3', box)}
    >
      <Icon className={clsx('mt-0.5', toneText[tone], tone === 'busy' && 'motion-safe:animate-spin')} />
      <div className="min-w-0 flex-1 space-y-1">
        <Prose text={message} className="block font-medium" />
        {hint && <Prose text={hint} className="block text-muted" />}
        <div className="flex flex-wrap gap-2 pt-1.5 empty:hidden">{children}</div>
      </div>
    </div>
  )
}

export function ProblemNotice({
  problem,
  children,
}: {
  problem: Problem | undefined
  children?: ReactNode
}): ReactNode {
  return (
    problem && (
      <Notice tone="bad" {...sayProblem(problem)}>
        {children}
        <NextSteps problem={problem} />
      </Notice>
    )
  )
}

export function Warnings({ warnings }: { warnings: readonly string[] }): ReactNode {
  if (warnings.length === 0) return null
  return (
    <ul className="space-y-1 text-xs text-warn">
      {warnings.map((warning, index) => (
        <li key={index} className="flex gap-1.5">
          <TriangleAlert className="mt-0.5 size-3" />
          <Prose text={warning} />
        </li>
      ))}
    </ul>
  )
}
