import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { isIssuerAt, isReplyFrom } from '#main/auth/issuer.ts'
import { keyOf } from '#main/auth/login.ts'
import { visit } from '../support/oauth-provider.ts'
import { call } from './call.ts'
import {
  beginSignIn,
  makeAuthorizer,
  makeWorld,
  plant,
  returnAddress,
  savedCredential,
  signIn,
  type World,
  writeEntries,
} from './world.ts'

const tenant = '72f988bf-86f1-41af-91ab-2d7cd011db47'

const restarted = (world: World): World => ({ ...world, authorizer: makeAuthorizer(world.homes) })

/** Ends the access token, and shows that a new process gets the next one by itself. */
async function expectRenewal(world: World): Promise<void> {
  const before = world.authority.refreshes
  const saved = await savedCredential(world)
  await writeEntries(world.homes, { [keyOf(world.login)]: { ...saved, token_received_at: 1 } })
  world.authority.accessTokens.clear()
  expect(await call(restarted(world))).toBe('42')
  expect(world.authority.refreshes).toBe(before + 1)
}

async function entra(): Promise<World> {
  const world = await makeWorld()
  const { authority, server } = world
  const origin = authority.issuer
  server.metadata = { authorization_servers: [`${origin}/organizations/v2.0`] }
  authority.metadataPath = '/organizations/v2.0/.well-known/openid-configuration'
  authority.replyIssuer = `${origin}/${tenant}/v2.0`
  authority.metadata = {
    issuer: `${origin}/{tenantid}/v2.0`,
    jwks_uri: `${origin}/keys`,
    subject_types_supported: ['pairwise'],
    id_token_signing_alg_values_supported: ['RS256'],
    registration_endpoint: undefined,
    code_challenge_methods_supported: undefined,
  }
  return { ...world, login: { ...world.login, clientId: 'mine' } }
}

describe('the issuer', () => {
  it("may be Microsoft Entra's template, through sign-in, refresh and sign-out", async () => {
    const world = await entra()
    await signIn(world)
    await expectRenewal(world)
    await expectRenewal(world)
    expect(await world.authorizer.signOut(world.login)).toEqual({ revoked: true })
  })

  it('of a callback must still fit that template', async () => {
    const world = await entra()
    world.authority.replyIssuer = `https://other.example/${tenant}/v2.0`
    await expect(signIn(world)).rejects.toThrow('did not come from the authorization server')
    expect(world.authority.sentTo('/token')).toEqual([])
  })

  it('of one tenant is not sent a refresh token of the template', async () => {
    const world = await entra()
    await signIn(world)
    const issuer = `${world.authority.issuer}/${tenant}/v2.0`
    world.server.metadata = { authorization_servers: [issuer] }
    world.authority.metadataPath = `/${tenant}/v2.0/.well-known/openid-configuration`
    world.authority.metadata.issuer = issuer
    world.authority.accessTokens.clear()
    await expect(call(world)).rejects.toThrow('has moved to another authorization server')
    expect(world.authority.refreshes).toBe(0)
  })

  it.each([
    { listed: '', own: '/', reply: '/' },
    { listed: '', own: '/', reply: '' },
    { listed: '/', own: '', reply: '' },
  ])('may differ by a trailing slash: %j', async ({ listed, own, reply }) => {
    const world = await makeWorld()
    const { authority, server } = world
    server.metadata = { authorization_servers: [authority.issuer + listed] }
    authority.metadata = {
      issuer: authority.issuer + own,
      authorization_response_iss_parameter_supported: true,
    }
    authority.replyIssuer = authority.issuer + reply
    await signIn(world)
    // Grok deletes an entry whose issuer is not spelled as in the metadata.
    expect((await savedCredential(world))?.issuer).toBe(authority.issuer + own)
    await expectRenewal(world)
  })

  it.each([
    ['https://a.example/common/v2.0', 'https://a.example/{tenantid}/v2.0', true],
    ['https://a.example/realm', 'https://a.example/realm/', true],
    ['https://a.example/common/v2.0', 'https://b.example/{tenantid}/v2.0', false],
    ['https://a.example/common/v2.0', 'https://a.example:8443/{tenantid}/v2.0', false],
    ['https://a.example/common/v2.0', 'http://a.example/{tenantid}/v2.0', false],
    ['https://a.example/common/v2.0', 'https://a.example/{tenantid}', false],
    ['https://a.example/common/v2.0', 'https://a.example/{tenant}/v2.0', false],
    ['https://a.example/common/v2.0', `https://a.example/${tenant}/v2.0`, false],
    [`https://a.example/${tenant}/v2.0`, 'https://a.example/{tenantid}/v2.0', false],
    ['https://a.example', 'https://a.example/{tenantid}/v2.0', false],
    ['https://a.example', 'https://a.example//', false],
    ['https://a.example/realm', 'https://a.example/', false],
    ['https://a.example/realm', 'https://a.example/Realm', false],
  ])('at %s may be %s: %s', (url, issuer, accepted) => {
    expect(isIssuerAt(url, issuer)).toBe(accepted)
  })

  it.each([
    ['/common/v2.0', '/{tenantid}/v2.0', `/${tenant}/v2.0`, true],
    ['/common/v2.0', '/{tenantid}/v2.0', '/anyone/v2.0', false],
    ['/common/v2.0', '/{tenantid}/v2.0', `/${tenant}/v2.0/more`, false],
    ['/common/v2.0', '/{tenantid}/v2.0', `.evil.example/${tenant}/v2.0`, false],
    ['/common/v2.0', '/{tenantid}/v2.0', null, false],
    [`/${tenant}/v2.0`, `/${tenant}/v2.0`, `/${tenant.replace('7', '8')}/v2.0`, false],
    ['', '', '/', false],
  ])('at %j, named %j, may answer as %j: %s', (listed, own, iss, accepted) => {
    const origin = 'https://a.example'
    const metadata = {
      issuer: origin + own,
      authorization_endpoint: origin,
      token_endpoint: origin,
      response_types_supported: ['code'],
      authorization_response_iss_parameter_supported: true,
    }
    expect(isReplyFrom({ url: origin + listed, metadata }, iss === null ? null : origin + iss)).toBe(accepted)
  })
})

describe('a refresh token', () => {
  it('is had from a provider that wants access_type=offline, as Google does', async () => {
    const world = await makeWorld()
    const { authority } = world
    authority.intercept = () =>
      authority.sentTo('/authorize')[0]?.get('access_type') === 'offline'
        ? undefined
        : { status: 200, body: { ...authority.issue(), refresh_token: undefined } }
    await signIn(world)
    await expectRenewal(world)
  })

  it.each([
    ['https://accounts.google.com/o/oauth2/v2/auth', 'consent'],
    ['https://login.example/authorize', null],
  ])('is asked of %s with the prompt %s', async (authorization_endpoint, prompt) => {
    const world = await makeWorld()
    world.authority.metadata = { authorization_endpoint }
    // The address is only read, never opened.
    const { url } = await beginSignIn(world)
    expect(url.searchParams.get('prompt')).toBe(prompt)
  })
})

describe('a server that lists its tools to anyone', () => {
  async function open(guards: World['server']['guards']): Promise<World> {
    const world = await makeWorld()
    Object.assign(world.server, { guards, metadataPath: '/elsewhere/mcp' })
    return world
  }

  it('is signed in to before any call, and without running a tool', async () => {
    const called: unknown[] = []
    const world = await open((method, tool) => method === 'tools/call' && called.push(tool) > 0)
    expect(await signIn(world)).toHaveLength(1)
    expect(called).toEqual(['gatehouse-sign-in-check'])
    await expectRenewal(world)
  })

  it('does not pass off a revoked token as good', async () => {
    const world = await open((method) => method === 'tools/call')
    await plant(world)
    world.authority.accessTokens.clear()
    world.authority.refreshTokens.clear()
    expect(await signIn(world)).toHaveLength(1)
  })

  it('and guards only one, is signed in to once any process has called that', async () => {
    const world = await open((_method, tool) => tool === 'balance')
    await expect(signIn(world)).rejects.toMatchObject({ hint: expect.stringContaining('call one of those') })
    await expect(call(world)).rejects.toMatchObject({ code: 'needs-auth' })
    expect(await signIn(restarted(world))).toHaveLength(1)
    await expectRenewal(world)

    // A server's path may hold a key.
    const saved = (): Promise<string> => readFile(join(world.homes.gatehouse, 'challenges.json'), 'utf8')
    expect(await saved()).toContain('/elsewhere<path>')
    await world.authorizer.forget('ledger')
    expect(await saved()).not.toContain('ledger')
  })

  it("cannot use a saved pointer to get another server's token", async () => {
    const world = await open((_method, tool) => tool === 'balance')
    await expect(call(world)).rejects.toMatchObject({ code: 'needs-auth' })
    world.server.metadata = { resource: 'https://other.example/mcp' }
    await expect(signIn(restarted(world))).rejects.toThrow('meant for another server')
  })
})

describe('null means absent', () => {
  it('in metadata and a registration', async () => {
    const world = await makeWorld()
    world.server.metadata = { resource_name: null, jwks_uri: null }
    world.authority.metadata = {
      scopes_supported: null,
      revocation_endpoint: null,
      code_challenge_methods_supported: null,
    }
    world.authority.registration = { client_secret: null, client_secret_expires_at: null, logo_uri: null }
    await signIn(world)
    await expectRenewal(world)
  })

  it('in a token response, which then leaves the refresh token and the scopes as they were', async () => {
    const world = await makeWorld()
    const { refresh_token } = (await plant(world, { age: 4000 })).token_response
    const nulls = { refresh_token: null, scope: null, expires_in: null, id_token: null }
    world.authority.intercept = () => ({ status: 200, body: { ...world.authority.issue(), ...nulls } })
    expect(await call(world)).toBe('42')
    expect(await savedCredential(world)).toMatchObject({
      token_response: { refresh_token },
      granted_scopes: ['ledger:read'],
    })
  })

  it('in an error, which is then no outage', async () => {
    const world = await makeWorld()
    await plant(world, { age: 4000 })
    world.authority.intercept = () => ({
      status: 400,
      body: { error: 'invalid_client', error_description: null },
    })
    await expect(call(world)).rejects.toMatchObject({ code: 'needs-auth' })
  })

  it('in a saved entry, which is reported for the sake of Grok until it is saved again', async () => {
    const world = await makeWorld()
    const entry = { ...(await plant(world)), granted_scopes: null, issuer: null }
    await writeEntries(world.homes, { [keyOf(world.login)]: entry })
    expect(await call(world)).toBe('42')
    expect(await world.credentials.problems()).toHaveLength(1)
    await expectRenewal(world)
    expect(await world.credentials.problems()).toEqual([])
  })

  it.each<[string, (world: World) => unknown, string]>([
    ['issuer', ({ authority }) => (authority.metadata = { issuer: null }), 'metadata that is not valid'],
    [
      'client_id',
      ({ authority }) => (authority.registration = { client_id: null }),
      'registration that is not valid',
    ],
    [
      'access_token',
      ({ authority }) =>
        (authority.intercept = () => ({ status: 200, body: { ...authority.issue(), access_token: null } })),
      'without a usable token',
    ],
  ])('and so is refused for %s', async (_field, arrange, message) => {
    const world = await makeWorld()
    arrange(world)
    await expect(signIn(world)).rejects.toThrow(message)
  })
})

describe('PKCE', () => {
  it('is used where the metadata does not mention it', async () => {
    const world = await entra()
    const [url] = await signIn(world)
    expect(url?.searchParams.get('code_challenge_method')).toBe('S256')
    expect(world.authority.sentTo('/token')[0]?.get('code_verifier')).toMatch(/.{43}/)
  })

  it('is insisted on where the metadata lists no method', async () => {
    const world = await makeWorld()
    world.authority.metadata = { code_challenge_methods_supported: [] }
    await expect(signIn(world)).rejects.toThrow('S256')
  })
})

it('refuses a callback without `iss` from a provider that promises one', async () => {
  const world = await makeWorld()
  world.authority.metadata = { authorization_response_iss_parameter_supported: true }
  const { url, done } = await beginSignIn(world)
  await visit(returnAddress(url, { code: 'c' }))
  await expect(done).rejects.toThrow('did not come from the authorization server')
})
