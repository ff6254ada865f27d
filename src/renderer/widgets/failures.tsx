import type { ReactNode } from 'react'
import type { Failure } from '../host/use-batch.ts'
import { sayProblem, sentences, t } from '../i18n/translate.ts'
import { Notice } from './notice.tsx'
import { Code, Prose } from './text.tsx'

/** Those of many that failed, each with its cause. */
export function Failures({ failures }: { failures: readonly Failure[] }): ReactNode {
  if (failures.length === 0) return null
  return (
    <Notice tone="bad" message={t('{count} could not be done.', { count: failures.length })}>
      <ul className="max-h-28 w-full space-y-1 overflow-y-auto">
        {failures.map(({ name, problem }, at) => {
          const { message, hint } = sayProblem(problem)
          return (
            <li key={at}>
              <Code text={name} className="mr-2 font-semibold" />
              <Prose text={sentences(message, hint)} className="text-muted" />
            </li>
          )
        })}
      </ul>
    </Notice>
  )
}
