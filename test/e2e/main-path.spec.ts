import { existsSync } from 'node:fs'
import { expect } from '@playwright/test'
import { createRepository } from '../support/git.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('runs a plugin only between its grant and its revocation, and remembers both', async ({
  sandbox,
  launch,
}) => {
  const { files, server, marker } = fullPlugin(sandbox, 'greeter')
  const { url } = createRepository(sandbox.path('acme'), marketplace('acme', { greeter: files }))
  let app = await launch()

  await test.step('browse and install', async () => {
    await app.addSource(url)
    await app.select('greeter')
    await expect(app.details.getByRole('heading', { name: 'greeter', level: 4 })).toBeVisible()
    await expect(app.details).toContainText('scripts/mark.sh')
    await expectAccessible(app.page)
    await app.install('greeter')
  })

  await test.step('see that it is blocked, even once enabled', async () => {
    await app.switch('Enable greeter').click()
    await expect(app.switch('Enable greeter')).toBeChecked()
    const cells = [
      // The tick, and the two switches.
      ...Array<string>(3).fill(''),
      '–',
      ...Array<string>(3).fill('1 metadata visible'),
      ...Array<string>(3).fill('1 blocked'),
      '2 blocked',
      '–',
    ]
    await expect(app.row('greeter').getByRole('cell')).toHaveText(cells)
    await expectAccessible(app.page)
    await app.goTo('Servers')
    await expect(app.row('greeter')).toContainText('Held by its plugin')
    await app.button('Review', app.row('greeter')).click()
  })

  await test.step('review and trust', async () => {
    await app.switch('Trust greeter').click()
    await expect(app.dialog).toContainText('${CLAUDE_PLUGIN_ROOT}/server.mjs')
    await expectAccessible(app.page)
    expect(server.starts()).toBe(0)
    await app.chooseFullRights()
    await app.button('Trust this version').click()
    await expect(app.row('greeter')).toContainText('2 allowed')
  })

  await test.step('watch its server start, and call it', async () => {
    await app.goTo('Servers')
    await expect(app.row('greeter')).toContainText('Ready')
    await app.select('greeter')
    await expect(app.details.getByRole('listitem').getByLabel('Initializing')).toBeVisible()
    expect(server.starts()).toBe(1)
    await app.runTool('greeter__echo', { message: 'Ada' })
    await expect(app.details).toContainText('echo: Ada')
  })

  await test.step('restart, and find it still trusted', async () => {
    app = await launch()
    await expect(app.row('greeter')).toContainText('Ready')
    expect(server.alive()).toHaveLength(1)
  })

  await test.step('revoke', async () => {
    await app.goTo('Trust')
    await app.switch('Trust greeter').click()
    await expect(app.row('greeter')).toContainText('2 blocked')
    await expect.poll(server.alive).toEqual([])
  })

  await test.step('restart, and find it installed, enabled and blocked', async () => {
    app = await launch()
    await expect(app.row('greeter')).toContainText('Held by its plugin')
    await app.goTo('Marketplace')
    await expect(app.row('greeter')).toContainText('Installed')
    await app.goTo('Trust')
    await expect(app.switch('Enable greeter')).toBeChecked()
    await expect(app.switch('Trust greeter')).not.toBeChecked()
    expect(server.starts()).toBe(2)
    expect(existsSync(marker)).toBe(false)
  })
})

test('offers the examples on first run, and works by keyboard in a small window', async ({ launch }) => {
  const app = await launch()
  const { page } = app
  await app.resize(900, 600)
  await expect(page.getByText('No servers yet')).toBeVisible()
  await expectAccessible(page)

  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('combobox').fill('market')
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(page.getByText('Nothing is fetched until you add one')).toBeVisible()
  await expectAccessible(page)
  await app.button('Add Gatehouse examples').press('Enter')

  await app.button('notebook').press('ArrowDown')
  await expect(app.button('secret-guard')).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(app.details).toBeFocused()
  await app.button('Install', app.details).press('Enter')
  await expect(app.dialog).toContainText('Trust secret-guard?')
  await page.keyboard.press('Escape')
  await page.keyboard.press('ControlOrMeta+5')

  await app.switch('Trust secret-guard').press('Space')
  await expect(app.button('Trust and enable')).toBeInViewport({ ratio: 1 })
  await page.keyboard.press('Escape')
  await expect(app.switch('Trust secret-guard')).toBeFocused()
  await expect(app.switch('Trust secret-guard')).not.toBeChecked()
  await expect(app.row('secret-guard').getByRole('cell').last()).toBeInViewport({ ratio: 1 })

  // The details take room from the table, but not from the names.
  const name = app.button('secret-guard', app.row('secret-guard'))
  await name.press('Enter')
  await expect(app.details).toBeFocused()
  await expect.poll(() => name.evaluate((button) => button.scrollWidth - button.clientWidth)).toBe(0)
})
