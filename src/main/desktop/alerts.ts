import { type Activity, grantTarget, isOutsideGrant } from '#shared/activity.ts'
import { label, routeTo } from './label.ts'
import type { Texts } from './texts.ts'
import type { ServerState } from './tray-status.ts'

export interface Alert {
  title: string
  body: string
  route: string
}

/** By server id, the trouble that the user has been told of. */
export type Told = ReadonlyMap<string, 'needs-auth' | 'unavailable'>

/**
 * One alert for all that newly waits for the user. A server that is still being retried waits for nobody, and
 * one that fails in the same way again is news only if it has worked, or been switched off, in between.
 */
export function serverAlert(
  before: Told,
  servers: readonly ServerState[],
  texts: Texts,
): { told: Told; alert?: Alert } {
  const told = new Map<string, 'needs-auth' | 'unavailable'>()
  for (const { id, connection } of servers) {
    if (connection.state === 'ready' || connection.state === 'disabled') continue
    const underWay = connection.state === 'initializing' || ('retry' in connection && connection.retry)
    const trouble = underWay ? before.get(id) : connection.state
    if (trouble) told.set(id, trouble)
  }
  const news = servers.filter(({ id }) => told.has(id) && told.get(id) !== before.get(id))
  const [first] = news
  if (!first) return { told }
  if (news.length > 1) {
    const body = label(news.map(({ name }) => name).join(', '), 200)
    return { told, alert: { title: texts.needAttention(news.length), body, route: 'servers' } }
  }
  const { id, name, connection } = first
  const words =
    connection.state === 'unavailable'
      ? { title: texts.gaveUp(label(name)), body: label(connection.cause.message, 200) }
      : { title: texts.needsSignIn(label(name)), body: texts.signInHint }
  return { told, alert: { ...words, route: routeTo('servers', id) } }
}

/** Any program with the user's shell can grant trust, so no such grant goes unmentioned. */
export function grantAlerts(entries: readonly Activity[], texts: Texts): Alert[] {
  return entries.filter(isOutsideGrant).map((grant) => {
    const { kind, subject } = grant
    const [name, target] = [label(subject), grantTarget(grant)]
    // The notice at the top of every screen has the button that revokes a folder's trust.
    if (target === 'folder') return { title: texts.granted(name), body: texts.undoHint, route: 'activity' }
    if (target === 'server')
      return { title: texts.toolsAllowed(name), body: texts.undoHint, route: routeTo('servers', subject) }
    const title = kind === 'update' ? texts.versionChanged(name) : texts.granted(name)
    return { title, body: texts.grantedHint, route: routeTo('trust', subject) }
  })
}
