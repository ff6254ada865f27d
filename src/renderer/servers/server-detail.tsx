import { RotateCw, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { isOwnSource, type ServerStatus } from '#shared/servers.ts'
import { act } from '../host/bridge.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { confirmThen } from '../widgets/confirm.tsx'
import { Detail, DetailTabs } from '../widgets/detail.tsx'
import { ServerLog } from './log.tsx'
import { Modes } from './modes.tsx'
import { Offerings } from './offerings.tsx'
import { Overview } from './overview.tsx'
import { Settings } from './settings.tsx'

export function confirmRemove(server: ServerStatus): void {
  const { id, name, source } = server
  confirmThen({
    title: t('Remove {name}?', { name }),
    consequence: t(
      'It stops now, and its entry is deleted from `{file}`. To keep its settings, switch it off instead.',
      { file: source.file },
    ),
    verb: t('Remove'),
    command: 'servers.remove',
    input: { server: id },
  })
}

export function ServerDetail({ server }: { server: ServerStatus }): ReactNode {
  const { id, name, transport, source, connection } = server
  return (
    <Detail
      title={name}
      tag={transport}
      actions={
        <>
          {connection.state !== 'disabled' && (
            <Button icon={RotateCw} onClick={() => void act('servers.restart', { server: id })}>
              {transport === 'http' ? t('Reconnect') : t('Restart')}
            </Button>
          )}
          {isOwnSource(source) && (
            <Button variant="danger" icon={Trash2} className="ml-auto" onClick={() => confirmRemove(server)}>
              {t('Remove…')}
            </Button>
          )}
        </>
      }
    >
      <DetailTabs
        tabs={{
          Overview: <Overview server={server} />,
          Tools: <Offerings server={server} />,
          Log: <ServerLog server={id} />,
          Settings: (
            <>
              <Modes server={server} />
              <Settings server={server} />
            </>
          ),
        }}
      />
    </Detail>
  )
}
