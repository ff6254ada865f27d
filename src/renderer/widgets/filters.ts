import { useMemo } from 'react'
import type { ScreenId } from '../shell/navigation.ts'
import { useDraft } from './draft.ts'
import type { Choice } from './fields.tsx'

/**
 * A screen's search and filters, which it finds again on the next visit. A filter whose value is no longer among its
 * `choices` is off, since its menu could not show it.
 */
export function useFilters<Filters extends object>(
  screen: ScreenId,
  none: Filters,
  choices: Partial<Record<keyof Filters, readonly Choice[]>> = {},
): [Filters, (filters: Filters) => void] {
  const [chosen = none, setFilters] = useDraft<Filters>(`filters ${screen}`)
  const lapsed = (Object.keys(choices) as (keyof Filters)[])
    .filter((key) => !choices[key]?.some(({ value }) => value === chosen[key]))
    .join()
  // A table scrolls to its top when it gets another object, so an unchanged one has to stay the same.
  const filters = useMemo(() => {
    const reset = Object.entries(none).filter(([key]) => lapsed.split(',').includes(key))
    return { ...chosen, ...Object.fromEntries(reset) }
  }, [chosen, none, lapsed])
  return [filters, setFilters]
}
