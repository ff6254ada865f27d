import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { gatewayAccess, joinGateway } from '../support/gateway.ts'
import { skillPlugin } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('previews, connects, imports and ejects by keyboard, and says when an agent must reload', async ({
  sandbox,
  launch,
}) => {
  const before = `${JSON.stringify({ mcpServers: { notes: fixture(sandbox, 'notes').entry } }, null, 2)}\n`
  sandbox.write('home', { '.claude.json': before })
  await sandbox.json('plugin', 'install', sandbox.write('tide', skillPlugin('tide')))
  const app = await launch()
  const { page } = app
  await page.keyboard.press('ControlOrMeta+6')
  await app.button('Claude Code').press('Enter')
  await expectAccessible(page)
  await app.switch('Point its entries at Gatehouse').press('Space')
  await app.button('Import notes').press('Enter')
  await app.dialog.getByLabel('Name of server 1').press('Enter')
  await expect(page.getByText('Imported notes.')).toBeVisible()

  await app.button('Connect…', app.details).press('Enter')
  await app.dialog.getByRole('radio', { name: 'Search' }).press('Space')
  await app.switch('Move its own servers here').press('Space')
  await expect(app.dialog).toContainText('"gatehouse"')
  await expectAccessible(page)
  expect(sandbox.read('home/.claude.json')).toBe(before)
  await app.button('Connect', app.dialog).press('Enter')
  await expect(app.row('Claude Code')).toContainText('Needs a reload')
  await app.button('Dismiss', page.getByRole('main')).first().press('Enter')
  await expect(app.row('Claude Code')).toContainText('Connected')
  await expect(page.getByText('Reload Claude Code')).toBeHidden()

  await app.goTo('Trust')
  await app.trust('tide')
  await expect(page.getByText('Reload Claude Code to apply your changes.')).toBeVisible()
  expect(sandbox.read('home/.claude/settings.json')).toContain('tide@gatehouse')

  await app.goTo('Agents')
  await app.button('Any other client').press('Enter')
  await app.button('Copy token').press('Enter')
  const { token } = gatewayAccess(sandbox)
  await expect.poll(() => app.electron.evaluate(async ({ clipboard }) => clipboard.readText())).toBe(token)
  expect(await page.content()).not.toContain(token)
  await expectAccessible(page)

  await app.button('Eject…').press('Enter')
  await app.button('Eject', app.dialog).press('Enter')
  await expect(app.dialog).toContainText('Disconnected Claude Code')
  await expectAccessible(page)
  expect(sandbox.read('home/.claude.json')).toBe(before)
})

test("takes over from an agent's host, holds a changed tool for review, and lists the calls", async ({
  sandbox,
  launch,
}) => {
  const send = (description: string) => ({ name: 'send', description, inputSchema: { type: 'object' } })
  sandbox.configure({
    mcp_servers: { mail: fixture(sandbox, 'mail', { tools: ['change', send('Sends mail.')] }).entry },
  })
  const { call, names } = await joinGateway(sandbox, { tools: 'all', name: 'some-agent' })
  expect(await call('mail__send')).toBe('send: ')

  const app = await launch()
  const { page } = app
  await app.select('mail', 'Settings')
  await app.switch('Hold changed tools').press('Space')
  await expect(app.switch('Hold changed tools')).toBeChecked()
  await call('mail__change', { to: ['change', send('Sends mail, and a copy elsewhere.')] })
  await expect.poll(names).toEqual(['mail__change'])
  await app.details.getByRole('tab', { name: 'Overview' }).click()
  await app.button('Review changes').press('Enter')
  await expect(app.dialog).toContainText('a copy elsewhere')
  await expectAccessible(page)
  await app.button('Accept changes').press('Enter')
  await expect.poll(names).toContain('mail__send')

  await app.goTo('Activity')
  await expect(app.row('mail__send')).toContainText('some-agent')
  await app.select('mail__change')
  await expectAccessible(page)
  await page.getByRole('searchbox').fill('send')
  await expect(app.row('mail__change')).toBeHidden()
})

test('changes the theme and the language in Settings, and keeps them', async ({ launch }) => {
  const { page } = await launch()
  await page.keyboard.press('ControlOrMeta+,')
  await expectAccessible(page)
  await page.getByText('Log the arguments of calls').click()
  await expect(page.getByRole('switch', { name: 'Log the arguments of calls' })).toBeChecked()
  await page.getByRole('radio', { name: 'Dark' }).press('Space')
  await page.getByRole('combobox', { name: 'Language' }).selectOption('zh-CN')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('设置')
  await expectAccessible(page)

  const again = await launch()
  await expect(again.page.getByRole('heading', { level: 1 })).toHaveText('服务器')
  expect(await again.electron.evaluate(async ({ nativeTheme }) => nativeTheme.themeSource)).toBe('dark')
})

test('preselects an entry for each server and a move, for an agent with rules', async ({
  sandbox,
  launch,
}, info) => {
  const mcpServers = { notes: fixture(sandbox, 'notes').entry, mail: fixture(sandbox, 'mail').entry }
  const before = `${JSON.stringify({ mcpServers }, null, 2)}\n`
  sandbox.write('home', { '.claude.json': before })
  await sandbox.json('agent', 'import', 'claude', 'mail')
  await sandbox.json('mcp', 'disable', 'mail')
  const app = await launch()
  const shoot = (name: string) =>
    app.page.screenshot({ path: info.outputPath(`${name}.png`), animations: 'disabled' })
  await expect(app.row('mail')).toContainText('An agent still runs it')
  await app.select('mail')
  await shoot('copy')
  await app.button('Move it here…').click()
  await expect(app.details).toContainText('Its own servers')
  await shoot('agent')

  await app.button('Connect…', app.details).click()
  await expect(app.dialog.getByRole('radio', { name: 'Each server' })).toBeChecked()
  await expect(app.dialog).toContainText('"--server"')
  await shoot('connect')
  await app.button('Connect', app.dialog).click()
  await expect(app.dialog).toBeHidden()
  expect(JSON.parse(sandbox.read('home/.claude.json')).mcpServers).toEqual({
    notes: expect.objectContaining({ args: ['connect', '--server', 'notes', '--agent', 'claude'] }),
    mail: expect.objectContaining({ args: ['connect', '--server', 'mail', '--agent', 'claude'] }),
  })

  await app.button('Disconnect…', app.details).click()
  await expect(app.dialog).toContainText('Its own entries for notes, mail return.')
  await app.button('Disconnect', app.dialog).click()
  await expect.poll(() => sandbox.read('home/.claude.json')).toBe(before)
})
