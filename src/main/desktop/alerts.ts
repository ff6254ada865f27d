import { type Activity, grantDetails, grantTarget, isOutsideGrant } from '#shared/activity.ts'
import { messageOf } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { label, routeTo } from './label.ts'
import type { Say } from './texts.ts'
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
  say: Say,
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
    return {
      told,
      alert: {
        title: say(msg('{count} servers need attention', { count: newlyFailing.length })),
        body,
        route: 'servers',
      },
    }
  }
  const { id, name, connection } = first
  const words =
    connection.state === 'unavailable'
      ? {
          title: say(msg('{server} has stopped', { server: label(name) })),
          body: label(say(messageOf(connection.cause)), 200),
        }
      : {
          title: say(msg('{server} needs sign-in', { server: label(name) })),
          body: say('Its tools are unavailable until you sign in.'),
        }
  return { told, alert: { ...words, route: routeTo('servers', id) } }
}

/** Any program with the user's shell can grant trust, so no such grant goes unmentioned. */
export function grantAlerts(entries: readonly Activity[], say: Say): Alert[] {
  return entries.filter(isOutsideGrant).map((grant) => {
    const target = grantTarget(grant)
    const routes = {
      plugin: routeTo('trust', grant.subject),
      server: routeTo('servers', grant.subject),
      rule: 'tools',
      // The notice at the top of every screen has the button that revokes a folder's trust.
      folder: 'activity',
    }
    const body =
      target === 'plugin' && grant.detail !== grantDetails.pluginRights
        ? 'If that was not you, revoke it in Trust.'
        : 'If that was not you, open Gatehouse to undo it.'
    return { title: say(titleOf(grant)), body: say(body), route: routes[target] }
  })
}

function titleOf(grant: Activity): Translatable {
  const { kind, subject, detail } = grant
  const [name, target] = [label(subject), grantTarget(grant)]
  if (kind === 'update') return msg('{plugin} changed version from the command line', { plugin: name })
  if (target === 'rule' || detail === grantDetails.pluginRights || detail === grantDetails.serverRights)
    return msg('{name} was allowed more from outside the window', { name })
  return target === 'server'
    ? msg('Changed tools of {server} were allowed from the command line', { server: name })
    : msg('{plugin} was trusted from the command line', { plugin: name })
}
