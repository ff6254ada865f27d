import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { sayProblem, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { NextSteps } from '../widgets/next-steps.tsx'
import { Prose } from '../widgets/text.tsx'

export function FileProblems(): ReactNode {
  const problems = useHost(({ workspace }) => workspace.problems)
  const missingProject = useHost(({ workspace }) => workspace.missingProject)
  if (problems.length === 0) return null
  return (
    <section
      aria-label={t('Files that could not be read')}
      className="flex max-h-32 shrink-0 items-start gap-2.5 overflow-y-auto border-b bg-warn/8 px-5 py-2.5"
    >
      <TriangleAlert className="mt-0.5 text-warn" />
      <div role="alert" className="min-w-0 flex-1 space-y-1.5">
        {problems.map((problem, index) => {
          const { message, hint } = sayProblem(problem)
          return (
            <div key={index} className="flex items-start gap-2.5">
              <p className="min-w-0 flex-1">
                <Prose text={message} /> {hint && <Prose text={hint} className="text-muted" />}
              </p>
              <NextSteps problem={problem} />
            </div>
          )
        })}
      </div>
      {missingProject !== undefined && (
        <Button small onClick={() => void act('project.open', { folder: null })}>
          {t('Close project')}
        </Button>
      )}
      <Button small onClick={() => void act('host.refresh', {})}>
        {t('Read again')}
      </Button>
    </section>
  )
}
