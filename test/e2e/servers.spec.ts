import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('adds a pasted server, explains its failure, and retries, edits and removes it', async ({
  sandbox,
  launch,
}) => {
  const server = fixture(sandbox, 'ledger', { stderr: 'no ledger file', exitCode: 3 })
  const app = await launch()

  await app.button('Add server').click()
  await app.dialog.getByRole('textbox').fill(`{
    // As a README gives it
    "mcpServers": { "pasted": ${JSON.stringify(server.entry)}, }
  }`)
  await app.dialog.getByLabel('Name of server 1').fill('led__ger')
  await app.button('Add server', app.dialog).click()
  await expect(app.dialog.getByRole('alert')).toContainText('cannot name a server')
  await expectAccessible(app.page)
  await app.dialog.getByLabel('Name of server 1').fill('ledger')
  await app.button('Add server', app.dialog).click()

  await expect(app.details.getByRole('alert')).toContainText('code 3')
  await expect(app.details).toContainText('no ledger file')
  await expect(app.row('ledger')).toContainText('Unavailable')
  await expectAccessible(app.page)

  await app.details.getByRole('tab', { name: 'Log' }).click()
  // The next try of its own is many seconds away by now, so only the click can make it Ready in time.
  await expect(app.row('ledger')).toContainText(/Retry 3 of 3 in 1\d s|Not retrying/)
  server.behave({ stderr: 'ledger opened' })
  await app.button(/^Retry/, app.row('ledger')).click()
  await expect(app.row('ledger')).toContainText('Ready', { timeout: 8000 })
  await expect(app.details.getByRole('log')).toContainText('ledger opened')

  await app.details.getByRole('tab', { name: 'Settings' }).click()
  await app.button('Add variable').click()
  await app.page.keyboard.type('REGION')
  await app.page.keyboard.press('Tab')
  await app.page.keyboard.type('north')
  await expectAccessible(app.page)
  await app.button('Save').click()
  await expect.poll(() => sandbox.read(sandbox.configFile)).toContain('REGION = "north"')

  await app.button('Remove…').click()
  expect(sandbox.read(sandbox.configFile)).toContain('ledger')
  await app.button('Remove', app.dialog).click()
  await expect(app.page.getByText('No servers yet')).toBeVisible()
  await expect.poll(server.alive).toEqual([])
})

test('reports a broken config file, leaves it alone, and recovers when it is mended', async ({
  sandbox,
  launch,
}) => {
  const broken = '[mcp_servers.notes\ncommand = "node"\n'
  sandbox.write(sandbox.grok, { 'config.toml': broken })
  const app = await launch()
  const problems = app.page.getByRole('region', { name: 'Files that could not be read' })
  await expect(problems).toContainText(/config\.toml.*line 1/)

  await app.button('Add server').click()
  await app.dialog.getByRole('radio', { name: 'Form' }).click()
  await app.dialog.getByLabel('Name', { exact: true }).fill('other')
  await app.dialog.getByLabel('Command', { exact: true }).fill('node')
  await app.button('Add server', app.dialog).click()
  await expect(app.dialog.getByRole('alert')).toContainText('config.toml')
  expect(sandbox.read(sandbox.configFile)).toBe(broken)
  await app.button('Cancel').click()

  sandbox.configure({ mcp_servers: { notes: fixture(sandbox, 'notes').entry } })
  await expect(app.row('notes')).toContainText('Ready')
  await expect(problems).toBeHidden()
})

test('starts a project’s server only once reviewed, and another agent’s only once imported', async ({
  sandbox,
  launch,
}) => {
  const docs = fixture(sandbox, 'docs')
  const swapped = fixture(sandbox, 'swapped')
  const borrowed = fixture(sandbox, 'borrowed')
  const project = sandbox.write('harbour', { '.mcp.json': { mcpServers: { docs: docs.entry } } })
  sandbox.write(sandbox.home, { '.claude.json': { mcpServers: { borrowed: borrowed.entry } } })
  const app = await launch()

  await app.answerFolderDialog(project)
  await app.button('Open a project…').click()
  await expect(app.dialog).toContainText(docs.folder)
  await expectAccessible(app.page)
  expect(docs.starts()).toBe(0)
  await app.button('Trust this folder').click()
  await expect(app.row('docs')).toContainText('Ready')
  expect(docs.starts()).toBe(1)

  sandbox.write(project, { '.mcp.json': { mcpServers: { docs: swapped.entry } } })
  await app.button('Review', app.row('docs')).click()
  await expect(app.dialog.getByRole('listitem')).toContainText(/Changed.*swapped/)
  await app.button('Close', app.dialog).click()

  expect(borrowed.starts()).toBe(0)
  await app.button('Import').click()
  await app.button('Import', app.dialog).click()
  await expect(app.row('borrowed')).toContainText('Ready')
  expect(swapped.starts()).toBe(0)
})
