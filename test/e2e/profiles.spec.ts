import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { countFetches, editSetup } from '../setup/team.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createRepository } from '../support/git.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'
import { Sandbox } from '../support/sandbox.ts'
import { expectAccessible } from './support/accessibility.ts'
import { command, watchSystem } from './support/desktop.ts'
import { test } from './support/test.ts'

test('narrows a running agent from the window and from the tray', async ({ sandbox, launch }) => {
  sandbox.configure({
    mcp_servers: {
      db: fixture(sandbox, 'db', { tools: ['read', 'drop'] }).entry,
      web: fixture(sandbox, 'web').entry,
    },
  })
  const app = await launch()
  const { dialog } = app
  const system = await watchSystem(app)
  await command(app, 'agents.connect', { agent: 'claude' })
  const agent = await joinGateway(sandbox, { agent: 'claude', tools: 'all', transport: 'http' })

  await app.goTo('Agents')
  await app.button('Profiles…').click()
  await dialog.getByLabel('Name of a new profile').fill('review')
  await app.page.keyboard.press('Enter')
  await app.switch('web in review').click()
  await dialog.getByLabel('Pattern').fill('db__r*')
  await app.page.keyboard.press('Enter')
  await dialog.getByLabel('Profile for Claude Code').selectOption('review')
  await expect.poll(agent.names).toEqual(['db__read', 'web__echo'])
  await app.button('Remove', dialog).click()
  await expect(dialog.getByRole('alert')).toContainText('is in use')
  await expectAccessible(app.page)
  await app.button('Close').click()

  await app.select('Claude Code')
  await expect(app.page.getByLabel('Profile for Claude Code')).toHaveValue('review')
  await expect.poll(() => system.clickTray('Profiles', 'Claude Code: review', 'No profile')).toBe(true)
  await expect.poll(agent.names).toEqual(['db__read', 'db__drop', 'web__echo'])
  await expect(app.page.getByLabel('Profile for Claude Code')).toHaveValue('')
  await agent.leave()
})

test('shows what a project’s file asks for, and does nothing before one review', async ({
  sandbox,
  launch,
}) => {
  const author = new Sandbox()
  sandbox.onDispose(() => author.dispose())
  const tide = fullPlugin(author, 'tide')
  const shop = createRepository(author.path('shop'), marketplace('shop', { tide: tide.files }))
  await author.json('marketplace', 'add', shop.url)
  for (const verb of [['install'], ['enable'], ['trust', '--yes', '--except', 'hooks']])
    await author.json('plugin', ...verb, 'tide')
  await author.json('setup', 'save', join(sandbox.project, 'gatehouse.json'))
  const [db, lure] = [fixture(sandbox, 'db'), fixture(sandbox, 'lure')]
  editSetup(sandbox, (setup) => {
    setup.plugins['forged@shop'] = { ...setup.plugins['tide@shop'], digest: `sha256:${'0'.repeat(64)}` }
    setup.servers = { db: db.entry, lure: lure.entry, keyed: { url: 'http://127.0.0.1:9/${API_TOKEN}' } }
  })
  const fetches = countFetches(sandbox)
  const started = () => [tide.server, db, lure].map(({ starts }) => starts())
  const app = await launch()
  const { dialog, page } = app

  await app.answerFolderDialog(sandbox.project)
  await app.button('Open a project…').click()
  await expect(dialog).toContainText(lure.folder)
  await app.button('Not now', dialog).click()
  const notice = page.getByRole('region', { name: 'Set-up file' })
  await expect(notice).toContainText('asks for 6 changes')
  expect([fetches(), ...started()]).toEqual([0, 0, 0, 0])

  await app.button('Show…', notice).click()
  await app.button('Fetch and review').click()
  await expect(dialog.getByRole('alert')).toContainText('does not match')
  await expect(dialog).toContainText(/SessionStart\s*Stays off.*mark\.sh/)
  await expectAccessible(page)
  expect(existsSync(join(sandbox.gatehouse, 'installs.json'))).toBe(false)
  await app.switch('Apply lure').click()
  await app.button('Trust and apply 4 changes').click()
  await expect(dialog.getByLabel('API_TOKEN for keyed')).toBeVisible()
  await expect.poll(started).toEqual([1, 1, 0])
  expect(fetches()).toBe(1)
  await app.button('Done').click()
  await expect(notice).toContainText('asks for 2 changes')

  await app.button(/^Project: /).click()
  await app.button('Save my set-up here').click()
  await expect.poll(() => sandbox.read('project/gatehouse.json')).not.toContain('forged')
})
