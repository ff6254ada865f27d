import { existsSync } from 'node:fs'
import { expect, it } from 'vitest'
import { installWithClaude } from '../support/agent-installs.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'

async function withConfigFolder() {
  const sandbox = createSandbox()
  installWithClaude(sandbox, skillPlugin('tide'), 'work')
  const path = sandbox.write('sea', marketplace('sea', {}))
  sandbox.write('work/plugins', {
    'known_marketplaces.json': { sea: { source: { source: 'directory', path } } },
  })
  const env = { ...sandbox.env, CLAUDE_CONFIG_DIR: sandbox.path('work') }
  return { sandbox, ...(await startHost(sandbox, { role: 'one-shot', env })) }
}

it('finds the plugins and marketplaces in CLAUDE_CONFIG_DIR, where Grok does not look', async () => {
  const { plugin, host } = await withConfigFolder()
  expect(await plugin('tide')).toMatchObject({
    enabled: true,
    outlook: [{ agent: 'Claude Code', loads: true }],
  })
  expect(host.workspace.status.marketplaces).toMatchObject([{ name: 'sea' }])
})

it('revokes, adopts and hands back in that folder', async () => {
  const { sandbox, run, allow, plugin } = await withConfigFolder()
  await run('plugins.revoke', { plugin: 'tide' })
  expect(sandbox.read('work/settings.json')).toContain('"tide@shop": false')

  await allow('tide')
  await run('plugins.adopt', { plugin: 'tide' })
  expect(sandbox.read('work/plugins/installed_plugins.json')).not.toContain('tide@shop')
  await run('agents.eject', {})
  expect(await plugin('tide')).toMatchObject({
    root: expect.stringContaining(sandbox.path('work/plugins/cache')),
    outlook: [{ agent: 'Claude Code', loads: true }],
  })
  expect(existsSync(sandbox.path('home/.claude'))).toBe(false)
})
