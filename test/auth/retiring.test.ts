import { expect, it, onTestFinished } from 'vitest'
import { setFolderTrust } from '#main/config/folder-trust.ts'
import { installInGrok } from '../adoption/installs.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { startOAuthProvider, visit } from '../support/oauth-provider.ts'
import { skillPlugin } from '../support/plugins.ts'
import { type Sandbox, until } from '../support/sandbox.ts'

const elsewhere = { url: 'http://127.0.0.1:1/mcp' }

async function addServer({ run }: TestHost, _sandbox: Sandbox, url: string) {
  await run('servers.add', { drafts: [{ name: 'ledger', settings: { url } }] })
}

const booksPlugin = (url: string) => ({
  ...skillPlugin('books'),
  '.mcp.json': { mcpServers: { ledger: { type: 'http', url } } },
})

async function signedIn(add = addServer) {
  const provider = await startOAuthProvider()
  onTestFinished(provider.close)
  const sandbox = createSandbox()
  const host = await startHost(sandbox)
  await add(host, sandbox, provider.url)
  await host.run('servers.signIn', { server: 'ledger' }, { openBrowser: (url) => visit(url).then(() => {}) })
  const [token = ''] = provider.tokens
  const state = async () => ({
    saved: sandbox.read(`${sandbox.grok}/mcp_credentials.json`).includes(token),
    accepted: (await fetch(provider.url, { headers: { authorization: `Bearer ${token}` } })).status !== 401,
  })
  return { host, sandbox, state, url: provider.url }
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

it.each([true, false])(
  "revokes the tokens of a plugin's server on uninstalling (switched on: %s)",
  async (enabled) => {
    const { host, state } = await signedIn(async ({ run, allow }, sandbox, url) => {
      await run('plugins.install', { plugin: sandbox.write('books', booksPlugin(url)) })
      await allow('books')
    })
    await host.run('plugins.setEnabled', { plugin: 'books', enabled })
    await host.run('plugins.uninstall', { plugin: 'books' })
    expect(await state()).toMatchObject({ saved: false, ...(enabled && { accepted: false }) })
  },
)

it('keeps the tokens of a plugin that goes back to its agent', async () => {
  const { host, state } = await signedIn(async ({ run, plugin }, sandbox, url) => {
    installInGrok(sandbox, { books: booksPlugin(url) })
    await run('host.refresh', {})
    await run('plugins.adopt', { plugin: 'books', digest: (await plugin('books')).digest })
  })
  await host.run('agents.eject', {})
  expect(await state()).toEqual({ saved: true, accepted: true })
})

it.each(['project-servers.json', '.mcp.json'])(
  "keeps the tokens that another project's server uses, in %s",
  async (file) => {
    const { host, sandbox, state, url } = await signedIn()
    const servers = { ledger: { url } }
    const other = sandbox.write('other', file === '.mcp.json' ? { [file]: { mcpServers: servers } } : {})
    if (file === '.mcp.json') await setFolderTrust(host.host.homes, other, true)
    else sandbox.write(sandbox.gatehouse, { [file]: { version: 1, projects: { [other]: servers } } })
    await host.run('servers.remove', { server: 'ledger' })
    expect(await state()).toEqual({ saved: true, accepted: true })
  },
)
