import { describe, expect, it, vi } from 'vitest'
import { WorkspaceLoader } from '#main/host/workspace/workspace.ts'
import type { Progress } from '#shared/messages.ts'
import type { Files } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, marketplace, skillPlugin } from '../support/plugins.ts'

function shopWith(names: string[], more: Record<string, Files> = {}) {
  const sandbox = createSandbox()
  const plugins = Object.fromEntries(names.map((name) => [name, skillPlugin(name)]))
  return { sandbox, shop: sandbox.write('shop', marketplace('shop', { ...plugins, ...more })) }
}

describe('verbs with several arguments', () => {
  it('take plugins from install to uninstall with one review, and list those that fail', async () => {
    const { sandbox, shop } = shopWith(['reef', 'tide'])
    await sandbox.json('marketplace', 'add', shop)
    const states = async () =>
      (await sandbox.json('plugin', 'list')).map(({ name, enabled, trusted }: any) => [
        name,
        enabled,
        trusted,
      ])

    const installed = await sandbox.run('--json', 'plugin', 'install', 'reef', 'nowhere', 'tide')
    expect(installed.exitCode).toBe(1)
    expect(installed.stderr).toMatch(/^nowhere: .*`nowhere`/)
    expect(JSON.parse(installed.stdout)).toMatchObject([
      { id: 'reef@shop' },
      { name: 'nowhere', error: { code: 'not-found' } },
      { id: 'tide@shop' },
    ])
    await sandbox.json('plugin', 'enable', 'reef', 'tide')

    const unasked = await sandbox.run('plugin', 'trust', 'reef', 'tide')
    expect(unasked.exitCode).toBe(1)
    expect(unasked.stdout).toMatch(
      /^reef@shop 1.0.0[^]*would run skill note[^]*\ntide@shop 1.0.0[^]*would run/,
    )
    expect(await states()).toEqual([
      ['reef', true, false],
      ['tide', true, false],
    ])

    const trusted = await sandbox.run('plugin', 'trust', 'nowhere', 'reef', 'tide', '--yes')
    expect(trusted).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^nowhere: /) })
    expect(trusted.stdout).toMatch(
      /`reef@shop` is trusted. It may run.\n`tide@shop` is trusted. It may run.$/,
    )

    await sandbox.json('plugin', 'untrust', 'reef', 'tide')
    await sandbox.json('plugin', 'disable', 'reef', 'tide')
    expect(await states()).toEqual([
      ['reef', false, false],
      ['tide', false, false],
    ])
    expect(await sandbox.json('plugin', 'uninstall', 'reef', 'tide')).toEqual([
      { name: 'reef', removed: true },
      { name: 'tide', removed: true },
    ])
    expect(await states()).toEqual([])
    const decisions = (await sandbox.json('activity')).filter(({ outcome }: any) => outcome === 'ok')
    expect(decisions.map(({ kind }: any) => kind).toSorted()).toEqual(
      ['grant', 'install', 'revoke', 'uninstall'].flatMap((kind) => [kind, kind]),
    )
  })

  it('answer for one plugin with its own result or error, and take a digest only for one', async () => {
    const { sandbox, shop } = shopWith(['reef'])
    expect(await sandbox.json('plugin', 'install', `${shop}/plugins/reef`)).toMatchObject({ name: 'reef' })
    const missing = await sandbox.run('--json', 'plugin', 'trust', 'nowhere', '--yes')
    expect(JSON.parse(missing.stdout)).toMatchObject({ error: { code: 'not-found' } })
    expect(missing.stderr).not.toMatch(/^nowhere: /)
    expect(await sandbox.run('plugin', 'trust', 'reef', 'tide', '--yes', '--digest', 'x')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('A digest is for one plugin.'),
    })
  })

  it('switch and remove several servers and tools', async () => {
    const sandbox = createSandbox()
    const servers = { one: fixture(sandbox, 'one').entry, two: fixture(sandbox, 'two').entry }
    sandbox.configure({ mcp_servers: servers })
    await sandbox.json('tool', 'disable', 'one__echo', 'two__echo')
    const off = (await sandbox.json('tool', 'list')).filter(({ enabled }: any) => !enabled)
    expect(off.map(({ id }: any) => id)).toEqual(['one__echo', 'two__echo'])

    expect((await sandbox.run('mcp', 'disable', 'one', 'three', 'two')).exitCode).toBe(1)
    expect(await sandbox.json('mcp', 'list')).toMatchObject([{ enabled: false }, { enabled: false }])
    await sandbox.json('mcp', 'remove', 'one', 'two')
    expect(await sandbox.json('mcp', 'list')).toEqual([])
  })
})

describe('a batch', () => {
  async function hostWith(names: string[], more?: Record<string, Files>) {
    const { sandbox, shop } = shopWith(names, more)
    const host = await startHost(sandbox, { role: 'one-shot' })
    await host.run('marketplaces.add', { source: shop })
    const each = (command: string, plugins: string[], rest = {}, call = {}) =>
      host.run('batch.run', { command, inputs: plugins.map((plugin) => ({ plugin, ...rest })) }, call)
    return { sandbox, each, ...host }
  }

  it('reads the files as often for twelve plugins as for two', async () => {
    const names = Array.from({ length: 14 }, (_, at) => `plugin-${at}`)
    const { each } = await hostWith(names)
    const load = vi.spyOn(WorkspaceLoader.prototype, 'load')
    const readingsFor = async (plugins: string[]) => {
      load.mockClear()
      for (const command of ['plugins.install', 'plugins.setEnabled', 'plugins.uninstall'])
        expect(await each(command, plugins, { enabled: true })).toMatchObject(
          plugins.map(() => ({ ok: true })),
        )
      return load.mock.calls.length
    }
    const forTwo = await readingsFor(names.slice(0, 2))
    expect(forTwo).toBeGreaterThan(0)
    expect(await readingsFor(names.slice(2))).toBe(forTwo)
    load.mockRestore()
  })

  it('installs a plugin that is named beside one that depends on it', async () => {
    const needy = skillPlugin('needy', { 'plugin.json': { name: 'needy', dependencies: ['reef', 'tide'] } })
    const { each, plugin } = await hostWith(['reef', 'tide'], { needy })
    expect(await each('plugins.install', ['needy', 'reef'])).toMatchObject([{ ok: true }, { ok: true }])
    expect(await plugin('tide')).toMatchObject({ id: 'tide@shop' })
  })

  it('shows its progress, and when cancelled finishes what it began and starts no more', async () => {
    const { each, host } = await hostWith(['reef', 'tide', 'kelp'])
    await each('plugins.install', ['reef', 'tide', 'kelp'])
    const [abort, said] = [new AbortController(), [] as string[]]
    const progress = ({ message }: Progress) => said.push(message) === 2 && abort.abort()
    const outcomes = await each(
      'plugins.uninstall',
      ['reef', 'tide', 'kelp'],
      {},
      { signal: abort.signal, progress },
    )
    expect(said).toEqual(['reef (1 of 3)', 'tide (2 of 3)'])
    expect(outcomes).toMatchObject([{ ok: true }, { ok: true }, { problem: { code: 'cancelled' } }])
    expect(host.workspace.plugins.map(({ plugin }) => plugin.name)).toEqual(['kelp'])
  })

  it('switches on two servers of one name, which share a switch', async () => {
    const { sandbox, run, allow, host } = await hostWith([])
    for (const name of ['reef', 'tide']) {
      const { files, server } = fullPlugin(sandbox, name)
      const plugin = sandbox.write(name, { ...files, '.mcp.json': { mcpServers: { db: server.entry } } })
      await run('plugins.install', { plugin })
      await allow(name)
    }
    const ids = host.workspace.servers.map(({ identity }) => identity.id)
    for (const enabled of [false, true]) {
      await run('batch.run', {
        command: 'servers.setEnabled',
        inputs: ids.map((server) => ({ server, enabled })),
      })
      expect(host.workspace.servers.map(({ identity }) => identity.enabled)).toEqual([enabled, enabled])
    }
  })

  it("checks each input, and reaches none of the window's own commands", async () => {
    const { run } = await hostWith([])
    for (const command of ['desktop.answerCall', 'plugins.install'])
      expect(await run('batch.run', { command, inputs: [{ id: 'x', answer: 'always' }] })).toMatchObject([
        { problem: { code: 'usage' } },
      ])
  })
})
