import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { installWithClaude, installWithGrok } from '../support/agent-installs.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, skillPlugin } from '../support/plugins.ts'
import { installed } from '../trust/installed.ts'

const takingPlugins = ['grok', 'claude', 'codex']

async function connected() {
  const world = await installed()
  for (const agent of takingPlugins) await world.run('agents.connect', { agent })
  const copy = join(world.sandbox.home, '.codex/plugins/cache/gatehouse/tide/1.0.0')
  const agents = () => world.host.workspace.status.agents.filter(({ id }) => takingPlugins.includes(id))
  const mentions = () => [
    /views\/tide-/.test(world.sandbox.read(world.sandbox.configFile)),
    ...['.claude/settings.json', '.codex/config.toml'].map((file) =>
      world.sandbox.read(`home/${file}`).includes('tide@gatehouse'),
    ),
  ]
  return { ...world, copy, agents, mentions }
}

it.each([
  ['plugins.revoke', {}],
  ['plugins.setEnabled', { enabled: false }],
  ['plugins.uninstall', {}],
] as const)(
  'takes a plugin from every agent on %s, and says that they must reload',
  async (command, input) => {
    const { run, allow, agents, mentions, copy, view } = await connected()
    expect(mentions()).toEqual([false, false, false])
    await allow('tide')
    const folders = [copy, await view()]
    expect(mentions()).toEqual([true, true, true])
    expect(folders.map(existsSync)).toEqual([true, true])
    for (const agent of takingPlugins) await run('agents.dismissReload', { agent })
    expect(agents().map(({ reload }) => reload)).toEqual([undefined, undefined, undefined])

    await run(command, { plugin: 'tide', ...input } as any)
    expect(mentions()).toEqual([false, false, false])
    expect(folders.map(existsSync)).toEqual([false, false])
    for (const { reload, delivered } of agents())
      expect([reload, delivered]).toEqual([expect.stringContaining('plugins have changed'), []])
  },
)

it("gives agents the way to a plugin's server, never its command", async () => {
  const { sandbox, allow, copy } = await connected()
  await allow('tide')
  expect(JSON.parse(sandbox.read(join(copy, '.mcp.json')))).toEqual({
    mcpServers: {
      tide: {
        command: join(sandbox.gatehouse, 'bin', 'gatehouse'),
        args: ['connect', '--server', 'tide', '--plugin', expect.stringMatching(/^tide-\w+$/)],
      },
    },
  })
})

it('withdraws a plugin whose files change, by the next command if no host runs', async () => {
  const { sandbox, host, allow, root, mentions } = await connected()
  await allow('tide')
  await host.stop()
  writeFileSync(join(root, 'scripts/mark.sh'), 'echo changed')
  await sandbox.json('plugin', 'list')
  expect(mentions()).toEqual([false, false, false])
})

it('leaves a plugin with the agents when an untrusted project has one of the same name', async () => {
  const { sandbox, host, allow, mentions, view } = await connected()
  await allow('tide')
  const folder = await view()
  await host.stop()
  sandbox.write('project/.grok/plugins/tide', skillPlugin('tide'))
  const { plugin, toolIds } = await startHost(sandbox)
  await sandbox.json('agent', 'list')
  expect((await plugin('tide@shop')).gates.source.open).toBe(false)
  expect(toolIds()).toEqual([])
  expect([...mentions(), existsSync(folder)]).toEqual([true, true, true, true])
})

it("still withdraws from the others when one agent's settings cannot be read", async () => {
  const { sandbox, run, allow, agents, mentions, view } = await connected()
  await allow('tide')
  sandbox.write('home/.claude', { 'settings.json': '{ broken' })
  await run('plugins.revoke', { plugin: 'tide' })
  expect(mentions()).toEqual([false, false, false])
  expect(existsSync(await view())).toBe(false)
  expect(agents()[1]!.problem!.message).toContain('settings.json')
  expect(sandbox.read('home/.claude/settings.json')).toBe('{ broken')
})

it("takes a plugin out of Claude Code's settings while its list of marketplaces cannot be read", async () => {
  const { sandbox, run, allow, agents, mentions } = await connected()
  await allow('tide')
  sandbox.write('home/.claude/plugins', { 'known_marketplaces.json': '{ broken' })
  expect(await run('agents.preview', { agent: 'claude', connect: true, tools: 'all' })).toHaveLength(1)
  await run('plugins.revoke', { plugin: 'tide' })
  expect(mentions()).toEqual([false, false, false])
  expect(agents()[1]!.problem!.message).toContain('known_marketplaces.json')
  expect(sandbox.read('home/.claude/plugins/known_marketplaces.json')).toBe('{ broken')
})

it('ejects: disconnects, and hands back routed servers and adopted plugins', async () => {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas')
  installWithGrok(sandbox, fullPlugin(sandbox, 'tide').files)
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  const { run, allow, host, plugin } = await startHost(sandbox)
  await allow('tide')
  await run('plugins.adopt', { plugin: 'tide' })
  await run('servers.setMode', { server: 'atlas', mode: { routed: true } })
  for (const agent of takingPlugins) await run('agents.connect', { agent })

  expect(await run('agents.eject', {})).toEqual(
    expect.arrayContaining([expect.stringContaining('`atlas`'), expect.stringContaining('`tide`')]),
  )
  expect(host.workspace.config.mcp_servers).toEqual({ atlas: atlas.entry })
  expect(await plugin('tide')).toMatchObject({
    adoptable: true,
    outlook: [{ agent: 'Grok Build', loads: true }],
  })
  for (const file of [
    '.grok/config.toml',
    '.grok/trusted-plugins',
    '.claude.json',
    '.claude/settings.json',
    '.codex/config.toml',
  ])
    expect(sandbox.read(`home/${file}`)).not.toContain(sandbox.gatehouse)
  expect(await run('agents.eject', {})).toEqual([])
})

it('hands a plugin back to Claude Code switched off, if it was revoked here', async () => {
  const sandbox = createSandbox()
  installWithClaude(sandbox, skillPlugin('tide'))
  const { run, allow, plugin } = await startHost(sandbox)
  await allow('tide')
  await run('plugins.adopt', { plugin: 'tide' })
  await run('plugins.revoke', { plugin: 'tide' })
  expect(await run('agents.eject', {})).toEqual([expect.stringContaining('switched off')])
  expect(await plugin('tide@shop')).toMatchObject({
    adoptable: true,
    outlook: [{ loads: false }, { loads: false }],
  })
})
