import { join } from 'node:path'
import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('follows a project’s files under the open review, and says why one cannot be read', async ({
  sandbox,
  launch,
}) => {
  const atlas = fixture(sandbox, 'atlas')
  const define = (flag: string) =>
    sandbox.write(sandbox.project, {
      '.mcp.json': { mcpServers: { atlas: { ...atlas.entry, args: [...atlas.entry.args, flag] } } },
    })
  sandbox.write(sandbox.project, { '.mcp.json': '{"mcpServers": {"atlas": }' })
  const app = await launch()
  const { dialog } = app
  const shown = await app.electron.evaluateHandle(async ({ shell }) => {
    const files: string[] = []
    shell.showItemInFolder = (file) => void files.push(file)
    return files
  })
  await app.answerFolderDialog(sandbox.project)
  await app.button('Open a project…').click()
  await expect(dialog.getByRole('alert')).toContainText(/\.mcp\.json.*line 1/)
  await expect(dialog).not.toContainText('defines no servers')
  await app.button('Show the file', dialog).click()
  await expect
    .poll(() => shown.evaluate(async (files) => files))
    .toEqual([join(sandbox.project, '.mcp.json')])

  define('--first')
  await expect(dialog).toContainText('--first')
  await expect(dialog.getByRole('alert')).toBeHidden()
  await app.button('Close').click()
  await app.button(/^Project: /).click()
  await expect(dialog).toContainText('--first')
  define('--second')
  await expect(dialog).toContainText(/--second\s*Before: .*--first/)
  await expect(dialog).toContainText('The commands changed while this was open.')
  await expectAccessible(app.page)
  await app.button('Trust this folder').click()
  await expect.poll(() => atlas.events('start').map(({ args }) => args)).toEqual([['--second']])

  define('--third')
  await app.button(/^Project: .*waiting for you/).click()
  await expect(dialog).toContainText(/--third\s*Before: .*--second/)
})
