import { expect, it } from 'vitest'
import { createSandbox } from '../support/host.ts'
import { fullPlugin, hooks } from '../support/plugins.ts'
import { type Agent, loadedBy } from './agents.ts'

// Grok also loads what Claude Code has, so the two are tried together and apart.
it.each<{ connected: Agent[] }>([
  { connected: ['grok', 'claude'] },
  { connected: ['grok'] },
  { connected: ['claude'] },
  { connected: ['codex'] },
])('binds $connected to what is decided here', { timeout: 240_000 }, async ({ connected }) => {
  const sandbox = createSandbox()
  const tide = fullPlugin(sandbox, 'tide')
  const folder = sandbox.write('tide', {
    ...tide.files,
    'hooks/hooks.json': hooks({ SessionStart: 'echo begun', PreToolUse: 'echo used' }),
  })
  sandbox.configure({ features: { remote_fetch: false } })
  sandbox.write('home', {
    '.claude.json': { projects: { [sandbox.home]: { hasTrustDialogAccepted: true } } },
  })
  await sandbox.serve()
  await sandbox.json('plugin', 'install', folder)
  await sandbox.json('plugin', 'enable', 'tide')
  for (const agent of connected) await sandbox.json('agent', 'connect', agent)
  const eachLoads = async (expected: object) => {
    for (const agent of connected) {
      const loaded = await loadedBy[agent](sandbox)
      expect({ ...loaded, servers: loaded.servers.toSorted() }, agent).toEqual(expected)
    }
  }
  const nothing = { servers: ['gatehouse'], skills: expect.not.stringContaining('greet'), hooks: '' }
  const plugin = { servers: ['gatehouse', 'tide'], skills: expect.stringContaining('greet') }

  await eachLoads(nothing)
  expect(tide.server.starts()).toBe(0)

  await sandbox.json('plugin', 'trust', 'tide', '--yes')
  await eachLoads({ ...plugin, hooks: expect.stringMatching(/(?=.*SessionStart)(?=.*PreToolUse)/is) })
  expect(tide.server.starts()).toBeGreaterThan(0)

  await sandbox.json('plugin', 'trust', 'tide', '--yes', '--except', 'hooks:PreToolUse')
  await eachLoads({ ...plugin, hooks: expect.stringMatching(/^(?!.*PreToolUse).*SessionStart/is) })

  await sandbox.json('plugin', 'untrust', 'tide')
  await eachLoads(nothing)
  expect(tide.server.alive()).toEqual([])
})
