import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { ErrorCode, Problem } from '#shared/errors.ts'
import { sayProblem, t } from '../i18n/translate.ts'
import { Button, IconButton } from './button.tsx'
import { NextSteps } from './next-steps.tsx'
import { Notice, type NoticeProps } from './notice.tsx'

type Toast = NoticeProps

const mostShown = 3
const lifetimeMs = 5000
/** Asking the same again would get the same answer. */
const finalCodes: ErrorCode[] = ['usage', 'not-found', 'ambiguous', 'conflict', 'too-large', 'needs-auth']

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }))

/** Good news leaves by itself; anything else stays until it has been read. */
export function toast(added: Toast): void {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ message }) => message !== added.message), added].slice(-mostShown),
  }))
  if (added.tone === 'good') setTimeout(() => dismiss(added), lifetimeMs)
}

export function toastProblem(problem: Problem, retry?: () => void): void {
  const children = (
    <>
      <NextSteps problem={problem} />
      {retry && !finalCodes.includes(problem.code) && (
        <Button small onClick={retry}>
          {t('Try again')}
        </Button>
      )}
    </>
  )
  toast({ tone: 'bad', ...sayProblem(problem), children })
}

function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown !== gone) }))
}

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts)
  return (
    <section
      aria-label={t('Notifications')}
      aria-live="polite"
      className="pointer-events-auto fixed bottom-4 left-17 z-50 w-96 space-y-2 wide:left-52"
    >
      {toasts.map((shown) => (
        <div key={shown.message} className="relative rounded-lg bg-raised shadow-lg *:first:pr-10">
          <Notice {...shown}>
            {shown.children && (
              // Taking the next step shows that it has been read.
              <div role="presentation" className="contents" onClick={() => dismiss(shown)}>
                {shown.children}
              </div>
            )}
          </Notice>
          <IconButton
            icon={X}
            label={t('Dismiss')}
            className="absolute top-2 right-2"
            onClick={() => dismiss(shown)}
          />
        </div>
      ))}
    </section>
  )
}
