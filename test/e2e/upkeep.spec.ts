import { appendFileSync } from 'node:fs'
import { expect } from '@playwright/test'
import { startNpmRegistry } from '../packages/registries.ts'
import { under } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { hooks, marketplace, skillPlugin } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

const names = ['kelp', 'reef', 'sand', 'tide']

test('installs, reviews, updates and uninstalls several plugins together', async ({ sandbox, launch }) => {
  const plugins = Object.fromEntries(names.map((name) => [name, skillPlugin(name)]))
  const shop = sandbox.write('shop', marketplace('shop', plugins))
  const app = await launch()
  const { page, dialog } = app
  const bar = page.getByRole('region', { name: 'Selection' })
  const box = (name: string) => page.getByRole('checkbox', { name, exact: true })
  await app.addSource(shop)

  await test.step('tick by keyboard and across a search, and install', async () => {
    await app.button('kelp').press('Space')
    await page.keyboard.press('Shift+ArrowDown')
    await expect(bar).toContainText('2 selected')
    await page.getByRole('searchbox').fill('tide')
    await box('Select tide').click()
    await expect(bar).toContainText('3 selected, 2 of them filtered out')
    await page.getByRole('searchbox').fill('')
    await app.button('sand').click({ modifiers: ['ControlOrMeta'] })
    await expectAccessible(page)
    await app.button('sand').press('Enter')
    await expect(app.button('Install and review', bar)).toBeFocused()
    await page.keyboard.press('Enter')
  })

  await test.step('one review trusts what it showed, but for what is unticked or has changed', async () => {
    await expect(dialog.getByRole('switch', { name: /note/ })).toHaveCount(4)
    await box('Trust sand@shop').uncheck()
    await expectAccessible(page)
    const { root } = await sandbox.json('plugin', 'show', 'tide')
    appendFileSync(`${root}/skills/note/SKILL.md`, 'Unseen.\n')
    await app.button('Trust and enable').click()
    await expect(dialog.getByRole('alert')).toContainText(/tide@shop.*changed after the review/)
    await app.button('Review again').click()
    await expect(dialog.getByRole('switch', { name: /note/ })).toHaveCount(1)
    await app.button('Trust and enable').click()
    await expect(dialog).toBeHidden()
    await app.goTo('Plugins')
    for (const name of names)
      await expect(app.row(name)).toContainText(name === 'sand' ? 'Not trusted' : 'Active')
  })

  await test.step('the inbox sorts updates, shows text, and accepts only the versions that were ticked', async () => {
    sandbox.write(shop, {
      ...under('plugins/kelp', { 'skills/note/SKILL.md': 'Takes a careful note.\n' }),
      ...under('plugins/reef', { 'helper.py': 'print(1)\n' }),
      ...under('plugins/tide', { 'hooks/hooks.json': hooks({ Stop: 'echo stop' }) }),
    })
    await app.button('Updates').click()
    await app.button('Check all').click()
    await expect(dialog).toContainText(
      /New rights or commands.*tide@shop.*Changed code.*reef@shop.*Text only.*kelp@shop.*\+Takes a careful note/,
    )
    for (const name of ['kelp', 'reef', 'tide']) await box(`Select ${name}@shop`).check()
    await expectAccessible(page)

    sandbox.write(shop, under('plugins/reef', { 'helper.py': 'print(2)\n' }))
    await sandbox.json('plugin', 'update', 'reef')
    await expect(box('Select reef@shop')).not.toBeChecked()
    await app.button('Accept 2 selected').click()
    await expect(dialog).toContainText('Accepted 2 updates.')
    await expect(dialog.getByRole('checkbox', { name: /@shop/ })).toHaveCount(1)
    await page.keyboard.press('Escape')
    await expect(app.button('Updates · 1')).toBeVisible()
  })

  await test.step('disable and uninstall all', async () => {
    await app.button('kelp').press('ControlOrMeta+a')
    await app.button('Disable', bar).click()
    await expect(app.row('tide')).toContainText('Disabled')
    await app.select('kelp')
    await app.goTo('Trust')
    await box('Select all').click()
    await app.button('Uninstall…', bar).click()
    await app.button('Uninstall', dialog).click()
    await expect(page.getByText('Nothing to decide yet')).toBeVisible()
  })
})

test('reaches the inbox from Servers, with no plugin installed', async ({ sandbox, launch }) => {
  const npm = await startNpmRegistry(sandbox)
  npm.publish('moon', '2.0.0')
  sandbox.configure({ mcp_servers: { moon: { command: 'npx', args: ['-y', 'moon'] } } })
  await sandbox.json('mcp', 'pin', 'moon', '--yes')
  npm.publish('moon', '2.1.0', { manifest: { scripts: { postinstall: 'node setup.js' } } })
  const app = await launch()
  const { dialog } = app

  await app.button('Updates').click()
  await app.button('Check all').click()
  await expect(dialog).toContainText(/New rights or commands.*2\.0\.0 → 2\.1\.0/, { timeout: 60_000 })
  await expect(app.switch('Run its install scripts')).not.toBeChecked()
  await dialog.getByRole('checkbox', { name: 'Select moon' }).check()
  await app.button('Accept 1 selected').click()
  await expect(dialog).toContainText('Accepted 1 update.', { timeout: 60_000 })
})

test('shows what servers cost, and switches off what has gone unused', async ({ sandbox, launch }) => {
  const [busy, idle] = [fixture(sandbox, 'busy', { tools: ['echo', 'spare'] }), fixture(sandbox, 'idle')]
  sandbox.configure({ mcp_servers: { busy: busy.entry, idle: idle.entry } })
  await sandbox.json('agent', 'connect', 'claude')
  await sandbox.json('tool', 'call', 'busy__echo')
  const app = await launch()
  const { page, dialog } = app
  await expect(app.row('idle')).toContainText('Ready')
  await app.goTo('Tools')
  await app.button('Cost and use…').click()
  const line = (name: string) => dialog.getByRole('listitem').filter({ hasText: name }).first()
  await expect(dialog).toContainText('These are estimates')
  await expect(line('Claude Code')).toContainText(/Search mode~\d+/)
  await expect(line('busy')).toContainText('Used 1 time')
  await expect(line('idle')).toContainText(/Unused since.*~[1-9]/)
  await app.button(/1 of 2 tools had no calls/).click()
  await expectAccessible(page)

  await dialog.getByRole('radio', { name: 'Unused' }).click()
  await app.switch('Enable idle', dialog).click()
  await expect(line('idle')).toContainText('Not running~0')
  await expect.poll(idle.alive).toEqual([])
  await app.button(/1 of 2 tools had no calls/).click()
  await app.switch('Enable busy__spare', dialog).click()
  await expect(line('busy')).not.toContainText('had no calls')
  await page.keyboard.press('Escape')
  await expect(app.switch('Enable busy__spare')).not.toBeChecked()

  await app.goTo('Servers')
  await page.getByRole('checkbox', { name: 'Select all' }).click()
  await app.button('Enable', page.getByRole('region', { name: 'Selection' })).click()
  await expect(app.row('idle')).toContainText('Ready')
})
