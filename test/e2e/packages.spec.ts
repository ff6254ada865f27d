import { writeFileSync } from 'node:fs'
import { expect } from '@playwright/test'
import {
  bundle,
  bundleManifest,
  entry,
  npmWay,
  startNpmRegistry,
  startRegistry,
} from '../packages/registries.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('finds a server beside plugins, installs it locked, and takes an update after its review', async ({
  sandbox,
  launch,
}) => {
  const npm = await startNpmRegistry(sandbox)
  npm.publish('tides', '1.0.0')
  const way = npmWay('tides', {
    packageArguments: [
      { type: 'named', name: '--harbour', description: 'Whose tides to tell.', isRequired: true },
    ],
    environmentVariables: [
      { name: 'UNITS', default: 'metres', choices: ['metres', 'feet'] },
      { name: 'API_KEY', isSecret: true },
    ],
  })
  const markup = '<img src=x onerror="document.title=1"> [a](https://example.com)'
  const registry = await startRegistry(sandbox, [
    entry('com.example/tides', {
      repository: { url: 'https://example.com/tides' },
      packages: [way, npmWay('--bad')],
    }),
    entry(
      'io.github.ada/old-tides',
      { description: markup, repository: { url: 'javascript:alert(1)' } },
      { status: 'deprecated' },
    ),
    entry('com.example/notes', {
      remotes: ['eu', 'us'].map((host) => ({ type: 'sse', url: `https://${host}.example.com/sse` })),
    }),
  ])
  const app = await launch()
  const { page, details, dialog } = app
  const names = page.getByRole('rowheader').getByRole('button')

  await app.goTo('Marketplace')
  await expect(app.button('Add The official MCP Registry')).toBeVisible()
  await page.getByLabel('Name of the registry').fill('team')
  await page.getByLabel('Address of the registry').fill(registry.url)
  await app.button('Add registry').click()
  await expect(names).toHaveCount(3)
  await app.select('notes')
  await expect(details.getByRole('option')).toHaveText([/eu\.example\.com/, /us\.example\.com/])
  await sandbox.json(
    'marketplace',
    'add',
    sandbox.write('shore', marketplace('shore', { 'tide-skills': skillPlugin('tide-skills') })),
  )
  await page.getByRole('searchbox').fill('tide')
  await expect(names).toHaveText(['tide-skills', 'tides', 'old-tides'])
  await page.getByRole('radio', { name: 'Servers' }).click()
  await expect(names).toHaveText(['tides', 'old-tides'])
  await expect(app.row('old-tides')).toContainText('Deprecated')
  // A server is installed alone, from its form.
  await expect(app.row('old-tides').getByRole('checkbox')).toHaveCount(0)
  await app.button('old-tides', app.row('old-tides')).press('Space')
  await expect(page.getByTitle('Selected', { exact: true })).toHaveCount(0)
  await app.select('old-tides')
  await expect(details).toContainText(markup)
  await expect(details.locator('img, a')).toHaveCount(0)

  await registry.stop()
  await app.button('Sources').click()
  await app.button('Update team').click()
  await expect(dialog).toContainText('team is not up to date, and its last good copy is shown.')
  await app.button('Close', dialog).click()

  await app.select('tides')
  await expect(details).toContainText(/Publisher\s*com\.example/)
  await expect(app.button('Install', details)).toBeDisabled()
  await details.getByLabel('harbour').fill('St Malo')
  await expect(details).toContainText('UNITS=metres tides@1.0.0 --harbour "St Malo"')
  await expect(details.getByRole('radio', { name: 'Sandboxed' })).toBeChecked()
  await expectAccessible(page)
  // This test also runs where there is no sandbox.
  await details.getByRole('radio', { name: 'Full rights' }).click()
  await app.button('Install', details).click()
  await expect(app.row('tides')).toContainText('Ready', { timeout: 30_000 })

  npm.publish('tides', '1.1.0', { publisher: 'eve', manifest: { scripts: { postinstall: 'node setup.js' } } })
  await app.button('Check for an update', details).click()
  await expect(dialog).toContainText(/publisher has changed.*1\.0\.0 → 1\.1\.0.*node setup\.js/, {
    timeout: 30_000,
  })
  await app.button('Accept the update', dialog).click()
  await expect(details).toContainText('Its install scripts were not run.')
  await app.button('Go back to 1.0.0', details).click()
  await expect(details).toContainText('tides 1.0.0')
  await app.runTool('tides__about')
  await expect(details).toContainText('St Malo')
})

test('marks and pins an npx server, and installs a bundle that is dropped', async ({ sandbox, launch }) => {
  const npm = await startNpmRegistry(sandbox)
  npm.publish('moon', '2.0.0')
  sandbox.configure({ mcp_servers: { moon: { command: 'npx', args: ['-y', 'moon', '--full'] } } })
  const user_config = {
    harbour: { type: 'string', title: 'Harbour', description: 'Whose tides to tell.', required: true },
  }
  const file = sandbox.path('tides.mcpb')
  writeFileSync(
    file,
    bundle(bundleManifest('1.0.0', { env: { HARBOUR: '${user_config.harbour}' } }, { user_config })),
  )
  const app = await launch()
  const { page, dialog } = app

  await expect(app.row('moon')).toContainText('Not pinned')
  await app.button('Pin moon').waitFor()
  await app.button('Pin moon').click()
  await app.button('Install and lock', dialog).click()
  await expect(app.row('moon')).toContainText(/--full.*Ready.*Locked/, { timeout: 30_000 })

  const session = await page.context().newCDPSession(page)
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 500,
      y: 400,
      data: { items: [], files: [file], dragOperationsMask: 1 },
    })
  await dialog.getByLabel('Harbour').fill('Brest')
  await expect(dialog).toContainText(/HARBOUR=Brest\s*node .*server\/index\.js/)
  await dialog.getByRole('radio', { name: 'Full rights' }).click()
  await app.button('Install', dialog).click()
  await expect(app.row('tides')).toContainText(/Ready.*Locked/)

  writeFileSync(file, 'No archive.')
  await app.button('Add server').click()
  const chooser = page.waitForEvent('filechooser')
  await app.button('From a bundle…', dialog).click()
  await (await chooser).setFiles(file)
  await expect(dialog.getByRole('alert')).toContainText('not a whole zip archive')
})
