import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { skillPlugin } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import type { App } from './support/app.ts'
import { test } from './support/test.ts'

async function search({ page }: App, words: string): Promise<void> {
  await expect(page.getByRole('dialog')).toBeHidden()
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox', { name: 'Go to' }).fill(words)
}

async function choose(app: App, words: string): Promise<void> {
  await search(app, words)
  await app.page.keyboard.press('Enter')
}

test('finds commands by the words that people type, and keeps the focus', async ({ sandbox, launch }) => {
  const atlas = fixture(sandbox, 'atlas')
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  sandbox.write(sandbox.home, { '.gemini/settings.json': { mcpServers: { maps: { command: 'maps' } } } })
  await sandbox.json('plugin', 'install', sandbox.write('tide', skillPlugin('tide')))
  const app = await launch()
  const { page, details, dialog } = app
  await expect(app.row('atlas')).toContainText('Ready')
  await expect(page.getByText('1 of other agents waits to be imported.')).toBeVisible()

  const firstMatches = {
    'connect claude': 'Connect: Claude Code',
    import: 'Import servers from an agent',
    'import gemini': 'Import servers: Gemini CLI',
    export: 'Export the activity log',
    adopt: 'Adopt a plugin that an agent installed',
    language: 'Language: English',
    chinese: 'Language: 简体中文',
    autostart: 'Turn on: Start at login',
    'restart atlas': 'Restart: atlas',
    'delete atlas': 'Remove: atlas',
    'turn off atlas': 'Disable: atlas',
    'disable echo': 'Disable: atlas__echo',
    'upgrade tide': 'Check for update: tide',
    'uninstall tide': 'Uninstall: tide',
    'enable tide': 'Enable: tide',
    permissions: 'Trust',
    atlas: 'atlas',
  }
  await search(app, '')
  for (const [words, label] of Object.entries(firstMatches)) {
    await dialog.getByRole('combobox').fill(words)
    await expect(dialog.getByRole('option').first().locator('span').first(), words).toHaveText(label)
  }
  await expectAccessible(page)
  await page.keyboard.press('Escape')

  await choose(app, 'restart atlas')
  await expect.poll(atlas.starts).toBe(2)
  await choose(app, 'atlas logs')
  await expect(details.getByRole('tab', { name: 'Log' })).toHaveAttribute('aria-selected', 'true')

  // The second is chosen with the screen already showing, and the focus on what it replaces.
  for (const agent of ['Cursor', 'Codex']) {
    await choose(app, agent)
    await expect(details.getByRole('heading', { name: agent })).toBeVisible()
    await expect(details).toBeFocused()
  }
  await choose(app, 'connect claude')
  await expect(dialog).toContainText('Connect Claude Code?')
  await page.keyboard.press('Escape')
  await expect(details).toBeFocused()

  await choose(app, 'chinese')
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-CN')
})

test('welcomes an empty computer truly, and puts a button under an error', async ({ sandbox, launch }) => {
  const app = await launch()
  const { page, dialog } = app
  const welcome = page.getByRole('region', { name: 'Found on this computer' })
  await expect(welcome).toContainText('0 serversAdd one from its README')
  await expect(welcome).not.toContainText('imported')

  const folder = sandbox.write('tide', skillPlugin('tide'))
  await sandbox.json('plugin', 'install', folder)
  await choose(app, 'install plugin')
  for (const [source, step] of [
    ['nowhere', 'Browse plugins'],
    [folder, 'Show in Plugins'],
  ] as const) {
    await dialog.getByLabel('Git URL or folder').fill(source)
    await app.button('Install', dialog).click()
    await expect(app.button(step, dialog.getByRole('alert'))).toBeVisible()
    await expect(dialog).not.toContainText('gatehouse plugin')
  }
  await app.button('Show in Plugins').click()
  await expect(app.button('Check for update', app.details)).toBeVisible()

  // A switch has no room for a failure, so it comes as a notification.
  const settings = sandbox.read(`${sandbox.gatehouse}/settings.json`)
  sandbox.write(sandbox.gatehouse, { 'settings.json': '{"version": 1, "settings": ' })
  await choose(app, 'dark theme')
  const notifications = page.getByRole('region', { name: 'Notifications' })
  await expect(app.button('Show the file', notifications)).toBeVisible()
  sandbox.write(sandbox.gatehouse, { 'settings.json': settings || null })
  await app.button('Try again', notifications).click()
  await expect.poll(() => sandbox.read(`${sandbox.gatehouse}/settings.json`)).toContain('"dark"')
  await expect(notifications).toBeEmpty()
})
