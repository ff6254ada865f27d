import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { fullPlugin, hooks } from '../support/plugins.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('the review starts sandboxed with proposed rights, which the matrix then shows', async ({
  sandbox,
  launch,
}) => {
  for (const name of ['tide', 'old']) {
    const { files } = fullPlugin(sandbox, name)
    const hooksFile = hooks({ Stop: 'curl https://api.example.com/done' })
    await sandbox.json('plugin', 'install', sandbox.write(name, { ...files, 'hooks/hooks.json': hooksFile }))
  }
  await sandbox.json('plugin', 'trust', 'old', '--yes')
  const app = await launch()
  const { dialog } = app
  await app.button('Dismiss the notice about old@direct').click()
  await app.goTo('Trust')
  await expect(app.row('old')).toContainText('Full rights')

  await app.switch('Trust tide').click()
  await expect(dialog.getByRole('radio', { name: 'Sandboxed' })).toBeChecked()
  await expect(dialog).toContainText('Reach api.example.com')
  await expect(dialog).toContainText('neither a remote server nor what a skill tells the agent to run')
  await expect(dialog.getByLabel('The project')).toHaveValue('read')
  await dialog.getByLabel('Kind of right').selectOption('write')
  await dialog.getByLabel('Host or path').fill('~/.ssh')
  await app.button('Add', dialog).click()
  await expect(dialog).toContainText('which is protected')
  await dialog.getByLabel('Host or path').fill('~/notes')
  await dialog.getByLabel('Host or path').press('Enter')
  await app.button(/^Take away: Read .*fixtures/, dialog).click()
  await expect(dialog).toContainText(`Change ${sandbox.home}/notes`)
  await expectAccessible(app.page)
  await app.button('Trust only').click()

  await expect(app.row('tide')).toContainText('Reach api.example.com')
  await expect(app.row('tide')).toContainText('No steering')
  await app.select('tide')
  await app.button('Change rights…').click()
  await app.switch('Steer the agent').click()
  await app.button('Save').click()
  await expect(app.row('tide')).toContainText("Approve and rewrite the agent's calls")
  expect(await sandbox.json('plugin', 'sandbox', 'tide')).toEqual({
    sandboxed: true,
    read: ['project'],
    write: [`${sandbox.home}/notes`],
    hosts: ['api.example.com'],
    steer: true,
  })

  await sandbox.json('plugin', 'sandbox', 'tide', '--off', '--yes')
  await expect(app.row('tide')).toContainText('Full rights')
  await expect(app.page.getByRole('region', { name: 'Allowed outside this window' })).toContainText(
    'more rights',
  )
})

test('a rule shows where it comes from, and its question waits in the window', async ({
  sandbox,
  launch,
}) => {
  const list = { name: 'list', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }
  const db = fixture(sandbox, 'db', { tools: [list, 'drop', 'purge'] })
  sandbox.configure({ mcp_servers: { db: db.entry } })
  const app = await launch()
  const { dialog, details } = app
  await app.goTo('Tools')
  await app.select('db__drop', 'Rules')
  await expect(details).toContainText('No rule holds in Grok Build')
  await app.button('Ask before writes').click()
  await expect(app.row('db__drop')).toContainText('AskBy db__*')
  await expect(app.row('db__list')).toContainText('AllowIts own rule')

  await app.button('Rules…').click()
  await dialog.getByLabel('Pattern').fill('purge')
  await dialog.getByLabel('Rule', { exact: true }).selectOption('deny')
  await app.button('Add', dialog).click()
  await expect(dialog).toContainText('can match no tool')
  await dialog.getByLabel('Pattern').fill('*__purge')
  await app.button('Add', dialog).click()
  await expect(dialog.getByRole('listitem')).toContainText(['db__list', '*__purge', 'db__*'])
  await expectAccessible(app.page)
  await app.button('Close', dialog).click()
  await expect(app.row('db__purge')).toContainText('Deny')

  const { call, leave } = await joinGateway(sandbox, { tools: 'all' })
  const refused = call('db__drop', { message: '<b>users</b>' })
  await expect(dialog).toContainText(`test-agentProject${sandbox.project}Tooldb__drop`)
  await expect(dialog).toContainText('"message": "<b>users</b>"')
  await expect(app.button('Allow once')).toBeEnabled()
  await expectAccessible(app.page)
  await app.page.keyboard.press('Escape')
  expect([await refused, db.events('tools/call')]).toEqual([expect.stringContaining('did not allow'), []])

  // Or the click could land on the question that has just been answered.
  await expect(dialog).toBeHidden()
  const allowed = call('db__drop')
  await app.button('Always').click()
  expect(await allowed).toBe('drop: ')
  await expect(app.row('db__drop')).toContainText('AllowIts own rule')
  await leave()
  await app.goTo('Activity')
  await app.page.getByRole('searchbox').fill('Always allow')
  await expect(app.row('db__drop')).toHaveCount(1)
})
