import { setTimeout as sleep } from 'node:timers/promises'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Wording } from '#shared/i18n/translatable.ts'
import { type Credential, hasExpired, toCredential, tokenStamp, withoutRefreshToken } from './credential.ts'
import { discover } from './discovery.ts'
import { isForeign } from './issuer.ts'
import type { Login } from './login.ts'
import type { Parts } from './parts.ts'
import { unreachable } from './requests.ts'
import { TokenEndpoint } from './token-endpoint.ts'

/** How long Grok gets to save a token that it was issued just before ours was turned down. */
const graceMs = 1500
const pollMs = 100

/**
 * Yields a successor to `stale`: one that another process has saved, or else a new one. Throws `needs-auth`
 * if there will never be one; after any other error the same tokens are worth another try.
 */
export function refresh(parts: Parts, login: Login, stale: Credential): Promise<Credential> {
  return parts.file.withRefreshLock(login, async () => {
    const current = await parts.file.readLocked(login)
    const usable = current && tokenStamp(current) !== tokenStamp(stale) && !hasExpired(current, Date.now())
    const next = !current || usable ? current : await spend(parts, login, current)
    if (!next) throw needsAuth(msg('You have signed out of `{name}`.', { name: login.name }))
    return next
  })
}

export function needsAuth(reason: Wording): GatehouseError {
  return new GatehouseError('needs-auth', reason)
}

async function spend(parts: Parts, login: Login, current: Credential): Promise<Credential | undefined> {
  const { fetch, file, clients, challenges } = parts
  const refreshToken = current.token_response.refresh_token
  if (!refreshToken) throw needsAuth(msg('The sign-in to `{name}` has ended.', { name: login.name }))

  const authority = await discover(fetch, login, await challenges.latest(login))
  if (isForeign(authority, current.issuer)) {
    if (!authority.metadata) throw unreachable(login.url, msg('does not say who issues its tokens'))
    throw needsAuth(msg('`{name}` has moved to another authorization server.', { name: login.name }))
  }
  const answer = await new TokenEndpoint(fetch, authority, await clients.of(login, current)).refresh(
    refreshToken,
  )

  // Whatever else has been saved meanwhile is newer than what we started from, and stays.
  const isCurrent = (saved: Credential | undefined): saved is Credential =>
    saved !== undefined && tokenStamp(saved) === tokenStamp(current)
  if (answer.granted) {
    const grant = {
      clientId: current.client_id,
      issuer: authority.metadata?.issuer,
      scopes: current.granted_scopes,
    }
    const renewed = toCredential(answer.tokens, grant, Date.now())
    return file.update(login, (saved) => (isCurrent(saved) ? renewed : saved))
  }

  // Other errors may be about our settings, and the token may still work for a process with better ones.
  if (answer.code === 'invalid_grant') {
    for (let waited = 0; waited < graceMs && isCurrent(await file.read(login)); waited += pollMs)
      await sleep(pollMs)
    const left = await file.update(login, (saved) => (isCurrent(saved) ? withoutRefreshToken(saved) : saved))
    if (!isCurrent(left)) return left
  }
  throw needsAuth(
    msg('The sign-in to `{name}` could not be renewed ({reason}).', {
      name: login.name,
      reason: answer.reason,
    }),
  )
}
