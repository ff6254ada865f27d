import { attempt, descriptionOf, GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { type Challenge, challengeOf } from './challenge.ts'
import type { Credential } from './credential.ts'
import type { Fetch, Login } from './login.ts'
import type { Parts } from './parts.ts'
import { quote } from './quote.ts'
import { needsAuth } from './refresh.ts'
import type { Tokens } from './tokens.ts'
import { untilAborted } from './waiting.ts'

export function authorizedFetch(
  { fetch, file, challenges, refusals }: Parts,
  tokens: Tokens,
  login: Login,
): Fetch {
  const { origin } = new URL(login.url)
  let admitted = false

  async function send(url: string | URL, init: RequestInit): Promise<Response | Challenge> {
    const response = await fetch(url, init)
    const challenge = challengeOf(response)
    admitted ||= response.ok
    if (!challenge) return response
    await challenges.record(login, challenge, admitted)
    await attempt(() => response.body?.cancel())
    return challenge
  }

  async function sendWith(
    credential: Credential,
    url: string | URL,
    init: RequestInit,
    mayRefresh: boolean,
  ): Promise<Response> {
    const headers = new Headers(init.headers)
    headers.set('authorization', `Bearer ${credential.token_response.access_token}`)
    const reply = await send(url, { ...init, headers })
    if (!('kind' in reply)) return reply

    let refusal = needsAuth(explain(login, reply))
    if (mayRefresh && reply.kind === 'unauthorized') {
      const next = await untilAborted(
        attempt(() => tokens.replace(login, credential)),
        init.signal,
      )
      if (next.ok) return sendWith(next.value, url, init, false)
      refusal = GatehouseError.from(next.problem)
    }
    if (refusal.code === 'needs-auth') await refusals.note(login, credential, reply)
    throw refusal
  }

  return async (url, given) => {
    // The older SSE transport posts to a second path, so the origin is as narrow as this can be.
    if (new URL(url).origin !== origin) return fetch(url, given)
    // A redirect goes back to the transport, so that its target passes that check too.
    const init: RequestInit = { ...given, redirect: 'manual' }

    const saved = await attempt(() => file.read(login))
    if (saved.ok && saved.value) {
      return sendWith(await untilAborted(tokens.fresh(login, saved.value), init.signal), url, init, true)
    }
    // A damaged file must not stop the servers that need no token.
    const reply = await send(url, init)
    if (!('kind' in reply)) return reply
    throw needsAuth(
      saved.ok
        ? msg('You are not signed in to `{name}`.', { name: login.name })
        : descriptionOf(saved.problem),
    )
  }
}

function explain({ name }: Login, { kind, scopes }: Challenge): Translatable {
  if (kind === 'unauthorized') return msg('`{name}` no longer accepts your sign-in.', { name })
  const missing = quote(scopes.join(', '))
  return missing
    ? msg('`{name}` needs more access than you have granted ({missing}).', { name, missing })
    : msg('`{name}` needs more access than you have granted.', { name })
}
