import type { ReactNode } from 'react'
import { type Component, otherHeaderLines } from '#shared/components.ts'
import { visible } from '#shared/text.ts'
import { sayRisk, t } from '../i18n/translate.ts'
import { Warnings } from '../widgets/notice.tsx'
import { Code, Prose } from '../widgets/text.tsx'
import { kindLooks } from './kinds.ts'

interface ComponentCardProps {
  component: Component
  /** A switch or a status, beside the title. */
  aside?: ReactNode
  children?: ReactNode
}

export function ComponentCard({ component, aside, children }: ComponentCardProps): ReactNode {
  const { kind, name, description, preApproves, runs, variables, risks } = component
  const header = otherHeaderLines(component)
  const { title, icon: Icon } = kindLooks[kind]
  return (
    <li className="space-y-1.5 rounded-lg border px-3 py-2.5">
      <div className="flex items-start gap-2">
        <Icon className="mt-0.75 text-muted" />
        <p className="min-w-0 flex-1 font-semibold wrap-anywhere">
          {t(title)} · {visible(name)}
        </p>
        {aside}
      </div>
      {description && <Prose text={description} className="line-clamp-3 text-xs text-muted" />}
      {preApproves && (
        <p className="text-xs text-warn">
          {t('Pre-approves')} <Code text={preApproves} />
        </p>
      )}
      {header.length > 0 && <Code text={header.join('\n')} className="block text-muted" />}
      {runs && <Code text={runs} className="block rounded bg-sunken px-2 py-1.5" />}
      {variables.length > 0 && (
        <p className="text-xs text-muted">
          {t('Reads')} <Code text={variables.join(', ')} />
        </p>
      )}
      <Warnings warnings={risks.map(sayRisk)} />
      {children}
    </li>
  )
}
