import { renameSync } from 'node:fs'
import { expect } from '@playwright/test'
import { trustedProject } from '../scopes/projects.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { test } from './support/test.ts'

test('shows each process with its folder and clients, and the project of each call', async ({
  sandbox,
  launch,
}, info) => {
  const [atlas, local] = [fixture(sandbox, 'atlas'), fixture(sandbox, 'local')]
  const files = { command: atlas.entry.command, args: [...atlas.entry.args, '.'] }
  sandbox.configure({ mcp_servers: { atlas: atlas.entry, files } })
  const harbour = await trustedProject(sandbox, 'harbour', {
    '.mcp.json': { mcpServers: { local: local.entry } },
  })
  const app = await launch()
  await expect(app.row('files')).toContainText('Needs a trusted folder')
  const { call, leave } = await joinGateway(sandbox, { cwd: harbour, tools: 'all', name: 'claude-code' })
  await call('local__echo')

  const inHarbour = app.page
    .getByRole('table', { name: 'Running processes' })
    .getByRole('row')
    .filter({ hasText: harbour })
  await expect(inHarbour.filter({ hasText: 'atlas' })).toContainText('claude-code')
  await expect(inHarbour.filter({ hasText: 'claude-code alone' })).toContainText('local')
  await app.select('atlas')
  await expect(app.details).toContainText(harbour)
  await app.page.screenshot({ path: info.outputPath('processes.png') })

  await app.select('atlas', 'Settings')
  await app.switch('Shared by all projects').click()
  await expect(inHarbour.filter({ hasText: 'atlas' })).toHaveCount(0)
  await expect.poll(atlas.alive).toHaveLength(2)
  await app.page.screenshot({ path: info.outputPath('shared.png') })

  await app.goTo('Activity')
  await expect(app.row('local__echo')).toContainText('harbour')
  await app.select('local__echo')
  await expect(app.details).toContainText(harbour)
  await app.page.screenshot({ path: info.outputPath('activity.png') })
  await leave()
})

test('says in a project’s review which server wins, and closes a project that has gone', async ({
  sandbox,
  launch,
}, info) => {
  const { entry } = fixture(sandbox, 'db')
  sandbox.configure({ mcp_servers: { db: entry } })
  const folder = sandbox.write('harbour', { '.mcp.json': { mcpServers: { db: entry } } })
  const app = await launch()
  await app.answerFolderDialog(folder)
  await app.page
    .getByRole('navigation')
    .locator('..')
    .getByRole('button', { name: /project/i })
    .click()
  await expect(app.dialog).toContainText(
    `It will not run: the server of this name in ${sandbox.configFile} wins.`,
  )
  await app.page.screenshot({ path: info.outputPath('review.png') })
  await app.button('Trust this folder').click()
  await expect(app.dialog).toBeHidden()

  renameSync(folder, sandbox.path('renamed'))
  const warning = app.page.getByRole('region', { name: 'Files that could not be read' })
  await expect(warning).toContainText('does not exist')
  await app.page.screenshot({ path: info.outputPath('missing.png') })
  await app.button('Close project', warning).click()
  await expect(warning).toBeHidden()
})
