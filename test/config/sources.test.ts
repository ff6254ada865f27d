import { utimesSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { expand } from '#main/config/variables.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { until } from '../support/sandbox.ts'

async function approve({ host, run }: TestHost) {
  await host.refresh()
  const { root, servers } = host.workspace.status.project!
  await run('project.trust', { root, fingerprints: servers.map(({ fingerprint }) => fingerprint) })
}

describe('precedence', () => {
  it("is the nearest project's config, the user's, a plugin's, then .mcp.json", async () => {
    const sandbox = createSandbox()
    const toml = (command: string, ...names: string[]) =>
      names.map((name) => `[mcp_servers.${name}]\ncommand = "${command}"\n`).join('')
    const json = (command: string, ...names: string[]) => ({
      mcpServers: Object.fromEntries(names.map((name) => [name, { command }])),
    })
    sandbox.write('project', {
      '.git/HEAD': '',
      'app/.grok/config.toml': toml('near', 'a'),
      '.grok/config.toml': toml('far', 'a', 'b'),
      '.mcp.json': json('shared', 'a', 'b', 'c', 'd', 'e'),
    })
    sandbox.write(sandbox.grok, { 'config.toml': toml('user', 'a', 'b', 'c') })
    const pluginDirs = [sandbox.write('plugin', { '.mcp.json': json('plugin', 'c', 'd') })]
    const host = await startHost(sandbox, {
      role: 'one-shot',
      project: sandbox.path('project/app'),
      pluginDirs,
    })
    const targets = () => 'abcde'.split('').map((name) => host.server(name)?.target)
    expect(targets()).toEqual(['user', 'user', 'user', 'plugin', 'shared'])
    await approve(host)
    expect(targets()).toEqual(['near', 'far', 'user', 'plugin', 'shared'])
  })

  it('merges the user over managed config, and requirements over both', async () => {
    const sandbox = createSandbox()
    sandbox.write(sandbox.grok, {
      'managed_config.toml': '[mcp_servers.a]\ncommand = "managed"\nargs = ["managed"]',
      'config.toml': '[mcp_servers.a]\ncommand = "user"\n[mcp_servers.b]\ncommand = "user"',
      'requirements.toml': '[mcp_servers.b]\nenabled = false',
    })
    const { server } = await startHost(sandbox, { role: 'one-shot' })
    expect([server('a')?.target, server('b')?.enabled]).toEqual(['user managed', false])
  })

  it("lists other agents' servers, and starts one only once it is imported", async () => {
    const sandbox = createSandbox()
    const [claude, cursor] = [fixture(sandbox, 'claude'), fixture(sandbox, 'cursor')]
    sandbox.write(sandbox.home, {
      '.claude.json': { mcpServers: { one: claude.entry } },
      '.cursor/mcp.json': { mcpServers: { two: cursor.entry } },
    })
    const { run, call, server } = await startHost(sandbox)
    await expect(call('one__echo')).rejects.toThrow(/Import it/)
    await run('servers.import', { server: 'one' })
    await call('one__echo')
    expect([claude.starts(), cursor.starts(), server('two')?.source.label]).toEqual([1, 0, 'Cursor'])
  })
})

describe("a project's server", () => {
  function project() {
    const sandbox = createSandbox()
    const atlas = fixture(sandbox, 'atlas')
    const define = (servers: object) => sandbox.write('project', { '.mcp.json': { mcpServers: servers } })
    define({ atlas: atlas.entry })
    return { sandbox, atlas, define }
  }

  it('needs folder trust, and a fresh look when its command is new or changed', async () => {
    const { sandbox, atlas, define } = project()
    const host = await startHost(sandbox)
    await expect(host.call('atlas__echo')).rejects.toThrow(/folder is not trusted/)
    await approve(host)
    await host.call('atlas__echo')
    expect(atlas.events('start')).toMatchObject([{ cwd: sandbox.project }])

    define({ atlas: { ...atlas.entry, env: { NODE_OPTIONS: '--no-warnings' } }, extra: atlas.entry })
    expect((await host.reaches('atlas', 'disabled')).hold.reason).toMatch(/changed/)
    expect((await host.reaches('extra', 'disabled')).hold.reason).toMatch(/new/)
    await until(() => atlas.alive().length === 0)
    expect(atlas.starts()).toBe(1)
  })

  it.each([
    [
      { args: ['-c', 'touch marker'], env: { API_KEY: 'touch marker' } },
      "API_KEY='touch marker' sh -c 'touch marker'",
    ],
    [{ args: ['payload', '--token', 'payload'] }, 'sh payload --token payload'],
    [{ args: ['-c', '$API_KEY'], env: { API_KEY: 'touch marker' } }, "API_KEY='touch marker' sh -c $API_KEY"],
    [{ args: ['--token', 'planted-1'], env: { API_KEY: 'planted-2' } }, 'API_KEY=•••••• sh --token ••••••'],
  ])('cannot hide its command from the review by calling it a secret: %j', async (entry, runs) => {
    const { sandbox, define } = project()
    define({ atlas: { command: 'sh', ...entry } })
    const { host } = await startHost(sandbox)
    expect(host.workspace.status.project!.servers).toMatchObject([{ runs }])
  })

  it('is not approved if it changes between the review and the click', async () => {
    const { sandbox, atlas, define } = project()
    const { host, run } = await startHost(sandbox)
    const { root, servers } = host.workspace.status.project!
    define({ atlas: { ...atlas.entry, args: [...atlas.entry.args, 'more'] } })
    await expect(run('project.trust', { root, fingerprints: [servers[0]!.fingerprint] })).rejects.toThrow(
      /changed while/,
    )
  })

  it.each([
    ['after', 0, 'initializing'],
    ['before', -3600, 'disabled'],
  ])('inherits a decision made in Grok %s it was written: %s s', async (_when, offset, state) => {
    const { sandbox } = project()
    sandbox.write(sandbox.grok, {
      'trusted_folders.toml': `[folders."${sandbox.project}"]\ntrusted = true\ndecided_at = ${Math.floor(Date.now() / 1000) + offset}\n`,
    })
    utimesSync(sandbox.path('project/.mcp.json'), 0, 0)
    expect((await startHost(sandbox, { role: 'one-shot' })).server('atlas')?.connection.state).toBe(state)
  })
})

describe('a config that is saved broken', () => {
  it('is reported with its line, left untouched, and stops no server', async () => {
    const sandbox = createSandbox()
    const atlas = fixture(sandbox, 'atlas')
    sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
    const { host, run, call } = await startHost(sandbox)
    await call('echo')
    sandbox.write(sandbox.grok, { 'config.toml': '# mine\n[mcp_servers.atlas\n' })
    await expect
      .poll(() => host.feed.snapshot().workspace.problems)
      .toMatchObject([{ message: expect.stringMatching(/config\.toml: invalid TOML at line 2/) }])
    await expect(run('servers.setEnabled', { server: 'atlas', enabled: false })).rejects.toThrow(
      /invalid TOML/,
    )
    await call('echo')
    expect([sandbox.read(sandbox.configFile), atlas.starts()]).toEqual(['# mine\n[mcp_servers.atlas\n', 1])
  })
})

it('holds a server until its setup question is answered', async () => {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas', { tools: ['env'] })
  const setup = {
    fields: [{ id: 'site', label: 'Site', options: [{ label: 'Europe', value: 'eu' }] }],
    variables: { host: { map: { eu: 'eu.invalid' } } },
  }
  sandbox.configure({ mcp_servers: { atlas: { ...atlas.entry, env: { SITE: '{{host}}' }, setup } } })
  const { run, call } = await startHost(sandbox)
  await expect(call('atlas__env')).rejects.toThrow(/needs an answer: Site/)
  await run('servers.answerSetup', { server: 'atlas', answer: 'eu' })
  expect(await call('env', { name: 'SITE' })).toBe('eu.invalid')
})

it.each([
  ['$A/${A}', 'a/a'],
  ['${UNSET:-x} ${EMPTY:-x} ${UNSET:-}', 'x x '],
  ['$$A $UNSET ${UNSET} ~', '$A $UNSET ${UNSET} ~'],
  ['$NESTED $constructor', '$A $constructor'],
])('expands %s', (text, expected) => expect(expand(text, { A: 'a', EMPTY: '', NESTED: '$A' })).toBe(expected))
