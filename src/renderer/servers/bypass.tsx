import type { ReactNode } from 'react'
import type { ServerStatus } from '#shared/servers.ts'
import { act } from '../host/bridge.ts'
import { listOf, t } from '../i18n/translate.ts'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { Notice } from '../widgets/notice.tsx'

/** Says who gets a server's changed tools in spite of Hold, if anyone does. */
export function bypassWarning({ mode, bypassedBy = [] }: ServerStatus): string | undefined {
  if (!mode.holdChanges || bypassedBy.length === 0) return undefined
  return t(
    'Hold is bypassed by {agents}: an agent that loads this server by itself sees every change at once.',
    {
      agents: listOf(bypassedBy),
    },
  )
}

export function RouteButton({ server: { id, source, mode } }: { server: ServerStatus }): ReactNode {
  if (source.kind !== 'user' || mode.routed) return null
  return (
    <Button small onClick={() => void act('servers.setMode', { server: id, mode: { routed: true } })}>
      {t('Route through Gatehouse')}
    </Button>
  )
}

/** Names each agent that runs its own copy of the server. */
export function CopyNotices({ server: { copiedIn = [] } }: { server: ServerStatus }): ReactNode {
  return copiedIn.map(({ agent, name }) => (
    <Notice
      key={agent}
      tone="warn"
      message={t('{name} still runs its own copy, which nothing here switches off or logs.', { name })}
    >
      <Button small onClick={() => goTo('agents', agent)}>
        {t('Move it here…')}
      </Button>
    </Notice>
  ))
}
