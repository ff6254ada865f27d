import { writeFile } from 'node:fs/promises'
import { describe, expect, it } from 'vitest'
import { credentialsFile } from '#main/auth/credential-file.ts'
import { startOAuthProvider, visit } from '../support/oauth-provider.ts'
import { Command } from './command.ts'
import { closing, filesHolding, makeHomes, makeWorld, plant, readEntries, writeEntries } from './world.ts'

describe.each([{ host: false }, { host: true }])('the command line (host running: $host)', ({ host }) => {
  async function setUp() {
    const homes = await makeHomes()
    const provider = closing(await startOAuthProvider())
    const gatehouse = new Command(homes)
    await gatehouse.run(['mcp', 'add', 'ledger', provider.url])
    if (host) await gatehouse.serve()
    const logIn = async (): Promise<unknown> => {
      const { url, login } = await gatehouse.beginLogin('ledger')
      await visit(url)
      return login
    }
    return { homes, provider, gatehouse, logIn }
  }

  it('signs in, steps up and signs out, and shows no token', async () => {
    const { homes, provider, gatehouse, logIn } = await setUp()
    expect(await gatehouse.json('mcp', 'doctor')).toMatchObject([
      { state: 'needs-auth', error: expect.stringContaining('gatehouse mcp login ledger') },
    ])

    expect(await logIn()).toMatchObject({ exitCode: 0, stdout: 'Signed in to `ledger`.' })
    expect(await gatehouse.json('mcp', 'doctor')).toMatchObject([
      { state: 'ready', account: { scopes: ['ledger:read'], renews: true } },
    ])

    expect(await gatehouse.run(['tool', 'call', 'transfer'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('ledger:write'),
    })
    await logIn()
    expect(await gatehouse.run(['tool', 'call', 'transfer'])).toMatchObject({ exitCode: 0, stdout: 'sent' })
    expect(await filesHolding(homes.user, provider.tokens)).toEqual([credentialsFile(homes)])

    expect(await gatehouse.json('mcp', 'logout', 'ledger')).toMatchObject({ revoked: true })
    expect(await gatehouse.json('mcp', 'doctor')).toMatchObject([{ state: 'needs-auth' }])
    expect(await filesHolding(homes.user, provider.tokens)).toEqual([])
    expect(provider.tokens.filter((token) => gatehouse.printed.includes(token))).toEqual([])
  })

  it('ends a sign-in that is refused or interrupted, and frees its port', async () => {
    const { gatehouse } = await setUp()
    const refused = await gatehouse.beginLogin('ledger')
    await visit(refused.url, 'deny')
    expect(await refused.login).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('was not granted'),
    })

    const { url, login } = await gatehouse.beginLogin('ledger')
    login.kill('SIGINT')
    expect(await login).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Cancelled') })
    await expect(fetch(new URL(url).searchParams.get('redirect_uri') ?? '')).rejects.toThrow('fetch failed')
  })
})

describe('a running host', () => {
  async function setUp() {
    const world = await makeWorld()
    const gatehouse = new Command(world.homes)
    await gatehouse.run(['mcp', 'add', 'ledger', world.login.url])
    await gatehouse.serve()
    return { world, gatehouse, list: () => gatehouse.json('mcp', 'list') }
  }

  it('follows Grok signing in and out', async () => {
    const { world, list } = await setUp()
    await plant(world)
    await expect.poll(list).toMatchObject([{ state: 'ready' }])
    await writeEntries(world.homes, {})
    await expect.poll(list).toMatchObject([{ state: 'needs-auth' }])
  })

  it('keeps an idle server signed in, and deletes its tokens with it', async () => {
    const { world, gatehouse } = await setUp()
    world.authority.lifetimeSeconds = 4
    await plant(world)
    await expect.poll(() => world.authority.refreshes).toBeGreaterThanOrEqual(2)
    await gatehouse.run(['mcp', 'remove', 'ledger'])
    expect(await readEntries(world.homes)).toEqual({})
  })

  it('reports a damaged credential file', async () => {
    const { world, gatehouse } = await setUp()
    await writeFile(credentialsFile(world.homes), '{')
    expect((await gatehouse.run(['mcp', 'list'])).stderr).toContain('mcp_credentials.json is damaged')
  })
})

it.runIf(process.platform === 'linux')(
  'says so where there is no keychain, and takes the secret from the environment',
  async () => {
    const { homes, login, authority } = await makeWorld()
    const token = authority.issue().access_token
    const gatehouse = new Command(homes, { LEDGER_TOKEN: token })
    expect(
      await gatehouse.run([
        'mcp',
        'add',
        'ledger',
        login.url,
        '-H',
        `Authorization: Bearer ${token}`,
        '--keychain',
      ]),
    ).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('environment variable'),
    })

    await gatehouse.run(['mcp', 'add', 'ledger', login.url, '--bearer-token-env-var', 'LEDGER_TOKEN'])
    expect(await gatehouse.json('mcp', 'doctor')).toMatchObject([{ state: 'ready' }])
    expect(await filesHolding(homes.user, [token])).toEqual([])
    expect(gatehouse.printed).not.toContain(token)
  },
)

it('signs in to a server that challenges only the call of one tool', async () => {
  const { homes, server } = await makeWorld()
  server.metadataPath = '/elsewhere.json'
  server.guards = (_method, tool) => tool === 'balance'
  const gatehouse = new Command(homes)
  await gatehouse.run(['mcp', 'add', 'ledger', server.url])
  expect((await gatehouse.run(['tool', 'call', 'balance'])).stderr).toContain('not signed in')
  const { url, login } = await gatehouse.beginLogin('ledger')
  await Promise.all([visit(url), login])
  expect(await gatehouse.run(['tool', 'call', 'balance'])).toMatchObject({ stdout: '42' })
})
