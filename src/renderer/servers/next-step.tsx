import type { ReactNode } from 'react'
import type { Hold, ServerStatus } from '#shared/servers.ts'
import { act, reported } from '../host/bridge.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { showProject } from '../project/project.tsx'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { SignInButton } from './account.tsx'

interface NextStepProps {
  server: ServerStatus
}

/** The one thing that would get a server going, if there is one. */
export function NextStep({ server }: NextStepProps): ReactNode {
  const { connection } = server
  if (server.signingIn || connection.state === 'needs-auth') return <SignInButton server={server} />
  if (connection.state === 'disabled') return <Release server={server} hold={connection.hold} />
  if (connection.state !== 'unavailable') return null
  return (
    <Button small onClick={() => void act('servers.restart', { server: server.id })}>
      {connection.retry ? t('Retry now') : t('Retry')}
    </Button>
  )
}

function Release({ server, hold }: NextStepProps & { hold: Hold }): ReactNode {
  switch (hold.kind) {
    case 'import':
      return <ImportButton server={server} />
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

function ImportButton({ server }: NextStepProps): ReactNode {
  const task = useTask('servers.import', server.id)
  return (
    <Button small busy={task.running} onClick={() => void task.run({ server: server.id }).then(reported)}>
      {t('Import')}
    </Button>
  )
}
