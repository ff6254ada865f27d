import { useShallow } from 'zustand/react/shallow'
import type { Cost, Costs } from '#shared/costs.ts'
import { useHost } from '../host/mirror.ts'
import { type Query, useQuery } from '../host/use-query.ts'
import { formatNumber } from '../i18n/translate.ts'

/** Estimated again whenever a switch, a rule or a server changes. */
export function useCosts(days?: number): Query<Costs> {
  const revision = useHost(useShallow(({ workspace, servers, tools }) => [workspace, servers, tools]))
  return useQuery('costs.estimate', { days }, revision)
}

export function formatTokens({ tokens, uncounted = [] }: Pick<Cost, 'tokens'> & Partial<Cost>): string {
  return `~${formatNumber(tokens)}${uncounted.length > 0 ? '+' : ''}`
}
