import { type ReactNode, useEffect } from 'react'
import type { AgentStatus } from '#shared/agents.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { useSelected } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { Screen } from '../widgets/screen.tsx'
import { Status } from '../widgets/status.tsx'
import { focusDetail } from '../widgets/table-focus.ts'
import { type Column, Note, Table } from '../widgets/table.tsx'
import { AgentDetail } from './agent-detail.tsx'
import { ConnectButton } from './connect-dialog.tsx'
import { OtherClients } from './other-clients.tsx'
import { ReloadNotices } from './reload-notices.tsx'
import { lookOf } from './states.ts'

/** The last row has no agent: it stands for every client that we have no adapter for. */
interface Row {
  id: string
  agent?: AgentStatus
}

const columns: Column<Row>[] = [
  {
    title: 'State',
    className: 'w-38 pr-2 @4xl:w-48',
    cell: ({ agent }) => agent && <StateCell agent={agent} />,
  },
  {
    title: 'Gets',
    className: 'w-40 text-muted @max-2xl:hidden',
    cell: ({ agent }) => (agent?.takesPlugins ? t('Servers and plugins') : t('Servers')),
  },
  {
    title: 'Next step',
    unheaded: true,
    className: 'w-30 pr-2 text-right',
    cell: ({ agent }) =>
      agent && (agent.detected || agent.connected) && <ConnectButton small agent={agent} />,
  },
]

export function AgentsScreen(): ReactNode {
  const agents = useHost(({ workspace }) => workspace.agents)
  const rows: Row[] = [
    ...agents
      .toSorted((a, b) => Number(b.detected) - Number(a.detected))
      .map((agent) => ({ id: agent.id, agent })),
    { id: 'other' },
  ]
  const selected = useSelected('agents', rows)
  const found = agents.filter(({ detected }) => detected).length
  const connected = agents.filter((agent) => agent.connected).length

  // Choosing an agent in the palette replaces the panel, and with it whatever had the focus.
  useEffect(() => {
    if (selected?.id && document.activeElement === document.body) focusDetail()
  }, [selected?.id])

  return (
    <Screen
      title={t('Agents')}
      summary={t('{found} found on this computer · {connected} connected', { found, connected })}
      actions={
        <>
          <Button onClick={() => openDialog('profiles')}>{t('Profiles…')}</Button>
          <Button onClick={() => openDialog('eject')}>{t('Eject…')}</Button>
        </>
      }
      notices={<ReloadNotices />}
      detail={
        selected &&
        (selected.agent ? <AgentDetail key={selected.id} agent={selected.agent} /> : <OtherClients />)
      }
    >
      <Table
        label={t('Agents')}
        rows={rows}
        selected={selected}
        subject={{
          title: t('Agent'),
          name: ({ agent }) => agent?.name ?? t('Any other client'),
          note: ({ agent }) => agent?.file ?? t('A snippet to paste, or an HTTP address'),
        }}
        columns={columns}
      />
    </Screen>
  )
}

function StateCell({ agent }: { agent: AgentStatus }): ReactNode {
  const importable = agent.importable.filter(({ taken }) => !taken).length
  const { length: warnings } = agent.warnings
  return (
    <>
      <Status {...lookOf(agent)} />
      {agent.reload && !agent.connected ? (
        <Note text={t('Reload it to finish')} />
      ) : warnings > 0 ? (
        <Note text={t('{count} [warning|warnings]', { count: warnings })} />
      ) : (
        importable > 0 && <Note text={t('{count} [server|servers] to import', { count: importable })} />
      )}
    </>
  )
}
