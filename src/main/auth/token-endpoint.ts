import {
  assertSecureTokenEndpoint,
  exchangeAuthorization,
  type OAuthClientInformationMixed,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type Credential, headerSafe } from './credential.ts'
import type { Authority } from './discovery.ts'
import type { Fetch } from './login.ts'
import { quote } from './quote.ts'
import { bounded, isOutage, unreachable } from './requests.ts'

export type Client = OAuthClientInformationMixed

/** A definite answer. Anything that might go better next time is thrown instead. */
type Answer = { granted: true; tokens: OAuthTokens } | { granted: false; code: string; reason: string }

const passingErrors = new Set(['server_error', 'temporarily_unavailable', 'too_many_requests', 'slow_down'])

/** One client's dealings with one authorization server. */
export class TokenEndpoint {
  readonly #fetch: Fetch
  readonly #authority: Authority
  readonly #client: Client

  constructor(fetch: Fetch, authority: Authority, client: Client) {
    this.#fetch = bounded(fetch)
    this.#authority = authority
    this.#client = client
  }

  exchange(code: { authorizationCode: string; codeVerifier: string; redirectUri: string }): Promise<Answer> {
    const { url, metadata, resource } = this.#authority
    // The SDK would check the callback's `iss` again, and knows no tenant template.
    const iss = metadata?.issuer
    return this.#ask([code.authorizationCode, code.codeVerifier], (fetchFn) =>
      exchangeAuthorization(url, {
        ...code,
        iss,
        metadata,
        resource,
        clientInformation: this.#client,
        fetchFn,
      }),
    )
  }

  refresh(refreshToken: string): Promise<Answer> {
    const { url, metadata, resource } = this.#authority
    return this.#ask([refreshToken], (fetchFn) =>
      refreshAuthorization(url, {
        refreshToken,
        metadata,
        resource,
        clientInformation: this.#client,
        fetchFn,
      }),
    )
  }

  /** Whether the server confirmed the end of the token that keeps the sign-in alive. */
  async revoke({ token_response: { access_token, refresh_token } }: Credential): Promise<boolean> {
    const renewal = refresh_token ? await this.#revoke(refresh_token, 'refresh_token') : undefined
    // Not every server ends the access token with its refresh token, and not every one can end it at all.
    const access = await attempt(() => this.#revoke(access_token, 'access_token'))
    return renewal ?? (access.ok && access.value)
  }

  async #revoke(token: string, hint: string): Promise<boolean> {
    const { revocationEndpoint, metadata } = this.#authority
    if (!revocationEndpoint) return false
    const { client_id, client_secret } = this.#client
    const body = new URLSearchParams({ token, token_type_hint: hint })
    const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' })
    const method = selectClientAuthMethod(this.#client, metadata?.token_endpoint_auth_methods_supported ?? [])
    if (method === 'client_secret_basic')
      headers.set('authorization', `Basic ${btoa(`${client_id}:${client_secret}`)}`)
    else body.set('client_id', client_id)
    if (method === 'client_secret_post' && client_secret) body.set('client_secret', client_secret)
    return (
      await this.#fetch(assertSecureTokenEndpoint(revocationEndpoint), { method: 'POST', headers, body })
    ).ok
  }

  async #ask(secrets: string[], send: (fetchFn: Fetch) => Promise<OAuthTokens>): Promise<Answer> {
    const endpoint = secureTokenEndpoint(this.#authority)
    let status = 0
    try {
      const tokens = await send(async (url, init) => {
        const response = await this.#fetch(url, init)
        status = response.status
        if (isOutage(response)) throw unreachable(url, msg('answered {status}', { status }))
        return response
      })
      if (tokens.access_token && headerSafe.test(tokens.access_token)) return { granted: true, tokens }
    } catch (error) {
      if (error instanceof GatehouseError) throw error
      if (error instanceof OAuthError && !passingErrors.has(error.code)) {
        const reason = describeOAuthError(error.code, error.message, [...secrets, this.#client.client_secret])
        return { granted: false, code: error.code, reason }
      }
    }
    // The SDK's other errors quote the body, which may hold tokens.
    throw unreachable(endpoint, msg('answered {status} without a usable token', { status }))
  }
}

/** Codes and secrets travel to it, so plain HTTP will do on this computer only. */
export function secureTokenEndpoint({ url, metadata }: Authority): URL {
  const endpoint = metadata?.token_endpoint ?? new URL('/token', url).href
  try {
    return assertSecureTokenEndpoint(endpoint)
  } catch {
    throw new GatehouseError(
      'refused',
      msg('The token endpoint {endpoint} does not use HTTPS.', { endpoint: quote(endpoint) }),
    )
  }
}

export function describeOAuthError(
  code: string,
  description: string | null,
  secrets: (string | undefined)[] = [],
): string {
  return quote(description && description !== code ? `${code}: ${description}` : code, secrets)
}
