import { createHash, randomUUID } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'
import { type Issuer, type Listener, listenOnLoopback, sendJson } from './oauth-resource.ts'

export interface Reply {
  status: number
  body: unknown
}

export interface IssuedTokens {
  access_token: string
  token_type: string
  expires_in: number
  refresh_token: string
  scope: string
}

/** An authorization server that consents at once, has single-use refresh tokens, and misbehaves on request. */
export class MockAuthority implements Issuer {
  issuer = ''
  lifetimeSeconds = 3600
  metadataPath = '/.well-known/oauth-authorization-server'
  /** Laid over its metadata. */
  metadata: Record<string, unknown> = {}
  /** Laid over its answer to a registration. */
  registration: Record<string, unknown> = {}
  /** The `iss` of its callbacks, where that is not `issuer`. */
  replyIssuer: string | undefined
  /** If set, registration issues it and the token endpoint insists on it. */
  clientSecret: string | undefined
  /** Runs before a token request is looked at, and answers in its place if it yields a reply. */
  intercept: ((form: URLSearchParams) => Reply | void | Promise<Reply | void>) | undefined
  readonly requests: { path: string; params: URLSearchParams }[] = []
  readonly accessTokens = new Map<string, string>()
  readonly refreshTokens = new Map<string, string>()
  readonly #codes = new Map<string, URLSearchParams>()
  #listener: Listener | undefined

  async start(): Promise<this> {
    this.#listener = await listenOnLoopback((request, response) => void this.#handle(request, response))
    this.issuer = this.#listener.origin
    return this
  }

  async close(): Promise<void> {
    await this.#listener?.close()
  }

  get refreshes(): number {
    return this.sentTo('/token').filter((form) => form.get('grant_type') === 'refresh_token').length
  }

  sentTo(path: string): URLSearchParams[] {
    return this.requests.filter((request) => request.path === path).map(({ params }) => params)
  }

  verify(token: string): string[] | undefined {
    return this.accessTokens.get(token)?.split(' ')
  }

  issue(scope = 'ledger:read'): IssuedTokens {
    const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`]
    this.accessTokens.set(access_token, scope)
    this.refreshTokens.set(refresh_token, scope)
    return { access_token, token_type: 'Bearer', expires_in: this.lifetimeSeconds, refresh_token, scope }
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname: path, search } = new URL(request.url ?? '', this.issuer)
    const params = new URLSearchParams(search || (await text(request)))
    this.requests.push({ path, params })
    if (path === '/authorize') return void response.writeHead(302, { location: this.#consent(params) }).end()
    const { status, body } = await this.#answer(path, params, request.headers.authorization)
    sendJson(response, status, body)
  }

  async #answer(path: string, form: URLSearchParams, authorization = ''): Promise<Reply> {
    switch (path) {
      case this.metadataPath:
        return { status: 200, body: this.#describe() }
      case '/register':
        return {
          status: 201,
          body: {
            client_id: randomUUID(),
            client_secret: this.clientSecret,
            redirect_uris: [],
            ...this.registration,
          },
        }
      case '/token':
        return (await this.intercept?.(form)) ?? this.#token(form, authorization)
      case '/revoke':
        for (const tokens of [this.accessTokens, this.refreshTokens]) tokens.delete(form.get('token') ?? '')
        return { status: 200, body: {} }
      default:
        return { status: 404, body: {} }
    }
  }

  #describe(): object {
    return {
      issuer: this.issuer,
      authorization_endpoint: `${this.issuer}/authorize`,
      token_endpoint: `${this.issuer}/token`,
      registration_endpoint: `${this.issuer}/register`,
      revocation_endpoint: `${this.issuer}/revoke`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      ...this.metadata,
    }
  }

  #consent(query: URLSearchParams): string {
    const code = randomUUID()
    this.#codes.set(code, query)
    const reply = new URLSearchParams({
      code,
      state: query.get('state') ?? '',
      iss: this.replyIssuer ?? this.issuer,
    })
    return `${query.get('redirect_uri')}?${reply.toString()}`
  }

  #token(form: URLSearchParams, authorization: string): Reply {
    const secret = atob(authorization.replace('Basic ', '')).split(':')[1]
    if (secret !== this.clientSecret) return { status: 401, body: { error: 'invalid_client' } }
    const scope = form.has('code') ? this.#redeemCode(form) : this.#redeem(form.get('refresh_token') ?? '')
    return scope === undefined
      ? { status: 400, body: { error: 'invalid_grant' } }
      : { status: 200, body: this.issue(scope) }
  }

  #redeemCode(form: URLSearchParams): string | undefined {
    const query = this.#codes.get(form.get('code') ?? '')
    const challenge = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url')
    return query?.get('code_challenge') === challenge ? (query.get('scope') ?? '') : undefined
  }

  #redeem(refreshToken: string): string | undefined {
    const scope = this.refreshTokens.get(refreshToken)
    this.refreshTokens.delete(refreshToken)
    return scope
  }
}
