import { expect } from '@playwright/test'
import { agentFiles, installInClaude } from '../adoption/installs.ts'
import { joinGateway } from '../support/gateway.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('adopts a running plugin in one review, and ejects in the language of the window', async ({
  sandbox,
  launch,
}) => {
  installInClaude(sandbox)
  const claudeFiles = () =>
    Object.entries(agentFiles(sandbox)).filter(([file]) => file.startsWith('home/.claude'))
  const before = claudeFiles()
  const app = await launch()
  const { page } = app
  await app.goTo('Plugins')
  await app.row('tide').waitFor()
  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type('adopt')
  await page.getByRole('option', { name: /tide/ }).click()
  await expect(app.dialog).toContainText('Its options come along: Region, Depth.')
  await expect(app.switch('Allow Hook: Stop', app.dialog)).toBeChecked()
  await expectAccessible(page)
  await app.button('Cancel', app.dialog).click()
  expect(claudeFiles()).toEqual(before)

  await app.select('tide')
  await app.button('Adopt…').press('Enter')
  await app.chooseFullRights()
  await app.button('Trust and adopt', app.dialog).press('Enter')
  await expect(app.button('Uninstall…')).toBeVisible()
  await expect(app.details).toBeFocused()
  await expect(app.row('tide')).toContainText('Active')
  await expect(app.details.getByLabel('Region')).toHaveValue('north')
  expect(JSON.parse(sandbox.read('home/.claude/settings.json')).enabledPlugins).toEqual({
    'tide@gatehouse': true,
  })

  await app.goTo('Agents')
  await app.speak('zh-CN')
  await app.button('全部撤出…').click()
  await app.button('撤出', app.dialog).click()
  await expect(app.dialog).toContainText('交还给 Claude Code')
  await expect(app.dialog).not.toContainText('仍在连接')
  expect(claudeFiles()).toEqual(before)
})

test('tells which agents are connected, have reloaded, and are still there after ejecting', async ({
  sandbox,
  launch,
}) => {
  const app = await launch()
  const { page } = app
  const choose = async (name: string) => {
    await page.keyboard.press('ControlOrMeta+k')
    await page.keyboard.type(name)
    await page.getByRole('option', { name: `${name} Agent`, exact: true }).click()
    await expect(app.details).toContainText(name)
    await expect(app.details).toBeFocused()
  }
  await choose('Claude Code')
  await choose('Grok Build')
  await app.button('Connect…', app.details).click()
  await expect(app.dialog.getByRole('radio')).toHaveCount(2)
  await expect(app.dialog.getByRole('radio', { name: 'All tools' })).toBeHidden()
  await app.button('Cancel', app.dialog).click()

  for (const agent of ['claude', 'codex', 'cursor']) await sandbox.json('agent', 'connect', agent)
  await sandbox.json('agent', 'disconnect', 'cursor')
  await expect(app.row('Claude Code')).toContainText('Needs a reload')
  await joinGateway(sandbox, { agent: 'claude', name: 'claude-code' })
  await expect(app.row('Claude Code')).toContainText('Connected')
  await expect(app.row('Codex')).toContainText('Needs a reload')
  await expect(app.row('Cursor')).toContainText(/Not (connected|found)\s*Reload it to finish/)
  await expect(page.getByText('Reload Codex, Cursor to apply your changes.')).toBeVisible()

  await app.button('Eject…').click()
  await app.button('Eject', app.dialog).click()
  await expect(app.dialog).toContainText('Still connected: claude-code.')
  await expectAccessible(page)
})
