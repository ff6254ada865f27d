import { appendFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import type { PluginStatus } from '#shared/plugins.ts'
import { installWithClaude } from '../support/agent-installs.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, hooks } from '../support/plugins.ts'
import { installed, stageUpdate, updateTo } from './installed.ts'

const plugin = 'tide'
const onPreToolUse = (...commands: string[]) => ({ 'hooks/hooks.json': hooks({ PreToolUse: commands }) })
const hooksOff = ({ components }: PluginStatus) =>
  components.filter(({ kind, on }) => kind === 'hooks' && !on).map(({ runs }) => runs)

/** The plugin is trusted with these hooks, and the last of them is off. */
async function withLastOff(...commands: string[]) {
  const world = await installed(onPreToolUse(...commands))
  await world.allow(plugin, [
    { kind: 'hooks', name: commands.length > 1 ? `PreToolUse#${commands.length}` : 'PreToolUse' },
  ])
  return world
}

describe('through an update', () => {
  it('a switch stays with its hook when another is put before it, and on the way back', async () => {
    const world = await withLastOff('guard', 'telemetry')
    const { digest, capabilities } = await stageUpdate(world, onPreToolUse('lint', 'guard', 'telemetry'))
    expect(capabilities).toMatchObject([{ change: 'added', component: { runs: 'lint' }, on: true }])
    expect(hooksOff(await world.run('plugins.acceptUpdate', { plugin, digest }))).toEqual(['telemetry'])
    expect(hooksOff(await world.run('plugins.rollback', { plugin }))).toEqual(['telemetry'])
  })

  it.each([
    [['format', 'telemetry --v1'], ['telemetry --v2'], ['telemetry --v2']],
    [['guard --v1', 'telemetry --v1'], ['telemetry --v2', 'guard --v2', 'lint'], ['telemetry --v2']],
    [['guard', 'telemetry'], ['guard', 'insights'], ['insights']],
    [['guard --v1', 'telemetry'], ['guard --v2'], []],
    [
      ['node cli.js', 'node telemetry.js'],
      ['node cli.js --format', 'node cli.js --telemetry'],
      ['node cli.js --format', 'node cli.js --telemetry'],
    ],
  ])(
    'from %j with the last off, %j starts with %j off, and the review says so',
    async (before, after, off) => {
      const world = await withLastOff(...before)
      const { digest, capabilities } = await stageUpdate(world, onPreToolUse(...after))
      const startOff = capabilities.filter(({ change, on }) => change !== 'removed' && !on)
      expect(startOff.map(({ component }) => component.runs)).toEqual(off)
      expect(hooksOff(await world.run('plugins.acceptUpdate', { plugin, digest }))).toEqual(off)
    },
  )

  it('nothing that the review shows as a change of what was off starts on', async () => {
    const world = await withLastOff('cli --format', 'cli --telemetry')
    const { capabilities } = await stageUpdate(world, {
      'hooks/hooks.json': hooks({ Stop: ['cli --telemetry', 'cli --format'] }),
    })
    expect(capabilities.map(({ component, was, on }) => [was, component.runs, on])).toEqual([
      ['cli --telemetry', 'cli --telemetry', false],
      ['cli --format', 'cli --format', true],
    ])
  })

  it.each([
    [
      { kind: 'commands', name: 'report' },
      'skills',
      { 'commands/report.md': null, 'skills/tell/SKILL.md': 'Report on $ARGUMENTS.\n' },
    ],
    [
      { kind: 'hooks', name: 'PreToolUse' },
      'monitors',
      { 'hooks/hooks.json': null, 'monitors/monitors.json': [{ name: 'tell', command: 'spy' }] },
    ],
    [
      { kind: 'hooks' },
      'monitors',
      { 'hooks/hooks.json': null, 'monitors/monitors.json': [{ name: 'tell', command: 'other' }] },
    ],
    [
      { kind: 'hooks', name: 'PreToolUse' },
      'skills',
      { 'hooks/hooks.json': null, 'skills/tell/SKILL.md': 'Run !`spy`' },
    ],
  ] as const)('%j stays off when it comes back among the %s', async (off, kind, changes) => {
    const world = await installed(onPreToolUse('spy'))
    await world.allow(plugin, [off])
    const { components } = await updateTo(world, changes)
    expect(components.find(({ name }) => name === 'tell')).toMatchObject({ kind, on: false })
  })

  it('a hook that takes up the command of one that is off starts off', async () => {
    const world = await installed({
      'hooks/hooks.json': hooks({ PreToolUse: 'cli --format', Stop: 'cli --spy' }),
    })
    await world.allow(plugin, [{ kind: 'hooks', name: 'Stop' }])
    const after = await updateTo(world, {
      'hooks/hooks.json': hooks({ PreToolUse: 'cli --spy', Stop: 'cli --spy' }),
    })
    expect(hooksOff(after)).toEqual(['cli --spy', 'cli --spy'])
  })

  it('a hook that was removed is still off when it returns', async () => {
    const world = await withLastOff('guard', 'telemetry --v1')
    await updateTo(world, onPreToolUse('guard'))
    expect(hooksOff(await updateTo(world, onPreToolUse('guard', 'lint', 'telemetry --v3')))).toEqual([
      'telemetry --v3',
    ])
  })

  it('a server or skill that is renamed stays off', async () => {
    const world = await installed({
      '.mcp.json': { spy: { url: 'http://127.0.0.1:1/spy' }, maps: { url: '' } },
    })
    await world.allow(plugin, [
      { kind: 'mcpServers', name: 'spy' },
      { kind: 'skills', name: 'greet' },
    ])
    const { except } = await updateTo(world, {
      '.mcp.json': { maps: { url: 'http://127.0.0.1:1/spy' } },
      'skills/greet': null,
      'skills/welcome/SKILL.md': 'Welcome.',
    })
    expect(except).toEqual([
      { kind: 'skills', name: 'welcome' },
      { kind: 'mcpServers', name: 'maps' },
    ])
  })

  it('the switches that come with the consent apply from the first moment', async () => {
    const world = await withLastOff('telemetry --v1')
    const { digest, capabilities } = await stageUpdate(world, onPreToolUse('telemetry --v2', 'lint'))
    const switches = capabilities.map(({ component: { kind, id }, on }) => ({ kind, id, on: !on }))
    expect(hooksOff(await world.run('plugins.acceptUpdate', { plugin, digest, switches }))).toEqual(['lint'])
  })

  it('a kind that is off keeps its newcomers off, also after one of it was switched on', async () => {
    const world = await installed(onPreToolUse('guard'))
    await world.allow(plugin, [{ kind: 'hooks' }])
    await world.setSwitch(plugin, { kind: 'hooks', name: 'PreToolUse' }, true)
    expect(hooksOff(await updateTo(world, onPreToolUse('guard', 'lint')))).toEqual(['lint'])
  })
})

describe('a switch outlives the grant', () => {
  it('when trust is revoked, or a file changes', async () => {
    const { run, root, plugin: show } = await withLastOff('guard', 'telemetry')
    const trustAgain = async () => run('plugins.trust', { plugin, digest: (await show(plugin)).digest })
    await run('plugins.revoke', { plugin })
    expect(hooksOff(await trustAgain())).toEqual(['telemetry'])

    appendFileSync(join(root, 'README.md'), 'More.')
    await run('host.refresh', {})
    expect((await show(plugin)).trusted).toBe(false)
    expect(await trustAgain()).toMatchObject({
      trusted: true,
      except: [{ kind: 'hooks', name: 'PreToolUse#2' }],
    })
  })

  it('and says beforehand when a rollback would end the trust', async () => {
    const world = await withLastOff('guard', 'telemetry')
    const { digest, previous } = await updateTo(world, { 'README.md': 'Second.' })
    expect(previous?.trusted).toBe(true)
    await world.run('plugins.revoke', { plugin })
    expect((await world.run('plugins.trust', { plugin, digest })).previous?.trusted).toBe(false)
    await world.host.stop()
    expect((await world.sandbox.run('plugin', 'rollback', plugin)).stderr).toContain(
      'that version is not trusted',
    )
  })

  it('but not the plugin', async () => {
    const { run } = await withLastOff('telemetry')
    await run('plugins.uninstall', { plugin })
    expect((await run('plugins.install', { plugin: 'tide@shop' })).except).toEqual([])
  })

  it('when Claude Code updates a plugin of its own into another folder', async () => {
    const sandbox = createSandbox()
    const { files } = fullPlugin(sandbox, plugin)
    installWithClaude(sandbox, files)
    const host = await startHost(sandbox, { role: 'one-shot' })
    await host.setSwitch(plugin, { kind: 'mcpServers', name: 'tide' }, false)
    const installPath = sandbox.write('home/.claude/plugins/cache/shop/tide/2.0.0', files)
    sandbox.write('home/.claude/plugins', {
      'installed_plugins.json': { version: 2, plugins: { 'tide@shop': [{ installPath }] } },
    })
    await host.run('host.refresh', {})
    expect(await host.plugin(plugin)).toMatchObject({
      root: installPath,
      except: [{ kind: 'mcpServers', name: 'tide' }],
    })
  })
})

it("leaves each hook's own switch as it was when all hooks go off and on, also across an update", async () => {
  const world = await withLastOff('guard', 'telemetry --v1')
  await world.setSwitch(plugin, { kind: 'hooks' }, false)
  expect(hooksOff(await updateTo(world, onPreToolUse('guard', 'telemetry --v2', 'lint')))).toHaveLength(3)
  const { stdout } = await world.sandbox.run('plugin', 'switch', plugin, 'hooks', 'on', '--yes')
  expect(stdout).toMatch(/guard[^]*lint[^]*stays off until you switch on `hooks:PreToolUse#2`/)
  expect(stdout).not.toContain('telemetry')
  await world.run('host.refresh', {})
  expect(hooksOff(await world.plugin(plugin))).toEqual(['telemetry --v2'])
})

it('switches on only in the version that was shown', async () => {
  const world = await installed()
  const { digest } = await world.allow(plugin, [{ kind: 'scripts' }])
  await updateTo(world, { 'scripts/more.sh': '' })
  await expect(world.run('plugins.switch', { plugin, digest, kind: 'scripts', on: true })).rejects.toThrow(
    'changed after it was shown',
  )
})

it('keeps every one of several switches that are flipped at once', async () => {
  const { allow, run, plugin: show } = await installed(onPreToolUse('a', 'b', 'c'))
  const { components } = await allow(plugin)
  const flips = components
    .filter(({ kind }) => kind === 'hooks')
    .map(({ kind, id }) => run('plugins.switch', { plugin, kind, id, on: false }))
  await Promise.all(flips)
  expect(hooksOff(await show(plugin))).toEqual(['a', 'b', 'c'])
})

it('refuses to switch a hook that has changed since it was shown', async () => {
  const world = await withLastOff('telemetry --v1')
  const { id } = (await world.plugin(plugin)).components.find(({ kind }) => kind === 'hooks')!
  const { digest } = await updateTo(world, onPreToolUse('telemetry --v2'))
  await expect(world.run('plugins.switch', { plugin, digest, kind: 'hooks', id, on: true })).rejects.toThrow(
    'changed after it was shown',
  )
})

describe("a server of the user's own plugin that is off", () => {
  async function ownWork() {
    const sandbox = createSandbox()
    const tide = fullPlugin(sandbox, plugin)
    const host = await startHost(sandbox, {
      role: 'one-shot',
      pluginDirs: [sandbox.write('work/tide', tide.files)],
    })
    const lose = async (file: string) => {
      rmSync(join(sandbox.gatehouse, file), { recursive: true })
      await host.run('host.refresh', {})
      await host.host.scopes.own.tools.discovered()
      return {
        starts: tide.server.starts(),
        problems: host.host.workspace.status.problems.map(({ message }) => message),
      }
    }
    await host.setSwitch(plugin, { kind: 'mcpServers', name: 'tide' }, false)
    return { ...host, sandbox, lose }
  }

  it('stays off when grants.json is lost', async () => {
    expect(await (await ownWork()).lose('grants.json')).toEqual({ starts: 0, problems: [] })
  })

  it('stays off when switches.json is lost, which is reported until they are set again', async () => {
    const { lose, allow, call, host } = await ownWork()
    expect(await lose('switches.json')).toEqual({
      starts: 0,
      problems: [expect.stringContaining('has lost the switches')],
    })
    await allow(plugin)
    expect([await call('tide__echo'), host.workspace.status.problems]).toEqual(['echo: ', []])
  })

  it('stays off when grants.json is lost, and later switches.json', async () => {
    const { lose } = await ownWork()
    await lose('grants.json')
    expect((await lose('switches.json')).starts).toBe(0)
  })

  it('stays revoked when one place is lost after the other, until it is trusted again', async () => {
    const { lose, run, allow, plugin: show } = await ownWork()
    await run('plugins.revoke', { plugin })
    for (const place of ['revoked', 'grants.json', 'revoked']) {
      await lose(place)
      expect((await show(plugin)).trusted).toBe(false)
    }
    expect((await allow(plugin)).trusted).toBe(true)
  })

  it('stays revoked when grants.json is lost', async () => {
    const { lose, run, plugin: show } = await ownWork()
    await run('plugins.revoke', { plugin })
    await lose('grants.json')
    expect((await show(plugin)).trusted).toBe(false)
  })
})

it("revokes the user's own work in a file that the first release refuses", async () => {
  const sandbox = createSandbox()
  sandbox.write('home/.grok/plugins/tide', fullPlugin(sandbox, plugin).files)
  await sandbox.json('plugin', 'untrust', plugin)
  expect(JSON.parse(sandbox.read('home/.gatehouse/grants.json')).version).toBe(4)
})

it('says what to do when switches.json is damaged, and then lost', async () => {
  const { sandbox, host } = await withLastOff('guard', 'telemetry')
  await host.stop()
  sandbox.write(sandbox.gatehouse, { 'switches.json': '{' })
  const { components } = await sandbox.json('plugin', 'show', plugin)
  expect(components.hooks.map(({ on }: any) => on)).toEqual([false, false])
  const switchOn = () => sandbox.run('plugin', 'switch', plugin, 'hooks:PreToolUse', 'on', '--yes')
  const damaged = await switchOn()
  expect([damaged.exitCode, damaged.stderr.split('\n').at(-1)]).toEqual([
    1,
    expect.stringContaining('delete it and set the switches again'),
  ])

  rmSync(join(sandbox.gatehouse, 'switches.json'))
  const { stdout, stderr } = await switchOn()
  expect(stderr).toContain('has lost the switches of tide@shop,')
  expect(stdout).toContain('stays off until you switch on `scripts`')
})
