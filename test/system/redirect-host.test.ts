import { expect, it, onTestFinished } from 'vitest'
import { freePort, makeWorld } from '../auth/world.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { visit } from '../support/oauth-provider.ts'
import { until } from '../support/sandbox.ts'
import { agentCommand } from './agents.ts'
import { grok } from './grok.ts'

/** Claude Code signs in only from a terminal. */
const inTerminal = ['python3', '-c', 'import pty, sys; pty.spawn(sys.argv[1:])']

it("sends Claude Code's own redirect URI for an imported client, and leaves Grok a config that it can use", async () => {
  const { server, authority } = await makeWorld()
  const sandbox = createSandbox()
  const homes = { user: sandbox.home, grok: sandbox.grok }
  const oauth = { clientId: 'mine', callbackPort: await freePort(), scopes: 'ledger:read' }
  sandbox.write(sandbox.home, {
    '.claude.json': { mcpServers: { ledger: { type: 'http', url: server.url, oauth } } },
  })
  sandbox.configure({ features: { remote_fetch: false } })

  const login = agentCommand('claude', homes, ['mcp', 'login', 'ledger', '--no-browser'], {
    through: inTerminal,
  })
  onTestFinished(() => void login.kill())
  let printed = ''
  login.stdout.on('data', (chunk) => (printed += String(chunk)))
  const [, direct = ''] = (await until(() => /redirect_uri=([\w%.]+)&/.exec(printed))) ?? []
  login.kill()
  await login

  const { run } = await startHost(sandbox)
  await run('agents.import', { agent: 'claude', servers: ['ledger'] })
  await run('servers.signIn', { server: 'ledger' }, { openBrowser: (url) => visit(url).then(() => {}) })
  expect(authority.sentTo('/authorize').map((query) => query.get('redirect_uri'))).toEqual([
    decodeURIComponent(direct),
  ])

  await grok(homes, 'mcp', 'add', 'other', '--', 'true')
  expect(sandbox.read(sandbox.configFile)).toContain('callbackHost = "localhost"')
  const { servers } = JSON.parse(await grok(homes, 'mcp', 'doctor', 'ledger', '--json'))
  expect(servers).toMatchObject([{ healthy: true }])
})
