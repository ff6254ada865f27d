import { chmodSync, copyFileSync, existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { skillPlugin } from '../support/plugins.ts'
import { repository, type Sandbox } from '../support/sandbox.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

function tideAt(version: string, userConfig: object = {}) {
  return skillPlugin('tide', { 'plugin.json': { name: 'tide', version, userConfig } })
}

async function installAndAllow(sandbox: Sandbox, folder: string) {
  await sandbox.json('plugin', 'install', folder)
  await sandbox.json('plugin', 'enable', 'tide')
  return sandbox.json('plugin', 'trust', 'tide', '--yes')
}

test('shows pictures and both changes of a file, remembers a skip, and warns of a new option', async ({
  sandbox,
  launch,
}) => {
  const folder = sandbox.write('tide', { ...tideAt('1.0.0'), 'run.sh': 'echo old\n' })
  copyFileSync(join(repository, 'resources', 'icons', 'window.png'), join(folder, 'logo.png'))
  writeFileSync(join(folder, 'tool.bin'), Buffer.from([0xff, 0, 0xfe]))
  const { dataFolder } = await installAndAllow(sandbox, folder)
  const app = await launch()
  const { page, dialog, details } = app
  await app.goTo('Plugins')
  await app.select('tide')
  await expect(app.row('tide')).toContainText('Active')

  await app.button('View 5 files').click()
  await app.button('logo.png').click()
  await expect(dialog.getByRole('img', { name: 'logo.png' })).not.toHaveJSProperty('naturalWidth', 0)
  await app.button('tool.bin').click()
  await expect(dialog).toContainText('neither UTF-8 text nor a picture')
  await expect(dialog.getByRole('alert')).toBeHidden()
  await app.button('Close').click()

  sandbox.write(folder, {
    ...tideAt('2.0.0', { port: { title: 'Harbour', required: true } }),
    'run.sh': 'echo new\n',
  })
  writeFileSync(join(folder, 'tool.bin'), Buffer.from([0xff, 1, 0xfe]))
  for (const file of ['run.sh', 'tool.bin']) chmodSync(join(folder, file), 0o755)
  await app.button('Check for update').click()
  await app.button('Review update').click()
  await expect(dialog).toContainText('This version needs a value for Harbour.')
  await expect(dialog).toContainText(
    /run\.sh was not executable, and is now executable\.@@.*-echo old\+echo new/,
  )
  await expect(dialog).toContainText('tool.bin was not executable, and is now executable.tool.bin differs')
  await expectAccessible(page)

  await app.button('Skip this version').click()
  await app.button('Check for update').click()
  await expect(page.getByText('The newest version of tide is the one that you skipped.')).toBeVisible()
  await expect(app.button('Review update')).toBeHidden()
  await app.button('Offer the skipped version').click()
  await app.button('Review update').click()
  await app.button('Skip this version').click()
  await expect(dialog).toBeHidden()
  sandbox.write(folder, { 'run.sh': 'echo newer\n' })
  await app.button('Check for update').click()
  await app.button('Review update').click()
  await app.button('Accept update').click()

  await expect(app.row('tide')).toContainText('Needs setting up')
  await app.button('Set up', details).click()
  await page.keyboard.type('Dover')
  await app.button('Save options').click()
  await expect(app.row('tide')).toContainText('Active')

  sandbox.write(dataFolder, { 'notes.txt': 'Mine' })
  await app.button('Uninstall…').click()
  await expect(dialog).toContainText(`Whatever it saved in its data folder stays: ${dataFolder}`)
  await app.button('Uninstall').click()
  await expect(page.getByText('No plugins yet')).toBeVisible()
  await expect(page.getByRole('heading', { level: 1 })).toBeFocused()
  expect(existsSync(join(dataFolder, 'notes.txt'))).toBe(true)
})

test('saves the other options with no keychain, and says where each value is from', async ({
  sandbox,
  launch,
}) => {
  const secret = { required: true, sensitive: true }
  const options = {
    key: { title: 'Key', ...secret },
    pin: { title: 'Pin', ...secret },
    port: { title: 'Harbour' },
  }
  await installAndAllow(sandbox, sandbox.write('tide', tideAt('1.0.0', options)))
  const app = await launch({ CLAUDE_PLUGIN_OPTION_PIN: '4711' })
  const { details } = app
  const saved = async () => (await sandbox.json('plugin', 'show', 'tide')).options.at(-1).value
  await app.goTo('Plugins')
  await app.select('tide')
  await expect(details.getByLabel('Pin')).toHaveAccessibleDescription(/comes from CLAUDE_PLUGIN_OPTION_PIN/)
  await expect(details).not.toContainText('Kept in the keychain')

  await details.getByLabel('Harbour').fill('Dover')
  await app.goTo('Trust')
  await app.goTo('Plugins')
  await app.button('Save options').click()
  await expect.poll(saved).toBe('Dover')
  await expect(app.button('Save options')).toBeDisabled()

  await details.getByLabel('Harbour').fill('Calais')
  await details.getByLabel('Key').fill('hush')
  await app.button('Save options').click()
  await expect(details.getByRole('alert')).toContainText('Set CLAUDE_PLUGIN_OPTION_KEY in your environment')
  await expect(details.getByLabel('Key')).toHaveValue('hush')
  expect(await saved()).toBe('Calais')
})
