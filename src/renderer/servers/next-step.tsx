import type { ReactNode } from 'react'
import { type Hold, isOwnSource, type ServerStatus } from '#shared/servers.ts'
import { act } from '../host/bridge.ts'
import { t } from '../i18n/translate.ts'
import { showProject } from '../project/project.tsx'
import { goTo, showTab } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { SignInButton } from './account.tsx'
import { showImport } from './import-dialog.tsx'

interface NextStepProps {
  server: ServerStatus
}

/** The one thing that would get a server going, if there is one. */
export function NextStep({ server }: NextStepProps): ReactNode {
  const { connection } = server
  if (server.signingIn || connection.state === 'needs-auth') return <SignInButton server={server} />
  if (connection.state === 'disabled') return <Release server={server} hold={connection.hold} />
  if (connection.state !== 'unavailable') return null
  // An entry that cannot be read has no transport, and no retry would change that.
  if (!server.transport && isOwnSource(server.source))
    return (
      <Button small onClick={() => openSettings(server)}>
        {t('Repair')}
      </Button>
    )
  return (
    <Button small onClick={() => void act('servers.restart', { server: server.id })}>
      {connection.retry ? t('Retry now') : t('Retry')}
    </Button>
  )
}

function openSettings({ id }: ServerStatus): void {
  goTo('servers', id)
  showTab('Settings')
}

function Release({ server, hold }: NextStepProps & { hold: Hold }): ReactNode {
  switch (hold.kind) {
    case 'import':
      return (
        <Button small onClick={() => showImport({ server: server.id })}>
          {t('Import')}
        </Button>
      )
    case 'plugin':
      return (
        <Button small onClick={() => goTo('trust', server.source.pluginId)}>
          {t('Review')}
        </Button>
      )
    case 'project':
      return (
        <Button small onClick={showProject}>
          {t('Review')}
        </Button>
      )
    case 'folder':
      return (
        !server.mode.shared && (
          <Button small onClick={showProject}>
            {t('Project…')}
          </Button>
        )
      )
    case 'unconfigured':
      return (
        <Button
          small
          onClick={() =>
            server.source.pluginId && !server.setup
              ? goTo('plugins', server.source.pluginId)
              : goTo('servers', server.id)
          }
        >
          {t('Set up')}
        </Button>
      )
    case 'off':
    case 'policy':
      return null
  }
}
