import { type Activity, grantTarget, isOutsideGrant } from '#shared/activity.ts'
import { messageOf } from '#shared/errors.ts'
import { label, routeTo } from './label.ts'
import type { Texts } from './texts.ts'
import type { ServerState } from './tray-status.ts'

export interface Alert {
  title: string
  body: string
  route: string
}

/** By server id, the trouble that the user has been told of. */
export type NotifiedStates = ReadonlyMap<string, 'needs-auth' | 'unavailable'>

/**
 * One alert for all servers that newly need the user. A server that is still being retried raises none. The same
 * failure raises another only if the server has been ready or disabled in between.
 */
export function serverAlert(
  before: NotifiedStates,
  servers: readonly ServerState[],
  texts: Texts,
): { told: NotifiedStates; alert?: Alert } {
  const told = new Map<string, 'needs-auth' | 'unavailable'>()
  for (const { id, connection } of servers) {
    if (connection.state === 'ready' || connection.state === 'disabled') continue
    const underWay = connection.state === 'initializing' || ('retry' in connection && connection.retry)
    const trouble = underWay ? before.get(id) : connection.state
    if (trouble) told.set(id, trouble)
  }
  const newlyFailing = servers.filter(({ id }) => told.has(id) && told.get(id) !== before.get(id))
  const [first] = newlyFailing
  if (!first) return { told }
  if (newlyFailing.length > 1) {
    const body = label(newlyFailing.map(({ name }) => name).join(', '), 200)
    return { told, alert: { title: texts.needAttention(newlyFailing.length), body, route: 'servers' } }
  }
  const { id, name, connection } = first
  const words =
    connection.state === 'unavailable'
      ? { title: texts.gaveUp(label(name)), body: label(texts.say(messageOf(connection.cause)), 200) }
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
