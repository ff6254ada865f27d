import { Download, History } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { folderName } from '../project/project.tsx'
import { openDialog } from '../shell/dialogs.ts'
import { goTo, useSelected } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { choicesFrom, Select } from '../widgets/fields.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, Loaded, NoMatches } from '../widgets/loaded.tsx'
import { Screen } from '../widgets/screen.tsx'
import { SearchBox } from '../widgets/search-box.tsx'
import { Status } from '../widgets/status.tsx'
import { type Column, Note, Table } from '../widgets/table.tsx'
import { dayOf, timeOfDay } from '../widgets/time.ts'
import { type Entry, exportActivity, filterEntries, noFilters, useEntries, wholeLog } from './entries.ts'
import { EntryDetail } from './entry-detail.tsx'
import { agentLabel, durationOf, kindLabels, outcomeLooks } from './looks.ts'

const pageLength = 1000

const columns: Column<Entry>[] = [
  {
    title: 'By',
    className: 'w-36 truncate pr-2 @max-2xl:hidden @4xl:w-48',
    cell: ({ agent, project }) => (
      <>
        {visible(agentLabel(agent))}
        {project && <Note text={folderName(project)} />}
      </>
    ),
  },
  {
    title: 'Outcome',
    className: 'w-28 pr-2 @4xl:w-36',
    cell: ({ outcome, durationMs }) => (
      <>
        <Status {...outcomeLooks[outcome]} />
        {durationMs !== undefined && <Note text={durationOf(durationMs)} />}
      </>
    ),
  },
  {
    title: 'When',
    className: 'w-28 tabular-nums',
    cell: ({ at }) => (
      <>
        {timeOfDay(at)}
        <Note text={dayOf(at)} />
      </>
    ),
  },
]

export function ActivityScreen(): ReactNode {
  const [paged, setPaged] = useState(pageLength)
  const [filters, setFilters] = useFilters('activity', noFilters)
  const filtered = Object.values(filters).some(Boolean)
  // The window filters, since only it knows the words that it shows.
  const limit = filtered ? wholeLog : paged
  const { entries, query } = useEntries(limit)
  const selected = useSelected('activity', entries)
  const rows = filterEntries(entries, filters)
  const outcomes = Object.entries(outcomeLooks).map(([value, { label }]) => ({ value, label: t(label) }))

  return (
    <Screen
      title={t('Activity')}
      summary={
        filtered && query.outcome
          ? t('{shown} of {total} [entry|entries] in the log.', { shown: rows.length, total: entries.length })
          : t('Calls, hooks, grants, installs and sign-ins, newest first.')
      }
      actions={
        <>
          <Button onClick={() => openDialog('costs')}>{t('Cost and use…')}</Button>
          <Button icon={Download} disabled={rows.length === 0} onClick={() => void exportActivity(filters)}>
            {t('Export…')}
          </Button>
        </>
      }
      filters={
        (filtered || entries.length > 0) && (
          <>
            <SearchBox
              label={t('Filter activity')}
              value={filters.query}
              onChange={(words) => setFilters({ ...filters, query: words })}
            />
            <Select
              aria-label={t('Kind')}
              choices={choicesFrom<string>({ '': 'All kinds', ...kindLabels })}
              value={filters.kind}
              onChange={(kind) => setFilters({ ...filters, kind })}
            />
            <Select
              aria-label={t('Outcome')}
              choices={[{ value: '', label: t('Any outcome') }, ...outcomes]}
              value={filters.outcome}
              onChange={(outcome) => setFilters({ ...filters, outcome })}
            />
          </>
        )
      }
      detail={selected && <EntryDetail key={selected.id} entry={selected} />}
    >
      {rows.length > 0 ? (
        <Table
          view={filters}
          label={t('Activity')}
          rows={rows}
          selected={selected}
          subject={{
            title: t('What'),
            name: ({ subject }) => subject,
            note: ({ kind, plugin, detail }) =>
              [t(kindLabels[kind]), kind === 'hook' && plugin, detail].filter(Boolean).join(' · '),
          }}
          columns={columns}
        />
      ) : (
        <div className="flex flex-1 flex-col px-5">
          <Loaded query={query}>
            {({ length }) =>
              length > 0 ? (
                <NoMatches onClear={() => setFilters(noFilters)} />
              ) : (
                <Empty
                  icon={History}
                  title={t('Nothing has happened yet')}
                  text={t(
                    'Calls that pass through Gatehouse appear here as they end, with your grants, installs and sign-ins.',
                  )}
                >
                  <Button onClick={() => goTo('agents')}>{t('Connect an agent')}</Button>
                </Empty>
              )
            }
          </Loaded>
        </div>
      )}
      {entries.length >= limit && (
        <div className="flex items-center justify-between gap-3 border-t px-5 py-2 text-xs text-muted">
          {t('Only the latest {count} entries are loaded.', { count: limit })}
          <Button small className="text-ink" onClick={() => setPaged(limit * 3)}>
            {t('Load older')}
          </Button>
        </div>
      )}
    </Screen>
  )
}
