import { expect } from '@playwright/test'
import { createRepository } from '../support/git.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('searches a long catalog, explains a bad entry, and fetches only on a click', async ({
  sandbox,
  launch,
}) => {
  const greeter = fullPlugin(sandbox, 'greeter').files
  const source = { source: 'url', url: createRepository(sandbox.path('elsewhere'), greeter).url }
  const entries = [
    { name: 'escaper', source: '../outside' },
    { name: 'faraway', category: 'travel', source },
    ...Array.from({ length: 500 }, (_, index) => ({
      name: `filler-${index}`,
      description: `Number ${index}`,
      source,
    })),
  ]
  const app = await launch()
  const { page } = app
  await app.addSource(sandbox.write('acme', marketplace('acme', { greeter }, entries)))
  await expect(page.getByText('503 plugins from 1 source')).toBeVisible()
  expect(await page.getByRole('row').count()).toBeLessThan(40)

  await app.select('escaper')
  await expect(app.details.getByRole('alert')).toContainText('../outside')
  await expect(app.button('Install', app.details)).toBeDisabled()
  await page.keyboard.press('End')
  await expect(app.button('filler-499')).toBeFocused()

  await page.getByLabel('Component').selectOption('Hook')
  await expect(page.getByRole('rowheader')).toHaveText([/^greeter/])
  await page.getByRole('searchbox').fill('number 321')
  await app.button('Clear filters').click()
  await page.getByLabel('Category').selectOption('travel')
  await app.select('faraway')
  await expect(app.details).not.toContainText('SessionStart')
  await app.button('Fetch and inspect').click()
  await expect(app.details).toContainText('SessionStart')

  await app.button('Sources').click()
  sandbox.write('acme', marketplace('acme', { greeter }))
  await app.button('Update acme').click()
  await expect(app.dialog.getByRole('list', { name: 'Your sources' })).toContainText('1 plugin')
  await expectAccessible(page)
  await app.button('Remove acme').click()
  await app.button('Remove').click()
  await app.button('Close').click()
  await expect(page.getByText('Choose where servers and plugins come from')).toBeVisible()
})
