import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { MockAuthority } from '../support/oauth-mock.ts'
import { startProtectedServer } from '../support/oauth-resource.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('keeps the input through tabs, modes, screens and a crash', async ({ sandbox, launch }) => {
  const atlas = fixture(sandbox, 'atlas', { tools: ['echo', 'crash'] })
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  const app = await launch()
  const { details } = app
  const [message, json] = [details.getByLabel('message'), details.getByLabel('Input as JSON')]
  const mode = (name: string) => details.getByRole('radio', { name }).click()

  await app.runTool('atlas__echo', { message: 'hello' })
  await expect(details).toContainText('Done')
  await details.getByRole('tab', { name: 'Definition' }).click()
  await expect(message).toBeHidden()
  await details.getByRole('tab', { name: 'Playground' }).click()
  await expect(message).toHaveValue('hello')

  const typed = '{"message": "",   "extra": [1.0, null]}'
  await mode('JSON')
  await json.fill(typed)
  await mode('Form')
  await expect(details).toContainText('Also sent, and shown only as JSON: extra')
  await app.goTo('Servers')
  await app.goTo('Tools')
  await mode('JSON')
  await expect(json).toHaveValue(typed)
  await mode('Form')
  await message.fill('edited')
  await mode('JSON')
  await expect(json).toHaveValue(/"message": "edited",\s+"extra": \[\s+1\.0,\s+null/)

  // From now on it exits as it starts, and so stays down.
  atlas.behave({ exitCode: 7 })
  await app.runTool('atlas__crash', { message: 'last words' })
  await expect(app.page.getByText('No tools yet')).toBeVisible()
  await expect(details.getByRole('alert').first()).toContainText('exited')
  await expect(app.button(/^Retry/, details)).toBeVisible()
  await expect(message).toHaveValue('last words')
  await expectAccessible(app.page)

  atlas.behave({ tools: ['echo', 'crash'] })
  await app.button(/^Retry/, details).click()
  await expect(app.row('atlas__crash')).toBeVisible()
  await expect(message).toHaveValue('last words')
})

test('offers to sign in when a call needs another scope, or the sign-in was revoked', async ({
  sandbox,
  launch,
}) => {
  const authority = await new MockAuthority().start()
  const server = await startProtectedServer(authority)
  sandbox.onDispose(() => Promise.all([server.close(), authority.close()]))
  sandbox.configure({ mcp_servers: { ledger: { url: server.url } } })
  const app = await launch()
  const { details } = app
  // This authority consents at once, so following its redirect is all that a browser would do.
  await app.electron.evaluate(async ({ shell }) => {
    shell.openExternal = async (url) => void fetch(url)
  })
  await app.button('Sign in', app.row('ledger')).click()
  await expect(app.row('ledger')).toContainText('Ready')

  async function runAfterSignIn(tool: string, reason: RegExp): Promise<void> {
    await app.select(tool)
    await details.getByRole('radio', { name: 'JSON' }).click()
    await details.getByLabel('Input as JSON').fill('{"note": "rent"}')
    await app.button('Run', details).click()
    await expect(details.getByRole('alert')).toContainText(reason)
    await expect(details).not.toContainText('gatehouse mcp')
    await expect(details.getByLabel('Input as JSON')).toHaveValue('{"note": "rent"}')
    await app.button('Sign in', details).click()
    await expect(app.row(tool)).toBeVisible()
    await expect(details.getByRole('alert')).toBeHidden()
    await app.button('Run', details).click()
  }

  await app.goTo('Tools')
  await runAfterSignIn('ledger__transfer', /needs sign-in.*ledger:write/s)
  await expect(details.locator('pre')).toHaveText('sent')

  authority.accessTokens.clear()
  authority.refreshTokens.clear()
  await runAfterSignIn('ledger__balance', /needs sign-in/)
  await expect(details.locator('pre')).toHaveText('42')
})
