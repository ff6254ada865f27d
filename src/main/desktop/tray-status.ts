import type { Activity } from '#shared/activity.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { grantAlerts } from './alerts.ts'
import { label, routeTo } from './label.ts'
import type { Texts } from './texts.ts'

const maxRows = 8

export type ServerState = Pick<ServerStatus, 'id' | 'name' | 'connection'>

export interface TrayStatus {
  headline: string
  /** The grants made outside the window, and the servers that are in trouble. */
  rows: { label: string; route: string }[]
}

export function trayStatus(
  servers: readonly ServerState[],
  texts: Texts,
  grants: readonly Activity[] = [],
): TrayStatus {
  const inState = (...states: string[]): ServerState[] =>
    servers.filter(({ connection }) => states.includes(connection.state))
  const enabled = servers.length - inState('disabled').length
  const rows = inState('needs-auth', 'unavailable').map(({ id, name, connection }) => ({
    label: `${label(name, 40)}: ${texts.states[connection.state]}`,
    route: routeTo('servers', id),
  }))
  const granted = grantAlerts(grants, texts).map(({ title, route }) => ({ label: title, route }))
  return {
    headline: enabled === 0 ? texts.noServers : texts.ready(inState('ready').length, enabled),
    rows: [...shortened(granted, 'activity', texts), ...shortened(rows, 'servers', texts)],
  }
}

function shortened(rows: TrayStatus['rows'], route: string, texts: Texts): TrayStatus['rows'] {
  if (rows.length <= maxRows) return rows
  return [...rows.slice(0, maxRows - 1), { label: texts.more(rows.length - maxRows + 1), route }]
}
