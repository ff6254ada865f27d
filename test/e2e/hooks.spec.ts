import { expect } from '@playwright/test'
import { hookLinesIn, startHook, viewNamed } from '../support/hooks.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'
import { test } from './support/test.ts'

test('shows a hook’s run in Activity as it ends', async ({ sandbox, launch }, info) => {
  const files = skillPlugin('tide', {
    'hooks/hooks.json': hooks({ SessionStart: 'true', PreToolUse: 'exit 1' }),
  })
  await sandbox.json('plugin', 'install', sandbox.write('tide', files))
  await sandbox.json('plugin', 'enable', 'tide')
  await sandbox.json('plugin', 'trust', 'tide', '--yes')
  await sandbox.json('agent', 'connect', 'claude')
  const app = await launch()
  await app.goTo('Activity')
  await expect(app.row('tide@direct').first()).toBeVisible()

  const view = viewNamed(sandbox, 'tide')
  for (const line of hookLinesIn(sandbox, view))
    await startHook(sandbox, line, { env: { CLAUDE_PLUGIN_ROOT: view } })
  await expect(app.row('SessionStart')).toContainText('Claude Code')
  await app.select('PreToolUse')
  await expect(app.details).toContainText('Exit code 1')
  await app.page.screenshot({ path: info.outputPath('hooks.png') })
})
