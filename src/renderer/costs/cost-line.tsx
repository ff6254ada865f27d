import type { ReactNode } from 'react'
import type { Costs } from '#shared/costs.ts'
import { t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { formatTokens, useCosts } from './use-costs.ts'

/** What one plugin, server, profile or agent adds to a model's context, with the way to all the estimates. */
export function CostLine({ of, id }: { of: Exclude<keyof Costs, 'since'>; id: string }): ReactNode {
  const { latest } = useCosts()
  const cost = latest?.ok ? latest.value[of].find((each) => each.id === id) : undefined
  return (
    cost && (
      <p className="text-muted">
        {t('Adds an estimated {tokens} tokens to a model’s context.', { tokens: formatTokens(cost) })}{' '}
        <button type="button" className="rounded text-accent underline" onClick={() => openDialog('costs')}>
          {t('Compare')}
        </button>
      </p>
    )
  )
}
