import { startAuthorization } from '@modelcontextprotocol/client'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Callback } from './callback.ts'
import { type Credential, toCredential } from './credential.ts'
import type { Authority } from './discovery.ts'
import { isReplyFrom } from './issuer.ts'
import type { Login } from './login.ts'
import type { Parts } from './parts.ts'
import { quote } from './quote.ts'
import { type Client, describeOAuthError, secureTokenEndpoint, TokenEndpoint } from './token-endpoint.ts'

export interface ConsentRequest {
  login: Login
  authority: Authority
  scopes: string[]
  callback: Callback
  redirectUri: string
  openBrowser: (url: string) => Promise<void>
  signal: AbortSignal
}

/** Sends the user to the authorization server, and trades the code that they bring back for tokens. */
export async function askConsent(
  { fetch, clients }: Parts,
  { login, authority, scopes, callback, redirectUri, openBrowser, signal }: ConsentRequest,
): Promise<{ client: Client; credential: Credential }> {
  // Better said now than after the user has typed a password.
  secureTokenEndpoint(authority)
  const { url, metadata, resource } = authority
  const scope = scopes.join(' ') || undefined
  const client = await clients.obtain(login, authority, redirectUri, scope)
  const { authorizationUrl, codeVerifier } = await startAuthorization(url, {
    metadata,
    resource,
    scope,
    clientInformation: client,
    redirectUrl: redirectUri,
    state: callback.state,
  }).catch((error: unknown) => {
    throw new GatehouseError(
      'protocol',
      msg('`{name}` cannot be signed in to. {cause}.', {
        name: login.name,
        cause: messageOf(toProblem(error)),
      }),
    )
  })
  // The system would hand any other scheme to whichever program claims it.
  if (!['https:', 'http:'].includes(authorizationUrl.protocol)) {
    throw new GatehouseError(
      'refused',
      msg('`{name}` wants to open a {protocol} address, which is not a web page.', {
        name: login.name,
        protocol: quote(authorizationUrl.protocol),
      }),
    )
  }
  askForRefreshToken(authorizationUrl)

  signal.throwIfAborted()
  // Some launchers return only when the browser quits, so only their failure is waited for.
  const query = await Promise.race([
    callback.arrival,
    openBrowser(authorizationUrl.href).then(() => callback.arrival),
  ])
  const code = { authorizationCode: readCode(login, authority, query), codeVerifier, redirectUri }
  const answer = await new TokenEndpoint(fetch, authority, client).exchange(code)
  if (!answer.granted) throw refusal(login, answer.reason)
  const grant = { clientId: client.client_id, issuer: metadata?.issuer, scopes }
  return { client, credential: toCredential(answer.tokens, grant, Date.now()) }
}

/** Google knows no `offline_access` scope. Others ignore `access_type`, as they must any unknown parameter. */
function askForRefreshToken({ origin, searchParams }: URL): void {
  if (!searchParams.has('access_type')) searchParams.set('access_type', 'offline')
  // Google issues one only when it shows its consent page, which it skips for a client that the user already knows.
  // Elsewhere this parameter can demand an administrator's approval.
  if (origin === 'https://accounts.google.com') searchParams.set('prompt', 'consent')
}

function readCode(login: Login, authority: Authority, query: URLSearchParams): string {
  // First, because not even the error text of an impostor is to be shown.
  if (!isReplyFrom(authority, query.get('iss'))) {
    throw new GatehouseError(
      'refused',
      msg('The reply did not come from the authorization server of `{name}`.', { name: login.name }),
    )
  }
  const error = query.get('error')
  const authorizationCode = query.get('code')
  if (error) throw refusal(login, describeOAuthError(error, query.get('error_description')))
  if (!authorizationCode) throw refusal(login, 'the reply held no code')
  return authorizationCode
}

function refusal({ name }: Login, reason: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('Access to `{name}` was not granted ({reason}).', { name, reason }),
  )
}
