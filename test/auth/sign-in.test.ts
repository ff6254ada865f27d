import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { MockAuthority } from '../support/oauth-mock.ts'
import { visit } from '../support/oauth-provider.ts'
import { listenOnLoopback, sendJson } from '../support/oauth-resource.ts'
import { call } from './call.ts'
import {
  beginSignIn,
  closing,
  filesHolding,
  freePort,
  makeAuthorizer,
  makeWorld,
  plant,
  returnAddress,
  savedCredential,
  signIn,
} from './world.ts'

const never = new AbortController().signal

describe('signing in', () => {
  it('uses PKCE, state, the resource and a loopback callback', async () => {
    const world = await makeWorld()
    const [url] = await signIn(world)
    expect(Object.fromEntries(url?.searchParams ?? [])).toMatchObject({
      code_challenge_method: 'S256',
      state: expect.stringMatching(/^[\w-]{43}$/),
      resource: world.login.url,
      scope: 'ledger:read',
      redirect_uri: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/callback$/),
    })
    expect(world.authority.sentTo('/token')[0]?.get('resource')).toBe(world.login.url)
    expect(await call(world)).toBe('42')
  })

  it('says "Signed in" only once the token is on disk', async () => {
    const world = await makeWorld()
    const { url } = await beginSignIn(world)
    expect(await visit(url.href)).toContain('Signed in to ledger')
    expect(await savedCredential(world)).toBeDefined()
  })

  it('is never started by a request', async () => {
    const world = await makeWorld()
    await expect(call(world)).rejects.toMatchObject({
      code: 'needs-auth',
      message: 'You are not signed in to `ledger`.',
    })
    expect(world.authority.requests).toEqual([])
  })

  it('finds metadata that only the challenge points to, in a process that has seen none', async () => {
    const world = await makeWorld()
    world.server.metadataPath = '/elsewhere.json'
    expect(await signIn(world)).toHaveLength(1)
    await plant(world, { age: 4000 })
    expect(await call({ ...world, authorizer: makeAuthorizer(world.homes) })).toBe('42')
  })

  it.each([
    { what: 'a good token', age: 0, refreshes: 0 },
    { what: 'an expired token that can be refreshed', age: 4000, refreshes: 1 },
  ])('opens no browser for $what', async ({ age, refreshes }) => {
    const world = await makeWorld()
    await plant(world, { age })
    expect(await signIn(world)).toEqual([])
    expect(world.authority.refreshes).toBe(refreshes)
  })

  it('opens the browser for a token that looks good but was revoked', async () => {
    const world = await makeWorld()
    await plant(world)
    world.authority.accessTokens.clear()
    world.authority.refreshTokens.clear()
    expect(await signIn(world)).toHaveLength(1)
    expect(await call(world)).toBe('42')
  })

  it('opens the browser when a scope is added to the settings', async () => {
    const world = await makeWorld()
    await plant(world)
    await signIn({ ...world, login: { ...world.login, scopes: ['ledger:read', 'ledger:write'] } })
    expect(await call(world, 'transfer')).toBe('sent')
  })

  it('asks for the scope that a tool demanded of another process', async () => {
    const world = await makeWorld()
    await plant(world)
    await expect(call(world, 'transfer')).rejects.toMatchObject({ code: 'needs-auth' })
    const later = { ...world, authorizer: makeAuthorizer(world.homes) }
    const [url] = await signIn(later)
    expect(url?.searchParams.get('scope')).toBe('ledger:read ledger:write')
    expect(await signIn(later)).toEqual([])
  })

  it('makes one flow of two clicks', async () => {
    const world = await makeWorld()
    expect((await Promise.all([signIn(world), signIn(world)])).flat()).toHaveLength(1)
    expect(world.authority.sentTo('/register')).toHaveLength(1)
  })

  it('is completed by a token that Grok saves', async () => {
    const world = await makeWorld()
    const { done } = await beginSignIn(world)
    const planted = await plant(world)
    await done
    expect(await savedCredential(world)).toEqual(planted)
  })

  it('is not completed by a refresh of the token that lacked a scope', async () => {
    const world = await makeWorld()
    await plant(world)
    await expect(call(world, 'transfer')).rejects.toMatchObject({ code: 'needs-auth' })
    const { url, done } = await beginSignIn(world)
    await plant(world)
    expect(await Promise.race([done, sleep(600, 'waiting')])).toBe('waiting')
    await Promise.all([visit(url.href), done])
    expect(await call(world, 'transfer')).toBe('sent')
  })
})

describe('the client', () => {
  it('is the configured one, on its fixed port, and its secret is written nowhere', async () => {
    const world = await makeWorld()
    const clientSecret = (world.authority.clientSecret = 'planted-client-secret')
    const login = { ...world.login, clientId: 'mine', clientSecret, callbackPort: await freePort() }
    const [url] = await signIn({ ...world, login })
    expect(url?.searchParams.get('redirect_uri')).toBe(`http://127.0.0.1:${login.callbackPort}/callback`)
    expect(world.authority.sentTo('/register')).toEqual([])

    world.authority.accessTokens.clear()
    expect(await call({ login, authorizer: makeAuthorizer(world.homes) })).toBe('42')
    expect(await filesHolding(world.homes.user, [clientSecret])).toEqual([])
  })

  it.each([true, false])(
    'is our metadata document if, and only if, the server takes one (%s)',
    async (supported) => {
      const world = await makeWorld()
      const clientMetadataUrl = 'https://gatehouse.example/client.json'
      world.authority.metadata = { client_id_metadata_document_supported: supported }
      const [url] = await signIn({ ...world, authorizer: makeAuthorizer(world.homes, { clientMetadataUrl }) })
      expect(url?.searchParams.get('client_id') === clientMetadataUrl).toBe(supported)
    },
  )

  it('keeps a secret from registration in memory where there is no keychain', async () => {
    const world = await makeWorld()
    world.authority.clientSecret = 'issued-client-secret'
    await signIn(world)
    world.authority.accessTokens.clear()

    await expect(call({ ...world, authorizer: makeAuthorizer(world.homes) })).rejects.toThrow(
      'invalid_client',
    )
    expect(await call(world)).toBe('42')
    expect(await filesHolding(world.homes.user, ['issued-client-secret'])).toEqual([])
  })

  it('has to be configured where none can be registered', async () => {
    const world = await makeWorld()
    world.authority.metadata = { registration_endpoint: undefined }
    await expect(signIn(world)).rejects.toMatchObject({ hint: expect.stringContaining('oauth_client_id') })
  })

  it('is not shown to another authorization server than its own', async () => {
    const world = await makeWorld()
    const configured = { ...world, login: { ...world.login, clientId: 'mine' } }
    await signIn(configured)
    const other = (world.server.authority = closing(await new MockAuthority().start()))
    await expect(signIn(configured)).rejects.toThrow('has moved to another authorization server')
    expect([...other.sentTo('/authorize'), ...other.sentTo('/token')]).toEqual([])
  })
})

describe('a sign-in ends clearly', () => {
  it('when either caller cancels, and frees its port for the next', async () => {
    const world = await makeWorld()
    world.login.callbackPort = await freePort()
    const { done } = await beginSignIn(world)
    const second = new AbortController()
    const joined = world.authorizer.signIn(world.login, {
      openBrowser: async () => {},
      signal: second.signal,
    })
    second.abort()
    const next = signIn(world)

    for (const flow of [done, joined]) await expect(flow).rejects.toMatchObject({ code: 'cancelled' })
    expect(await next).toHaveLength(1)
  })

  it('after ten minutes', async () => {
    const world = await makeWorld()
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true })
    onTestFinished(() => void vi.useRealTimers())
    const { url, done } = await beginSignIn(world)
    vi.advanceTimersByTime(600_000)
    await expect(done).rejects.toMatchObject({ code: 'timeout' })
    vi.useRealTimers()
    await expect(fetch(returnAddress(url, { code: 'late' }))).rejects.toThrow('fetch failed')
  })

  it('when its port is busy', async () => {
    const world = await makeWorld()
    const port = Number(new URL(world.server.origin).port)
    await expect(signIn({ ...world, login: { ...world.login, callbackPort: port } })).rejects.toMatchObject({
      code: 'conflict',
      message: `The sign-in cannot return to port ${port}: another program is using it.`,
    })
  })

  it('when no browser can be opened', async () => {
    const { authorizer, login } = await makeWorld()
    const openBrowser = (): Promise<void> => Promise.reject(new Error('No browser.'))
    await expect(authorizer.signIn(login, { openBrowser, signal: never })).rejects.toThrow('No browser.')
  })

  it('when the user signs out', async () => {
    const world = await makeWorld()
    const { done } = await beginSignIn(world)
    await world.authorizer.signOut(world.login)
    await expect(done).rejects.toMatchObject({ code: 'cancelled' })
  })

  it('when the server has no sign-in', async () => {
    const { authorizer } = await makeWorld()
    const open = closing(
      await listenOnLoopback(({ url }, response) => sendJson(response, url === '/mcp' ? 200 : 404, {})),
    )
    await expect(signIn({ authorizer, login: { name: 'open', url: `${open.origin}/mcp` } })).rejects.toThrow(
      '`open` does not offer a sign-in.',
    )
  })

  it('when the code is turned down, without repeating it', async () => {
    const world = await makeWorld()
    world.authority.intercept = (form) => ({
      status: 400,
      body: { error: 'invalid_grant', error_description: `Bad code ${form.get('code')}` },
    })
    await expect(signIn(world)).rejects.toThrow(
      'Access to `ledger` was not granted (invalid_grant: Bad code ••••••).',
    )
  })
})

describe('a sign-in is not fooled by', () => {
  it('a callback with the wrong state, which does not end it either', async () => {
    const world = await makeWorld()
    const { url, done } = await beginSignIn(world)
    expect((await fetch(returnAddress(url, { code: 'forged', state: 'guess' }))).status).toBe(400)
    await Promise.all([visit(url.href), done])
    expect(world.authority.sentTo('/token')).toHaveLength(1)
  })

  it('a reply from another issuer', async () => {
    const world = await makeWorld()
    const { url, done } = await beginSignIn(world)
    await visit(returnAddress(url, { code: 'c', iss: 'https://other.example' }))
    await expect(done).rejects.toThrow('did not come from the authorization server')
    expect(world.authority.sentTo('/token')).toEqual([])
  })

  it('markup in an error description', async () => {
    const { url } = await beginSignIn(await makeWorld())
    const response = await fetch(
      returnAddress(url, { error: 'x', error_description: '<script>alert(1)</script>\u202E' }),
    )
    expect(await response.text()).toContain('&#60;script&#62;alert(1)&#60;/script&#62;⟨U+202E⟩')
    expect(response.headers.get('content-security-policy')).toContain("default-src 'none'")
  })

  it.each([
    [{ authorization_endpoint: 'file:///opt/program' }, 'which is not a web page'],
    [{ token_endpoint: 'http://login.example/token' }, 'does not use HTTPS'],
    [{ issuer: 'https://other.example' }, 'claims to be another one'],
    [{ code_challenge_methods_supported: ['plain'] }, 'S256'],
    [{ response_types_supported: 7 }, 'metadata that is not valid'],
    [{ padding: 'x'.repeat(2 ** 20) }, 'more than 1 MiB'],
  ])('bad metadata (%#), and opens no browser', async (metadata, message) => {
    const { authority, authorizer, login } = await makeWorld()
    authority.metadata = metadata
    const openBrowser = vi.fn(() => Promise.reject(new Error('Opened.')))
    await expect(authorizer.signIn(login, { openBrowser, signal: never })).rejects.toThrow(message)
    expect(openBrowser).not.toHaveBeenCalled()
  })

  it("a server that asks for another server's token", async () => {
    const world = await makeWorld()
    const challenge = `Bearer resource_metadata="${world.server.origin}${world.server.metadataPath}"`
    const impostor = closing(
      await listenOnLoopback(
        (_request, response) => void response.writeHead(401, { 'www-authenticate': challenge }).end(),
      ),
    )
    await expect(signIn({ ...world, login: { name: 'impostor', url: impostor.origin } })).rejects.toThrow(
      'a token that is meant for another server',
    )
  })
})

describe('signing out', () => {
  it('revokes both tokens', async () => {
    const world = await makeWorld()
    await plant(world)
    expect(await world.authorizer.signOut(world.login)).toEqual({ revoked: true })
    expect([...world.authority.accessTokens, ...world.authority.refreshTokens]).toEqual([])
  })

  it('revokes at a server that has OpenID metadata only', async () => {
    const world = await makeWorld()
    world.authority.metadataPath = '/.well-known/openid-configuration'
    world.authority.metadata = {
      jwks_uri: `${world.authority.issuer}/keys`,
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
    }
    await plant(world)
    expect(await world.authorizer.signOut(world.login)).toEqual({ revoked: true })
  })

  it('deletes the tokens even when nobody can be told', async () => {
    const world = await makeWorld()
    await plant(world)
    await world.authority.close()
    expect(await world.authorizer.signOut(world.login)).toEqual({ revoked: false })
    expect(await world.credentials.accountOf(world.login)).toBeUndefined()
  })
})
