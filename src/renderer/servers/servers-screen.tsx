import { Plus, Server } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ServerStatus } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { serverActions } from '../bulk/servers.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { goTo, useSelected } from '../shell/navigation.ts'
import { Welcome } from '../shell/welcome.tsx'
import { UpdatesButton } from '../updates/updates-button.tsx'
import { Button } from '../widgets/button.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, NoMatches } from '../widgets/loaded.tsx'
import { Screen } from '../widgets/screen.tsx'
import { matcher, SearchBox } from '../widgets/search-box.tsx'
import { Switch } from '../widgets/switch.tsx'
import { type Column, Dash, Table } from '../widgets/table.tsx'
import { NextStep } from './next-step.tsx'
import { PackageMark, PackageStep } from './package.tsx'
import { AllProcesses } from './processes.tsx'
import { ServerDetail } from './server-detail.tsx'
import { sourceLabel } from './source.ts'
import { StateCell } from './state-cell.tsx'
import { summarise } from './states.ts'

const noFilters = { query: '' }

const columns: Column<ServerStatus>[] = [
  { title: 'State', className: 'w-36 pr-2 @4xl:w-48', cell: (server) => <StateCell server={server} /> },
  {
    title: 'From',
    className: 'w-36 truncate pr-2 text-muted @max-2xl:hidden @4xl:w-48',
    cell: (server) => (
      <>
        <p className="truncate">{visible(sourceLabel(server.source))}</p>
        <PackageMark server={server} />
      </>
    ),
  },
  {
    title: 'Tools',
    className: 'w-12 tabular-nums @max-xl:hidden',
    cell: ({ toolCount }) => toolCount || <Dash />,
  },
  {
    title: 'Next step',
    unheaded: true,
    className: 'w-28 pr-3 text-right',
    cell: (server) =>
      server.connection.state === 'ready' && !server.signingIn ? (
        <PackageStep server={server} />
      ) : (
        <NextStep server={server} />
      ),
  },
  {
    title: 'On',
    className: 'w-11',
    cell: ({ id, name, enabled, source }) =>
      source.kind !== 'agent' && (
        <Switch
          label={t('Enable {name}', { name })}
          checked={enabled}
          onChange={(on) => void act('servers.setEnabled', { server: id, enabled: on })}
        />
      ),
  },
]

export function ServersScreen(): ReactNode {
  const servers = useHost((state) => state.servers)
  const selected = useSelected('servers', servers)
  const [{ query }, setFilters] = useFilters('servers', noFilters)
  const setQuery = (text: string): void => setFilters({ query: text })
  const matches = matcher(query)
  // By name and not by state, so that a row never moves away from under the pointer.
  const rows = servers
    .filter(({ name, target, source }) => matches(name, target, sourceLabel(source)))
    .toSorted((a, b) => a.name.localeCompare(b.name))
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => openDialog('add-server')}>
      {t('Add server')}
    </Button>
  )

  if (servers.length === 0) {
    return (
      <Screen
        title={t('Servers')}
        summary={t('The MCP servers that your agents can use.')}
        notices={<Welcome />}
      >
        <Empty
          icon={Server}
          title={t('No servers yet')}
          text={t('Find one in the Marketplace, paste one from its README, or drop a bundle here.')}
        >
          {add}
          <Button onClick={() => goTo('marketplace')}>{t('Find a server')}</Button>
        </Empty>
        <AllProcesses />
      </Screen>
    )
  }
  return (
    <Screen
      title={t('Servers')}
      summary={summarise(servers)}
      actions={
        <>
          {servers.some((server) => server.package) && <UpdatesButton />}
          {add}
        </>
      }
      filters={<SearchBox label={t('Filter servers')} value={query} onChange={setQuery} />}
      notices={!selected && <Welcome />}
      detail={selected && <ServerDetail key={selected.id} server={selected} />}
    >
      {rows.length === 0 ? (
        <NoMatches onClear={() => setQuery('')} />
      ) : (
        <Table
          label={t('Servers')}
          rows={rows}
          selected={selected}
          subject={{ title: t('Server'), name: ({ name }) => name, note: ({ target }) => target }}
          columns={columns}
          bulk={{ all: servers, actions: serverActions }}
        />
      )}
      <AllProcesses />
    </Screen>
  )
}
