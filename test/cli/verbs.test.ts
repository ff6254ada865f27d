import { statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox } from '../support/host.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'
import { everything, filesystem, startEverythingOverHttp } from '../support/reference-servers.ts'
import { until } from '../support/sandbox.ts'

describe.each(['with', 'without'])('%s a host', (mode) => {
  async function begin() {
    const sandbox = createSandbox()
    if (mode === 'with') await sandbox.serve()
    return sandbox
  }

  it('goes from a marketplace to a tool call, and back', async () => {
    const sandbox = await begin()
    const tide = fullPlugin(sandbox, 'tide')
    const shop = createRepository(sandbox.path('shop'), marketplace('shop', { tide: tide.files }))
    expect(await sandbox.json('marketplace', 'add', shop.url)).toMatchObject({
      name: 'shop',
      source: shop.url,
    })
    expect(await sandbox.json('plugin', 'list', '--available')).toMatchObject([
      {
        name: 'tide',
        marketplace: 'shop',
        installable: true,
        counts: { skills: 1, commands: 1, agents: 1, hooks: 1, mcpServers: 1, lspServers: 1, scripts: 2 },
      },
    ])
    expect(await sandbox.json('plugin', 'install', 'tide@shop')).toMatchObject({
      enabled: false,
      trusted: false,
      provenance: { commit: shop.first },
      components: { skills: [{ name: 'greet', access: 'metadata' }], hooks: [{ access: 'blocked' }] },
    })
    await sandbox.json('plugin', 'enable', 'tide')
    expect(await sandbox.run('plugin', 'trust', 'tide')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('--yes'),
    })
    expect(await sandbox.run('tool', 'call', 'tide__echo')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('not trusted'),
    })
    expect(tide.server.starts()).toBe(0)

    const trusted = await sandbox.json('plugin', 'trust', 'tide', '--yes', '--except', 'hooks:SessionStart')
    expect(trusted.components).toMatchObject({
      hooks: [{ access: 'blocked' }],
      mcpServers: [{ access: 'allowed' }],
    })
    expect(await sandbox.json('tool', 'call', 'echo', '{"message":"hi"}')).toEqual({
      content: [{ type: 'text', text: 'echo: hi' }],
    })
    expect(await sandbox.json('mcp', 'list')).toMatchObject([
      mode === 'with' ? { state: 'ready', toolCount: 1 } : { state: null, toolCount: 0 },
    ])

    const commit = shop.commit({ 'plugins/tide/README.md': 'Second\n' })
    expect((await sandbox.run('plugin', 'update', 'tide')).stdout).toMatch(/\+Second[^]*It is staged/)
    expect(await sandbox.json('plugin', 'update', '--yes')).toMatchObject([
      { trusted: true, provenance: { commit } },
    ])
    await sandbox.json('plugin', 'untrust', 'tide')
    expect(tide.server.alive()).toEqual([])
  })

  it('calls the reference servers', async () => {
    const sandbox = await begin()
    const files = filesystem(sandbox.write('files', { 'note.txt': 'On disk' }))
    await sandbox.json('mcp', 'add', 'local', '--', everything.command, ...everything.args)
    await sandbox.json('mcp', 'add', 'remote', await startEverythingOverHttp(sandbox))
    await sandbox.json('mcp', 'add', 'files', '--', files.command, ...files.args)
    expect((await sandbox.json('mcp', 'doctor')).map(({ state }) => state)).toEqual([
      'ready',
      'ready',
      'ready',
    ])
    for (const server of ['local', 'remote']) {
      expect((await sandbox.run('tool', 'call', `${server}__echo`, '{"message":"hi"}')).stdout).toBe(
        'Echo: hi',
      )
    }
    expect(
      (
        await sandbox.run(
          'tool',
          'call',
          'files__read_text_file',
          JSON.stringify({ path: sandbox.path('files/note.txt') }),
        )
      ).stdout,
    ).toBe('On disk')
  })

  it('lists, searches and switches tools, and fails when a tool or a server does', async () => {
    const sandbox = await begin()
    const [atlas, broken] = [
      fixture(sandbox, 'atlas', { tools: ['find_place', 'fail'] }),
      fixture(sandbox, 'broken', { exitCode: 9, stderr: 'No map' }),
    ]
    sandbox.configure({ mcp_servers: { atlas: atlas.entry, broken: broken.entry } })
    expect((await sandbox.json('tool', 'search', 'places'))[0].id).toBe('atlas__find_place')
    expect(await sandbox.run('tool', 'call', 'atlas__fail', '--json')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('"isError": true'),
    })
    await sandbox.json('tool', 'disable', 'atlas__fail')
    expect(await sandbox.json('tool', 'list')).toMatchObject([
      { id: 'atlas__find_place', server: 'atlas', name: 'find_place', enabled: true, modelVisible: true },
      { enabled: false, modelVisible: false },
    ])
    const doctor = await sandbox.run('mcp', 'doctor', '--json')
    expect([doctor.exitCode, JSON.parse(doctor.stdout)[1].error]).toEqual([
      1,
      expect.stringContaining('code 9: No map'),
    ])
    expect((await sandbox.run('mcp', 'logs', 'broken')).stdout).toContain('No map')
    await sandbox.json('mcp', 'disable', 'broken')
    expect(await sandbox.json('mcp', 'doctor')).toMatchObject([{ state: 'ready' }, { state: 'disabled' }])
  })
})

describe('errors', () => {
  it.each([
    [2, ['frobnicate'], /unknown command/],
    [2, ['mcp', 'add', 'a__b', '--', 'x'], /`__`/],
    [2, ['mcp', 'add', 'a_', 'https://a.invalid'], /end in `_`/],
    [2, ['tool', 'call', 'x', '[1]'], /not a JSON object/],
    [1, ['mcp', 'remove', 'ghost'], /no server named `ghost`.*mcp list/],
    [1, ['marketplace', 'add', './ghost'], /no folder/],
  ])('exit with %i for %j, and carry no stack', async (code, args, message) => {
    const { exitCode, stdout, stderr } = await createSandbox().run(...args)
    expect([exitCode, stdout, stderr]).toEqual([code, '', expect.stringMatching(message)])
    expect(stderr).not.toMatch(/\n\s+at /)
  })

  it('name a broken config, which stays as it is', async () => {
    const sandbox = createSandbox()
    sandbox.write(sandbox.grok, { 'config.toml': 'a = ' })
    const { exitCode, stdout, stderr } = await sandbox.run('--json', 'mcp', 'add', 'a', '--', 'x')
    expect([exitCode, JSON.parse(stdout).error.code, stderr]).toEqual([
      1,
      'invalid-file',
      expect.stringContaining(`${sandbox.configFile}: invalid TOML`),
    ])
    expect(sandbox.read(sandbox.configFile)).toBe('a = ')
  })

  it('name a file of ours from a newer version, which stays as it is', async () => {
    const sandbox = createSandbox()
    sandbox.write(sandbox.gatehouse, { 'installs.json': '{"version":99}' })
    const { exitCode, stderr } = await sandbox.run(
      'plugin',
      'install',
      sandbox.write('tide', fullPlugin(sandbox, 'tide').files),
    )
    expect([exitCode, stderr, sandbox.read('home/.gatehouse/installs.json')]).toEqual([
      1,
      expect.stringContaining('needs a newer Gatehouse'),
      '{"version":99}',
    ])
  })
})

it("prints other people's text as text", async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { a: fixture(sandbox, 'a').entry } })
  expect(
    (await sandbox.run('tool', 'call', 'echo', JSON.stringify({ message: '\u001B[2J\u202E' }))).stdout,
  ).toBe('echo: ⟨U+001B⟩[2J⟨U+202E⟩')
})

describe('the host', () => {
  it('is one per home, behind a socket that only the user can open', async () => {
    const sandbox = createSandbox()
    expect(await sandbox.json('stop')).toEqual({ stopped: false })
    const { pid } = await sandbox.serve()
    expect(await sandbox.run('serve')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`already running, as process ${pid}`),
    })
    expect(
      ['run', 'run/host.sock'].map((path) => statSync(join(sandbox.gatehouse, path)).mode & 0o777),
    ).toEqual([0o700, 0o600])
  })

  it('follows an edit that it is not told of', async () => {
    const sandbox = createSandbox()
    await sandbox.serve()
    const atlas = fixture(sandbox, 'atlas')
    sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
    await until(() => atlas.events('tools/list').length === 1)
    expect(await sandbox.json('mcp', 'list')).toMatchObject([
      { name: 'atlas', source: 'user', state: 'ready' },
    ])
  })
})
