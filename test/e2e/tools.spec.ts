import { expect } from '@playwright/test'
import { scriptedServer } from '../gateway/scripted.ts'
import { listenOnLoopback } from '../support/oauth-resource.ts'
import { everything, filesystem, startEverythingOverHttp } from '../support/reference-servers.ts'
import { expectAccessible } from './support/accessibility.ts'
import { openedInBrowser } from './support/browser.ts'
import { test } from './support/test.ts'

test('calls the reference servers over stdio and HTTP', async ({ sandbox, launch }) => {
  const notes = sandbox.write('notes', { 'plan.txt': 'Ship on Friday' })
  const remote = { url: await startEverythingOverHttp(sandbox) }
  sandbox.configure({ mcp_servers: { local: everything, remote, files: filesystem(notes) } })
  const app = await launch()
  await expect(app.page.getByText('3 ready', { exact: true })).toBeVisible()

  await app.select('local', 'Tools')
  await app.details.getByRole('radio', { name: 'Resources' }).click()
  await app.button('architecture.md').click()
  await expect(app.details).toContainText('# Everything Server')
  await app.details.getByRole('radio', { name: 'Prompts' }).click()
  await app.button('simple-prompt').click()
  await app.button('Get prompt').click()
  await expect(app.details).toContainText('This is a simple prompt')

  await app.runTool('local__get-sum', { a: '2', b: '40' })
  await expect(app.details).toContainText('is 42')
  await expectAccessible(app.page)
  await app.runTool('remote__get-tiny-image')
  await expect(app.details.getByRole('img', { name: 'image/png' })).toHaveJSProperty('naturalWidth', 20)
  await app.runTool('files__read_text_file', { path: `${notes}/plan.txt` })
  await expect(app.details).toContainText('Ship on Friday')

  await app.details.getByRole('radio', { name: 'JSON' }).click()
  await expect(app.details.getByLabel('Input as JSON')).toHaveValue(/"path": ".*plan.txt"/)
  await app.details.getByLabel('Input as JSON').fill('{"path":')
  await app.button('Run').click()
  await expect(app.details.getByRole('alert')).toContainText('not valid JSON')

  await app.switch('Enable files__read_text_file').click()
  await expect(app.details).toContainText('This tool is switched off')
  await app.page.getByRole('searchbox').fill('')
  await app.page.getByLabel('Audience', { exact: true }).selectOption('Disabled')
  await expect(app.page.getByRole('rowheader')).toHaveText([/^files__read_text_file/])
})

test('keeps the digits of a large number, in the form, as JSON and in the result', async ({
  sandbox,
  launch,
}) => {
  const { entry, received } = await scriptedServer(sandbox, 'acme')
  sandbox.configure({ mcp_servers: { acme: entry } })
  const app = await launch()
  await expect(app.row('acme')).toContainText('Ready')
  await app.runTool('acme__say', { id: '1234567890123456789' })
  await expect.poll(() => received().join()).toContain('"arguments":{"id":1234567890123456789}')

  await app.details.getByRole('radio', { name: 'JSON' }).click()
  await expect(app.details.getByLabel('Input as JSON')).toHaveValue(/"id": 1234567890123456789/)
  const result = '{"content":[],"structuredContent":{"next":9007199254740993},"isError":null}'
  await app.details.getByLabel('Input as JSON').fill(`{"ratio": 1.0, "result": ${JSON.stringify(result)}}`)
  await app.button('Run').click()
  await expect(app.details).toContainText('"next": 9007199254740993')
  expect(received().join()).toContain('"ratio":1.0')
})

test('shows a call’s progress and questions, and lets it be cancelled', async ({ sandbox, launch }) => {
  sandbox.configure({ mcp_servers: { demo: everything } })
  const app = await launch()
  await expect(app.row('demo')).toContainText('Ready')

  await app.runTool('demo__trigger-long-running-operation', { duration: '100', steps: '500' })
  await expect(app.details.getByRole('progressbar')).toHaveAttribute('aria-valuenow', /\d/)
  await app.button('Cancel', app.details).click()
  await expect(app.details.getByRole('progressbar')).toBeHidden()
  await expect(app.details.getByRole('alert')).toBeHidden()

  await app.runTool('demo__trigger-elicitation-request')
  await app.dialog.getByLabel('String', { exact: true }).fill('Ada')
  await app.dialog.getByLabel('Titled Single Select Enum', { exact: true }).selectOption('Wonder Woman')
  await app.dialog.getByLabel('Trout').check()
  await expectAccessible(app.page)
  await app.button('Send').click()
  await expect(app.details).toContainText('Name: Ada')
  await expect(app.details).toContainText(/"hero-3".*"fish-3"/s)

  const site = await listenOnLoopback((_request, response) => response.end('The page'))
  sandbox.onDispose(site.close)
  await app.runTool('demo__trigger-url-elicitation', { url: site.origin })
  await expect(app.dialog).toContainText(site.origin)
  const browser = await openedInBrowser(app, () => app.button('Open in browser').click())
  await expect(browser.getByText('The page')).toBeVisible()
  await expect(app.details).toContainText('User completed the URL elicitation')
})
