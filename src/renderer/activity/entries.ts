import { useEffect, useMemo, useState } from 'react'
import type { Activity } from '#shared/activity.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { type Query, useQuery } from '../host/use-query.ts'
import { useLanguage } from '../i18n/language.ts'
import { t } from '../i18n/translate.ts'
import { matcher } from '../widgets/search-box.tsx'
import { dayOf, timeOfDay } from '../widgets/time.ts'
import { toast } from '../widgets/toasts.tsx'
import { agentLabel, durationOf, kindLabels, outcomeLooks } from './looks.ts'

export interface Entry extends Activity {
  id: string
}

export const noFilters = { query: '', kind: '', outcome: '' }

/** As a limit, every entry that the log still holds. */
export const wholeLog = Number.MAX_SAFE_INTEGER

const refreshMs = { page: 400, wholeLog: 2000 }

/** Follows the log, but no faster than a person reads: a busy agent adds to it all the time. */
export function useEntries(limit: number): { entries: Entry[]; query: Query<Activity[]> } {
  const [revision, setRevision] = useState(currentRevision)
  const behind = useHost(() => currentRevision() !== revision)
  useEffect(() => {
    if (!behind) return undefined
    const timer = setTimeout(
      () => setRevision(currentRevision()),
      limit === wholeLog ? refreshMs.wholeLog : refreshMs.page,
    )
    return () => clearTimeout(timer)
  }, [behind, revision, limit])
  const query = useQuery('activity.list', { limit }, revision)
  const { latest } = query
  const entries = useMemo(() => (latest?.ok ? identify(latest.value) : []), [latest])
  return { entries, query }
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
    (entry) =>
      (!filters.kind || entry.kind === filters.kind) &&
      (!filters.outcome || entry.outcome === filters.outcome) &&
      (!filters.query || matches(textOf(entry))),
  )
}

// Formatting the dates of a full log is too slow to repeat for each key that is pressed.
const texts = new WeakMap<Activity, { locale: string; text: string }>()

/** All that the list and the details show of an entry, in their words. */
function textOf(entry: Activity): string {
  const { locale } = useLanguage.getState()
  const known = texts.get(entry)
  if (known?.locale === locale) return known.text
  const { at, kind, outcome, subject, agent, project, plugin, commit, detail, durationMs } = entry
  const text = [
    subject,
    t(kindLabels[kind]),
    t(outcomeLooks[outcome].label),
    agentLabel(agent),
    project,
    plugin,
    commit,
    detail,
    durationMs === undefined ? '' : durationOf(durationMs),
    dayOf(at),
    timeOfDay(at),
    entry.arguments && stringifyExact(entry.arguments),
  ].join(' ')
  texts.set(entry, { locale, text })
  return text
}

export async function exportActivity(filters = noFilters): Promise<void> {
  const all = await act('activity.list', { limit: wholeLog })
  if (!all.ok) return
  const saved = await act('desktop.exportActivity', { entries: filterEntries(all.value, filters) })
  if (saved.ok && saved.value)
    toast({ tone: 'good', message: t('Saved to `{file}`.', { file: saved.value }) })
}
