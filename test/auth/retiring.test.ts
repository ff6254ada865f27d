import { expect, it, onTestFinished } from 'vitest'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { startOAuthProvider, visit } from '../support/oauth-provider.ts'
import { until } from '../support/sandbox.ts'

const elsewhere = { url: 'http://127.0.0.1:1/mcp' }

async function signedIn() {
  const provider = await startOAuthProvider()
  onTestFinished(provider.close)
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { ledger: { url: provider.url } } })
  const host = await startHost(sandbox)
  await host.run('servers.signIn', { server: 'ledger' }, { openBrowser: (url) => visit(url).then(() => {}) })
  const [token = ''] = provider.tokens
  const state = async () => ({
    saved: sandbox.read(`${sandbox.grok}/mcp_credentials.json`).includes(token),
    accepted: (await fetch(provider.url, { headers: { authorization: `Bearer ${token}` } })).status !== 401,
  })
  return { host, state, url: provider.url }
}

it.each<[string, (host: TestHost) => Promise<unknown>]>([
  ['gets another URL', ({ run }) => run('servers.update', { server: 'ledger', settings: elsewhere })],
  [
    'is replaced',
    ({ run }) => run('servers.add', { drafts: [{ name: 'ledger', settings: elsewhere }], replace: true }),
  ],
  ['is removed', ({ run }) => run('servers.remove', { server: 'ledger' })],
  [
    'is signed out while it is off',
    async ({ run, server }) => {
      await run('servers.setEnabled', { server: 'ledger', enabled: false })
      expect(await run('servers.signOut', { server: 'ledger' })).toEqual({ revoked: true })
      await until(() => !server('ledger')?.account)
    },
  ],
])('revokes and deletes the tokens of a server that %s', async (_what, change) => {
  const { host, state, url } = await signedIn()
  await host.run('servers.update', { server: 'ledger', settings: { url, tool_timeout_sec: 9 } })
  expect(await state()).toEqual({ saved: true, accepted: true })
  await change(host)
  expect(await state()).toEqual({ saved: false, accepted: false })
})
