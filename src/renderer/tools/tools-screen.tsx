import { Wrench } from 'lucide-react'
import { memo, type ReactNode, useDeferredValue } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { Tool } from '#shared/tools.ts'
import { switchActions } from '../bulk/switches.ts'
import { useHost } from '../host/mirror.ts'
import { useLanguage } from '../i18n/language.ts'
import { formatNumber, listOf, t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { filterChoices, Select } from '../widgets/fields.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, NoMatches } from '../widgets/loaded.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Screen } from '../widgets/screen.tsx'
import { SearchBox } from '../widgets/search-box.tsx'
import { type Column, Table } from '../widgets/table.tsx'
import { AudienceBadges, audiences, isOfferedToModel, ToolSwitch } from './audience.tsx'
import { ToolChangesNotice } from './changes.tsx'
import { RuleCell } from './rules.tsx'
import { ToolDetail } from './tool-detail.tsx'
import { useSelectedTool } from './use-selected-tool.ts'
import { useToolSearch } from './use-tool-search.ts'

const noFilters = { query: '', server: '', audience: '' }

const columns: Column<Tool>[] = [
  { title: 'Audience', className: 'w-36 @max-xl:w-24', cell: (tool) => <AudienceBadges tool={tool} /> },
  { title: 'Rule', className: 'w-32 pr-2 @max-xl:w-20', cell: (tool) => <RuleCell tool={tool} /> },
  {
    title: 'Tokens',
    className: 'w-20 pr-6 text-right text-muted tabular-nums @max-xl:hidden',
    cell: ({ tokens }) => `~${formatNumber(tokens)}`,
  },
  { title: 'On', className: 'w-11', cell: (tool) => <ToolSwitch tool={tool} /> },
]

const toolActions = switchActions('tools.setEnabled', ({ id }: Tool, enabled) => ({ tool: id, enabled }))

export function ToolsScreen(): ReactNode {
  // Servers can change their tools many times a second. Deferred, the list is drawn in slices that yield to input.
  return <ToolList tools={useDeferredValue(useHost((state) => state.tools))} />
}

const ToolList = memo(function ToolList({ tools }: { tools: readonly Tool[] }): ReactNode {
  useLanguage()
  const selected = useSelectedTool(tools)
  const detail = selected && <ToolDetail key={selected.id} tool={selected} />
  const servers = filterChoices(
    t('All servers'),
    tools.map(({ server }) => server),
  )
  const [filters, setFilters] = useFilters('tools', noFilters, { server: servers })
  const { found, problem } = useToolSearch(tools, filters.query)
  const audience = audiences.find(({ value }) => value === filters.audience)
  const rows = found.filter(
    (tool) => (!filters.server || tool.server === filters.server) && (audience?.includes(tool) ?? true),
  )

  if (tools.length === 0) {
    return (
      <Screen
        title={t('Tools')}
        summary={t('What a model can call.')}
        notices={<Discovering />}
        detail={detail}
      >
        <Empty
          icon={Wrench}
          title={t('No tools yet')}
          text={t('A server’s tools appear here as soon as it is Ready.')}
        >
          <Button onClick={() => goTo('servers')}>{t('Go to Servers')}</Button>
        </Empty>
      </Screen>
    )
  }
  return (
    <Screen
      title={t('Tools')}
      summary={summarise(tools)}
      actions={
        <>
          <Button onClick={() => openDialog('costs')}>{t('Cost and use…')}</Button>
          <Button onClick={() => openDialog('rules')}>{t('Rules…')}</Button>
        </>
      }
      filters={
        <>
          <SearchBox
            label={t('Search tools')}
            value={filters.query}
            onChange={(query) => setFilters({ ...filters, query })}
          />
          <Select
            aria-label={t('Server')}
            className="max-w-44"
            choices={servers}
            value={filters.server}
            onChange={(server) => setFilters({ ...filters, server })}
          />
          <Select
            aria-label={t('Audience')}
            choices={[
              { value: '', label: t('Any audience') },
              ...audiences.map(({ value, label }) => ({ value, label: t(label) })),
            ]}
            value={filters.audience}
            onChange={(chosen) => setFilters({ ...filters, audience: chosen })}
          />
        </>
      }
      notices={
        <>
          <Discovering />
          {!selected && <ToolChangesNotice server={filters.server || undefined} />}
          <ProblemNotice problem={problem} />
        </>
      }
      detail={detail}
    >
      {rows.length === 0 ? (
        <NoMatches onClear={() => setFilters(noFilters)} />
      ) : (
        <Table
          view={filters}
          label={t('Tools')}
          rows={rows}
          selected={selected}
          subject={{ title: t('Tool'), name: ({ id }) => id, note: ({ description }) => description }}
          columns={columns}
          bulk={{ all: tools, actions: toolActions }}
        />
      )}
    </Screen>
  )
})

function summarise(tools: readonly Tool[]): string {
  const offered = tools.filter(isOfferedToModel)
  const cost = offered.reduce((sum, { tokens }) => sum + tokens, 0)
  return t(
    'A model can call {offered} of {total} [tool|tools]. Listing them costs about {cost} [token|tokens].',
    { offered: offered.length, total: tools.length, cost },
  )
}

function Discovering(): ReactNode {
  const starting = useHost(
    useShallow(({ servers }) =>
      servers.filter(({ connection }) => connection.state === 'initializing').map(({ name }) => name),
    ),
  )
  if (starting.length === 0) return null
  const who = starting.length > 3 ? t('{count} servers', { count: starting.length }) : listOf(starting)
  return (
    <Notice tone="busy" message={t('Still discovering the tools of {who}. This list may grow.', { who })} />
  )
}
