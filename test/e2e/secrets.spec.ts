import { readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { startOAuthProvider } from '../support/oauth-provider.ts'
import { expectAccessible } from './support/accessibility.ts'
import type { App } from './support/app.ts'
import { openedInBrowser } from './support/browser.ts'
import { test } from './support/test.ts'

/** Records all that main sends to the window, and reloads it so that the first snapshot is included. */
async function recordMessages({ electron, page }: App): Promise<() => Promise<string>> {
  const sent = await electron.evaluateHandle(async ({ BrowserWindow }) => {
    const messages: string[] = []
    for (const { webContents } of BrowserWindow.getAllWindows()) {
      const send = webContents.send.bind(webContents)
      webContents.send = (channel, ...args) => {
        messages.push(JSON.stringify(args))
        send(channel, ...args)
      }
    }
    return messages
  })
  await page.reload()
  return () => sent.evaluate(async (messages) => messages.join('\n'))
}

function filesHolding(root: string, secrets: string[]): string[] {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => secrets.some((secret) => readFileSync(file).includes(secret)))
    .map((file) => relative(root, file))
}

test('signs in and out in a browser, and keeps the tokens to the credential file', async ({
  sandbox,
  launch,
}) => {
  const provider = await startOAuthProvider()
  sandbox.onDispose(provider.close)
  sandbox.configure({ mcp_servers: { ledger: { url: provider.url } } })
  const app = await launch()
  const messages = await recordMessages(app)
  const signIn = () => openedInBrowser(app, () => app.button('Sign in', app.row('ledger')).click())
  await expect(app.row('ledger')).toContainText('Needs sign-in')

  const abandoned = await signIn()
  await expect(app.button('Allow', abandoned)).toBeVisible()
  await app.button('Cancel sign-in').click()
  await abandoned.close()

  const browser = await signIn()
  await app.button('Allow', browser).click()
  await expect(app.row('ledger')).toContainText(/Ready\s*Signed in/)
  await browser.close()
  await app.runTool('ledger__balance')
  await expect(app.details.locator('pre')).toHaveText('42')

  await app.goTo('Servers')
  await app.select('ledger', 'Log')
  await expect(app.details.getByRole('log')).toBeVisible()
  await app.select('ledger', 'Overview')
  await expect(app.details).toContainText(/ledger:read.*Expires in/)
  await expectAccessible(app.page)
  expect(filesHolding(sandbox.home, provider.tokens)).toEqual(['.grok/mcp_credentials.json'])

  await app.button('Sign out').click()
  await expect(app.row('ledger')).toContainText('Needs sign-in')
  await expect(app.page.getByText('The server revoked the token')).toBeVisible()
  expect(filesHolding(sandbox.home, provider.tokens)).toEqual([])
  const sent = await messages()
  expect(sent).toContain('ledger:read')
  for (const token of provider.tokens) expect(sent).not.toContain(token)
})

test('never sends the window a secret from the config or the environment', async ({ sandbox, launch }) => {
  const secrets = { written: 'planted-in-the-config', inherited: 'planted-in-the-shell' }
  const { entry } = fixture(sandbox, 'greeter', { stderr: 'Hello $GREETER_TOKEN' })
  const server = (token: string) => ({ ...entry, env: { GREETER_TOKEN: token } })
  sandbox.configure({
    mcp_servers: { inherited: server('${SHELL_TOKEN}'), written: server(secrets.written) },
  })
  const app = await launch({ SHELL_TOKEN: secrets.inherited })
  const messages = await recordMessages(app)

  await app.select('inherited')
  await expect(app.details).toContainText(/SHELL_TOKEN\s*From your shell/)
  for (const name of ['inherited', 'written']) {
    await app.select(name, 'Log')
    await expect(app.details.getByRole('log')).toContainText('Hello ••••••')
  }

  await app.select('written', 'Settings')
  await expect(app.details.getByLabel('Value of variable 1')).toHaveValue('••••••')
  await app.button('More settings').click()
  await app.details.getByLabel('Call timeout').fill('45')
  await app.button('Save').click()
  await expect.poll(() => sandbox.read(sandbox.configFile)).toContain('tool_timeout_sec = 45')

  expect(filesHolding(sandbox.home, [secrets.written])).toEqual(['.grok/config.toml'])
  expect(filesHolding(sandbox.home, [secrets.inherited])).toEqual([])
  expect(await messages()).toContain('GREETER_TOKEN')
  expect(await messages()).not.toContain('planted-in')
})
