import { once } from 'node:events'
import { createServer } from 'node:net'
import { networkInterfaces } from 'node:os'
import { parse } from 'smol-toml'
import { describe, expect, it, onTestFinished } from 'vitest'
import { readSnippet } from '#main/agents/import/snippet.ts'
import { withClaudeCallback } from '#main/config/oauth-settings.ts'
import { approvedPart, parseServerDefinition } from '#main/config/server-definition.ts'
import { fingerprint } from '#main/storage/hash.ts'
import { trustedProject } from '../scopes/projects.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { visit } from '../support/oauth-provider.ts'
import { call } from './call.ts'
import { beginSignIn, freePort, makeWorld, signIn } from './world.ts'

const hasIPv6 = Object.values(networkInterfaces()).some((list) =>
  list?.some(({ address }) => address === '::1'),
)
const url = 'https://a.invalid/mcp'

describe('a callback on localhost', () => {
  it.each(hasIPv6 ? ['127.0.0.1', '[::1]'] : ['127.0.0.1'])('arrives through %s', async (address) => {
    const world = await makeWorld()
    world.login.callbackHost = 'localhost'
    const { url: authorization, done } = await beginSignIn(world)
    const back = (await fetch(authorization, { redirect: 'manual' })).headers.get('location') ?? ''
    expect(back).toMatch(/^http:\/\/localhost:\d+\/callback\?/)
    await Promise.all([visit(back.replace('localhost', address)), done])
    expect(world.authority.sentTo('/token')[0]?.get('redirect_uri')).toBe(back.split('?')[0])
    expect(await call(world)).toBe('42')
  })

  it.runIf(hasIPv6)('is not started while another program has its port on IPv6', async () => {
    const world = await makeWorld()
    const callbackPort = await freePort()
    const other = createServer().listen(callbackPort, '::1')
    onTestFinished(() => void other.close())
    await once(other, 'listening')
    const login = { ...world.login, callbackPort }
    await expect(signIn({ ...world, login: { ...login, callbackHost: 'localhost' } })).rejects.toThrow(
      'another program is using it',
    )
    expect(await signIn({ ...world, login })).toHaveLength(1)
  })
})

describe('the host of the redirect URI', () => {
  async function setUp() {
    const { server, authority } = await makeWorld()
    const oauth = { clientId: 'mine', callbackPort: await freePort() }
    const hostSent = async ({ run }: TestHost, id = 'ledger'): Promise<string> => {
      await run('servers.signIn', { server: id }, { openBrowser: (address) => visit(address).then(() => {}) })
      const sent = new URL(authority.sentTo('/authorize').at(-1)?.get('redirect_uri') ?? '')
      expect(sent.port + sent.pathname).toBe(`${oauth.callbackPort}/callback`)
      return sent.hostname
    }
    return { sandbox: createSandbox(), entry: { type: 'http', url: server.url, oauth }, hostSent }
  }

  it("is 127.0.0.1 in Grok's config, unless it is set", async () => {
    const { sandbox, entry, hostSent } = await setUp()
    sandbox.configure({ mcp_servers: { ledger: entry } })
    const options = [
      '--oauth-callback-port',
      `${entry.oauth.callbackPort}`,
      '--oauth-callback-host',
      'localhost',
    ]
    await sandbox.json('mcp', 'add', 'set', entry.url, ...options)
    const host = await startHost(sandbox)
    expect(await hostSent(host)).toBe('127.0.0.1')
    expect(await hostSent(host, 'set')).toBe('localhost')
  })

  it.each(['servers.import', 'agents.import'])(
    "is localhost for Claude Code's entry, after %s",
    async (how) => {
      const { sandbox, entry, hostSent } = await setUp()
      const ledger = { ...entry, oauth: { ...entry.oauth, scopes: 'ledger:read ledger:write' } }
      sandbox.write(sandbox.home, { '.claude.json': { mcpServers: { ledger } }, '.claude/settings.json': {} })
      const host = await startHost(sandbox)
      if (how === 'servers.import') await host.run(how, { server: 'ledger' })
      if (how === 'agents.import') await host.run(how, { agent: 'claude', servers: ['ledger'] })
      expect(await hostSent(host)).toBe('localhost')
      // Grok cannot load an entry whose scopes are one string.
      const oauth = { ...entry.oauth, callbackHost: 'localhost', scopes: ['ledger:read', 'ledger:write'] }
      expect(parse(sandbox.read(sandbox.configFile)).mcp_servers).toEqual({ ledger: { ...entry, oauth } })
    },
  )

  it("is localhost in a project's .mcp.json", async () => {
    const { sandbox, entry, hostSent } = await setUp()
    await trustedProject(sandbox, 'project', { '.mcp.json': { mcpServers: { ledger: entry } } })
    expect(await hostSent(await startHost(sandbox))).toBe('localhost')
  })

  it.each([
    ['.claude-plugin', 'localhost'],
    ['.grok-plugin', '127.0.0.1'],
  ])('of a plugin with %s is %s', async (folder, expected) => {
    const { sandbox, entry, hostSent } = await setUp()
    sandbox.write(`${sandbox.grok}/plugins/books`, {
      [`${folder}/plugin.json`]: { name: 'books' },
      '.mcp.json': { mcpServers: { ledger: entry } },
    })
    const host = await startHost(sandbox)
    await host.allow('books')
    expect(await hostSent(host)).toBe(expected)
  })

  it.each([
    [`claude mcp add --client-id a --callback-port 80 x ${url}`, 'localhost'],
    [`claude mcp add-json x '{"url":"${url}","oauth":{"clientId":"a"}}'`, 'localhost'],
    [`{"url":"${url}","oauth":{"callbackPort":80,"clientId":null}}`, 'localhost'],
    [`{"url":"${url}","oauth":{"clientId":"a","callbackHost":"127.0.0.1"}}`, '127.0.0.1'],
    [`{"url":"${url}","oauth_client_id":"a","oauth":{"callbackPort":80}}`, undefined],
    [`{"url":"${url}","oauth":null,"oauth_scopes":null}`, undefined],
    [`url = "${url}"\noauth = { clientId = "a" }`, undefined],
    [`gatehouse mcp add x ${url} --oauth-client-id a`, undefined],
    [`gatehouse mcp add x ${url} --oauth-callback-host localhost`, 'localhost'],
  ])('pasted as %s is %s', (text, expected) => {
    expect(readSnippet(text, '/home').map(({ draft }) => draft.settings.oauth?.callbackHost)).toEqual([
      expected,
    ])
  })

  it.each(['evil.example', 'localhost.evil.example', '0.0.0.0'])('cannot be %s', (callbackHost) => {
    expect(() => parseServerDefinition('x', { url, oauth: { callbackHost } }, 'file')).toThrow('callbackHost')
  })

  it("leaves a project's earlier approval in force", () => {
    const oauth = { clientId: 'a', callbackPort: 80 }
    const { endpoint } = parseServerDefinition('x', withClaudeCallback({ url, oauth }), 'file')
    expect(fingerprint(approvedPart(endpoint))).toBe(
      fingerprint({ transport: 'http', url, headers: {}, oauth }),
    )
  })
})
