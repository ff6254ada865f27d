import { expect } from '@playwright/test'
import { createRepository } from '../support/git.ts'
import { listenOnLoopback } from '../support/oauth-resource.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('switches a source’s ref, keeps the search, and shows a listing’s source and files', async ({
  sandbox,
  launch,
}) => {
  const tide = skillPlugin('tide')
  const shop = createRepository(sandbox.path('shop'), marketplace('shop', { tide }))
  shop.git('tag', 'v1')
  shop.commit(marketplace('shop', { tide, reef: skillPlugin('reef') }))
  const far = createRepository(sandbox.path('far'), {
    ...tide,
    'scripts/far.sh': '#!/bin/sh\necho from afar\n',
  })
  const sources = [
    { name: 'acme', path: sandbox.write('acme', marketplace('acme', { tide })) },
    {
      name: 'links',
      path: sandbox.write(
        'links',
        marketplace('links', {}, [{ name: 'tide', source: { source: 'url', url: far.url } }]),
      ),
    },
  ]
  sandbox.configure({ marketplace: { sources } })
  const app = await launch()
  const { page, dialog } = app
  const listed = dialog.getByRole('list', { name: 'Your sources' }).getByRole('listitem').last()
  async function add(source: string): Promise<void> {
    await dialog.getByLabel('Git URL or folder').fill(source)
    await app.button('Add source').click()
  }

  await app.resize(900, 600)
  await app.goTo('Marketplace')
  await app.button('Sources').click()
  await add(`${shop.url}@v1`)
  await expect(listed).toContainText(/shop 1 plugin .*@v1/)
  await expect(dialog.getByLabel('Git URL or folder')).toBeEmpty()
  await add(`${shop.url}@nowhere`)
  await expect(dialog.getByRole('alert')).toContainText('has no branch or tag nowhere')
  await expect(listed).toContainText('@v1')
  await add(`${shop.url}@main`)
  await expect(listed).toContainText(/shop 2 plugins .*@main/)
  expect(sandbox.read(sandbox.configFile).match(/branch = .*/g)).toEqual(['branch = "main"'])
  await app.button('Close').click()

  await page.getByRole('searchbox').fill('tide')
  const rows = page.getByRole('row').filter({ has: app.button('tide') })
  await app.button('tide', rows.first()).click()
  for (const source of ['acme', 'links', 'shop'])
    await expect(rows.getByText(source, { exact: true })).toBeVisible()
  await app.button('View 2 files').click()
  await app.button('skills/note/SKILL.md').click()
  await expect(dialog).toContainText('Takes a note.')
  await app.button('Close').click()
  await app.button('tide', rows.filter({ hasText: 'links' })).click()
  await app.button('Fetch and inspect').click()
  await app.button('View 3 files').click()
  await app.button('scripts/far.sh').click()
  await expect(dialog).toContainText('echo from afar')
  await expectAccessible(page)
  await app.button('Close').click()
  far.commit({ 'scripts/far.sh': '#!/bin/sh\necho swapped\n' })
  await app.button('View 3 files').click()
  await expect(dialog.getByRole('alert')).toContainText('has changed since it was inspected')
  await app.button('Close').click()

  await page.getByLabel('Source', { exact: true }).selectOption('acme')
  await app.goTo('Servers')
  await app.goTo('Marketplace')
  await expect(page.getByRole('searchbox')).toHaveValue('tide')
  await expect(rows).toHaveCount(1)
  await app.button('Sources').click()
  await app.button('Remove acme').click()
  await app.button('Remove').click()
  await expect(app.button('Remove acme')).toBeHidden()
  await app.button('Close').click()
  await expect(page.getByText('2 of 3 plugins from 2 sources')).toBeVisible()
})

test('shows a fetch after its dialog is closed, and ends git with it or with the app', async ({
  sandbox,
  launch,
}) => {
  let waiting = 0
  const silent = await listenOnLoopback((_request, response) => {
    waiting++
    response.once('close', () => waiting--)
  })
  sandbox.onDispose(silent.close)
  sandbox.configure({
    marketplace: { sources: [{ name: 'acme', path: sandbox.write('acme', marketplace('acme', {})) }] },
  })
  const app = await launch()
  const address = `${silent.origin}/shop.git`

  await app.goTo('Marketplace')
  await app.button('Sources').click()
  await app.dialog.getByLabel('Git URL or folder').fill(address)
  await app.button('Add source').click()
  await expect.poll(() => waiting).toBe(1)
  await app.button('Close').click()
  await expect(app.page.getByRole('main')).toContainText(`Contacting ${address}`)
  await app.button('Cancel').click()
  await expect.poll(() => waiting).toBe(0)
  await expect(app.page.getByRole('progressbar')).toBeHidden()

  await app.button('Sources').click()
  await expect(app.dialog.getByLabel('Git URL or folder')).toHaveValue(address)
  await app.button('Add source').click()
  await expect.poll(() => waiting).toBe(1)
  await app.electron.close()
  await expect.poll(() => waiting).toBe(0)
})
