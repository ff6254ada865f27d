import { Plus, Puzzle } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { visible } from '#shared/text.ts'
import { pluginActions } from '../bulk/plugins.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { goTo, useSelected } from '../shell/navigation.ts'
import { UpdatesButton } from '../updates/updates-button.tsx'
import { Button } from '../widgets/button.tsx'
import { filterChoices, Select } from '../widgets/fields.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, NoMatches } from '../widgets/loaded.tsx'
import { Screen } from '../widgets/screen.tsx'
import { matcher, SearchBox } from '../widgets/search-box.tsx'
import { Status } from '../widgets/status.tsx'
import { type Column, Dash, Note, Table } from '../widgets/table.tsx'
import { showInstall } from './install-dialog.tsx'
import { describeComponents } from './kinds.ts'
import { PluginDetail } from './plugin-detail.tsx'
import { originOf, scopeLabels } from './provenance.tsx'
import { standingOf, updateLook } from './standing.tsx'

const noFilters = { query: '', scope: '' }

const columns: Column<PluginStatus>[] = [
  {
    title: 'Version',
    className: 'w-20 truncate pr-2 tabular-nums @max-2xl:hidden',
    cell: ({ version }) => (version ? visible(version) : <Dash />),
  },
  {
    title: 'From',
    className: 'w-36 pr-3 @3xl:w-48',
    cell: (plugin) => (
      <>
        {t(scopeLabels[plugin.scope])}
        <Note text={originOf(plugin)} />
      </>
    ),
  },
  {
    title: 'State',
    className: 'w-36',
    cell: (plugin) => (
      <div className="flex flex-col">
        <Status {...standingOf(plugin)} />
        {plugin.update && <Status {...updateLook} className="text-xs" />}
      </div>
    ),
  },
]

export function PluginsScreen(): ReactNode {
  const plugins = useHost(({ workspace }) => workspace.plugins)
  const selected = useSelected('plugins', plugins)
  const scopes = filterChoices(
    t('All scopes'),
    plugins.map(({ scope }) => t(scopeLabels[scope])),
  )
  const [filters, setFilters] = useFilters('plugins', noFilters, { scope: scopes })
  const matches = matcher(filters.query)
  const rows = plugins
    .filter(({ name, description, origin }) => matches(name, description, origin))
    .filter(({ scope }) => !filters.scope || t(scopeLabels[scope]) === filters.scope)
    .toSorted((a, b) => a.name.localeCompare(b.name))
  const updates = plugins.filter(({ update }) => update).length
  const install = (
    <Button icon={Plus} onClick={() => showInstall()}>
      {t('Install from…')}
    </Button>
  )

  if (plugins.length === 0) {
    return (
      <Screen title={t('Plugins')} summary={t('What you have, and where it is from.')}>
        <Empty
          icon={Puzzle}
          title={t('No plugins yet')}
          text={t(
            'Install one from a marketplace, a git URL or a folder. Those that Grok or Claude Code installed appear here too.',
          )}
        >
          <Button variant="primary" onClick={() => goTo('marketplace')}>
            {t('Browse plugins')}
          </Button>
          {install}
        </Empty>
      </Screen>
    )
  }
  return (
    <Screen
      title={t('Plugins')}
      summary={
        t('{count} [plugin|plugins]', { count: plugins.length }) +
        (updates > 0 ? ` · ${t('{count} [update|updates] to review', { count: updates })}` : '')
      }
      actions={
        <>
          <UpdatesButton />
          {install}
        </>
      }
      filters={
        <>
          <SearchBox
            label={t('Filter plugins')}
            value={filters.query}
            onChange={(query) => setFilters({ ...filters, query })}
          />
          <Select
            aria-label={t('Scope')}
            choices={scopes}
            value={filters.scope}
            onChange={(scope) => setFilters({ ...filters, scope })}
          />
        </>
      }
      detail={selected && <PluginDetail key={selected.id} plugin={selected} />}
    >
      {rows.length === 0 ? (
        <NoMatches onClear={() => setFilters(noFilters)} />
      ) : (
        <Table
          label={t('Plugins')}
          rows={rows}
          selected={selected}
          subject={{
            title: t('Plugin'),
            name: ({ name }) => name,
            note: ({ description, components }) => description ?? describeComponents(components),
          }}
          columns={columns}
          bulk={{ all: plugins, actions: pluginActions }}
        />
      )}
    </Screen>
  )
}
