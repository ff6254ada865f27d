import type { Activity } from '#shared/activity.ts'
import { type Label, msg } from '#shared/i18n/translatable.ts'
import type { ConnectionState, ServerStatus } from '#shared/servers.ts'
import { grouped } from '#shared/text.ts'
import { grantAlerts } from './alerts.ts'
import { label, routeTo } from './label.ts'
import type { Say } from './texts.ts'

const stateLabels: Record<ConnectionState, Label> = {
  initializing: 'Initializing',
  ready: 'Ready',
  'needs-auth': 'Needs sign-in',
  unavailable: 'Unavailable',
  disabled: 'Disabled',
}

const maxRows = 8

export type ServerState = Pick<ServerStatus, 'id' | 'name' | 'connection'>

export interface TrayStatus {
  headline: string
  /** The grants made outside the window, and the servers that are in trouble. */
  rows: { label: string; route: string }[]
}

export function trayStatus(
  servers: readonly ServerState[],
  say: Say,
  grants: readonly Activity[] = [],
): TrayStatus {
  const inState = (...states: string[]): ServerState[] =>
    servers.filter(({ connection }) => states.includes(connection.state))
  const enabled = servers.length - inState('disabled').length
  const rows = inState('needs-auth', 'unavailable').map(({ id, name, connection }) => ({
    label: `${label(name, 40)}: ${say(stateLabels[connection.state])}`,
    route: routeTo('servers', id),
  }))
  const granted = grantAlerts(grants, say).map(({ title, route }) => ({ label: title, route }))
  return {
    headline:
      enabled === 0
        ? say('No servers enabled')
        : say(
            msg('{ready} of {of} [server|servers] ready', {
              ready: inState('ready').length,
              of: grouped(enabled),
            }),
          ),
    rows: [...shortened(granted, 'activity', say), ...shortened(rows, 'servers', say)],
  }
}

function shortened(rows: TrayStatus['rows'], route: string, say: Say): TrayStatus['rows'] {
  if (rows.length <= maxRows) return rows
  return [
    ...rows.slice(0, maxRows - 1),
    { label: say(msg('{count} more…', { count: rows.length - maxRows + 1 })), route },
  ]
}
