import { useEffect, useMemo, useState } from 'react'
import type { Activity } from '#shared/activity.ts'
import { useHost } from '../host/mirror.ts'
import { type Query, useQuery } from '../host/use-query.ts'
import { matcher } from '../widgets/search-box.tsx'
import { agentLabel } from './looks.ts'

export interface Entry extends Activity {
  id: string
}

export const noFilters = { query: '', kind: '', outcome: '' }

const refreshMs = 400

/** Follows the log, but no faster than a person reads: a busy agent adds to it all the time. */
export function useEntries(limit: number): { entries: Entry[]; query: Query<Activity[]> } {
  const [revision, setRevision] = useState(currentRevision)
  const behind = useHost(() => currentRevision() !== revision)
  useEffect(() => {
    if (!behind) return undefined
    const timer = setTimeout(() => setRevision(currentRevision()), refreshMs)
    return () => clearTimeout(timer)
  }, [behind, revision])
  const query = useQuery('activity.list', { limit }, revision)
  const { latest } = query
  const entries = useMemo(() => (latest?.ok ? identify(latest.value) : []), [latest])
  return { entries, query: { ...query, outcome: latest } }
}

function currentRevision(): number {
  return useHost.getState().revisions.activity ?? 0
}

/** Entries of one millisecond are counted from the oldest, so that a selection stays put as more arrive. */
function identify(newestFirst: readonly Activity[]): Entry[] {
  const seen = new Map<number, number>()
  return newestFirst
    .toReversed()
    .map((entry) => {
      const nth = (seen.get(entry.at) ?? 0) + 1
      seen.set(entry.at, nth)
      return { ...entry, id: `${entry.at}-${nth}` }
    })
    .toReversed()
}

export function filterEntries<Item extends Activity>(
  entries: readonly Item[],
  filters: typeof noFilters,
): Item[] {
  const matches = matcher(filters.query)
  return entries.filter(
    ({ kind, outcome, subject, agent, project, plugin, detail }) =>
      (!filters.kind || kind === filters.kind) &&
      (!filters.outcome || outcome === filters.outcome) &&
      matches(subject, agentLabel(agent), project, plugin, detail),
  )
}
