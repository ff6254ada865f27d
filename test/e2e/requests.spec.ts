import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { test } from './support/test.ts'

test('searches and runs tools while offline, and keeps a run through a change of screen', async ({
  sandbox,
  launch,
}) => {
  sandbox.configure({ mcp_servers: { atlas: fixture(sandbox, 'atlas', { tools: ['wait'] }).entry } })
  const app = await launch()
  await app.page.evaluate(() => dispatchEvent(new Event('offline')))
  await app.runTool('atlas__wait')
  await expect(app.button('Cancel', app.details)).toBeVisible()

  await app.goTo('Servers')
  await app.goTo('Tools')
  await app.select('atlas__wait')
  await app.button('Cancel', app.details).click()
  await expect(app.button('Run', app.details)).toBeEnabled()
  await expect(app.details.getByRole('alert')).toHaveCount(0)
})

test('shows a log while the server keeps writing to it', async ({ sandbox, launch }) => {
  const script = 'let line = 0; setInterval(() => console.error(`line ${++line}`), 2)'
  sandbox.configure({ mcp_servers: { chatty: { command: 'node', args: ['-e', script] } } })
  const app = await launch()
  await app.select('chatty', 'Log')
  const lastLine = async () => Number((await app.details.innerText()).match(/(?<=line )\d+/g)?.at(-1) ?? 0)

  for (let updates = 0; updates < 3; updates++) await expect.poll(lastLine).toBeGreaterThan(await lastLine())
})
