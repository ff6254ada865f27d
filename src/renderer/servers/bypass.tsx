import type { ReactNode } from 'react'
import type { ServerStatus } from '#shared/servers.ts'
import { act } from '../host/bridge.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'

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
