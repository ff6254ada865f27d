import { readdirSync, renameSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { describe, expect, it } from 'vitest'
import { findRelativePath } from '#main/scope/relative-paths.ts'
import { withGateway } from '../gateway/world.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { filesystem } from '../support/reference-servers.ts'
import { trustedProject } from './projects.ts'

const lingerMs = 60_000
const where = { tools: ['cwd', 'roots'] }

describe('agents in two projects', () => {
  it('each write into their own folder, and have their own project’s servers', async () => {
    const { sandbox } = await withGateway({}, { files: filesystem('.') })
    const local = fixture(sandbox, 'local', where)
    const a = await trustedProject(sandbox, 'a')
    const b = await trustedProject(sandbox, 'b', { '.mcp.json': { mcpServers: { local: local.entry } } })
    const inA = await joinGateway(sandbox, { cwd: a, tools: 'all' })
    const inB = await joinGateway(sandbox, { cwd: b, tools: 'all' })

    await inA.call('files__write_file', { path: 'a.txt', content: 'A' })
    await inB.call('files__write_file', { path: 'x.txt', content: 'B' })
    expect([readdirSync(a), readdirSync(b)]).toEqual([['a.txt'], ['.mcp.json', 'x.txt']])
    expect(await inB.call('local__cwd')).toBe(b)
    expect(await inA.names()).not.toContain('local__cwd')
  })

  it('share a process within one folder, by whichever path or entry point they come', async () => {
    const { sandbox, host, fixtures, run } = await withGateway({ atlas: where })
    const [a, b] = [await trustedProject(sandbox, 'a'), await trustedProject(sandbox, 'b')]
    symlinkSync(a, sandbox.path('link'))
    const clients = [
      await joinGateway(sandbox, { server: 'atlas', cwd: a, name: 'first' }),
      await joinGateway(sandbox, {
        server: 'atlas',
        transport: 'http',
        folder: sandbox.path('link'),
        name: 'second',
      }),
      await joinGateway(sandbox, { server: 'atlas', cwd: b, name: 'third' }),
    ]
    expect(await Promise.all(clients.map(({ call }) => call('cwd')))).toEqual([a, a, b])
    expect((await sandbox.json('--project', b, 'tool', 'call', 'cwd')).content).toMatchObject([{ text: b }])
    expect(fixtures.atlas!.starts()).toBe(3)
    await expect
      .poll(() => host.feed.snapshot().processes)
      .toMatchObject([
        { folder: expect.stringContaining(join(sandbox.gatehouse, 'work')), clients: [] },
        { folder: a, clients: ['first', 'second'] },
        { folder: b, clients: ['third'] },
      ])
    const calls = (await run('activity.list', { limit: 50 })).filter(({ kind }) => kind === 'call')
    expect(calls.map(({ project }) => project!).toSorted()).toEqual([a, a, b, b])
  })

  it('share one process for all folders once the user says so, which is told of none', async () => {
    const { sandbox, fixtures } = await withGateway({ atlas: where })
    const folders = [await trustedProject(sandbox, 'a'), await trustedProject(sandbox, 'b')]
    const clients = await Promise.all(folders.map((cwd) => joinGateway(sandbox, { server: 'atlas', cwd })))
    expect(await sandbox.json('mcp', 'mode', 'atlas', '--shared')).toMatchObject({ shared: true })
    for (const { call } of clients) expect(await call('roots')).toBe('{"roots":[]}')
    expect(fixtures.atlas!.alive()).toHaveLength(1)
    expect((await sandbox.run('mcp', 'mode', 'atlas', '--shared', '--per-client')).exitCode).toBe(2)
  })
})

it('ends a folder’s process some time after its last caller, and not if another has come', async () => {
  const { sandbox, host, clock, fixtures } = await withGateway({ atlas: where })
  const cwd = await trustedProject(sandbox, 'a')
  const visit = async () => {
    const { call, leave } = await joinGateway(sandbox, { server: 'atlas', cwd })
    await call('cwd')
    await leave()
    await expect.poll(() => host.feed.snapshot().processes.flatMap(({ clients }) => clients)).toEqual([])
  }
  await visit()
  clock.advance(lingerMs - 1000)
  await visit()
  clock.advance(lingerMs - 1000)
  expect([fixtures.atlas!.starts(), fixtures.atlas!.alive().length]).toEqual([2, 2])
  clock.advance(1000)
  await expect.poll(() => fixtures.atlas!.alive()).toHaveLength(1)
})

describe('in a folder that is not trusted', () => {
  it('an imported server with a relative path does not start, and says how to trust the folder', async () => {
    const { sandbox } = await withGateway({})
    sandbox.write(sandbox.home, {
      '.claude.json': { mcpServers: { files: filesystem('.') } },
      'diary.txt': 'Dear diary',
    })
    await sandbox.json('mcp', 'import', 'files')
    const cwd = sandbox.write('stranger', { 'notes.txt': 'Notes' })
    const { call, client } = await joinGateway(sandbox, { server: 'files', cwd })

    const remedy = `Run \`gatehouse project trust\` in ${cwd}`
    expect(client.getInstructions()).toContain(remedy)
    expect(await call('read_text_file', { path: 'diary.txt' })).toContain(remedy)
    await trustedProject(sandbox, 'stranger')
    expect(await call('read_text_file', { path: 'notes.txt' })).toBe('Notes')
    expect(await call('read_text_file', { path: join(sandbox.home, 'diary.txt') })).toContain('Access denied')
  })

  it('a server runs in an empty private folder, as it does for an agent in the home folder', async () => {
    const { sandbox } = await withGateway({ atlas: where })
    for (const cwd of [sandbox.write('stranger', {}), sandbox.home]) {
      const { call } = await joinGateway(sandbox, { server: 'atlas', cwd })
      expect(await call('cwd')).toContain(join(sandbox.gatehouse, 'work'))
      expect(readdirSync(await call('cwd'))).toEqual([])
      expect(await call('roots')).toBe('{"roots":[]}')
    }
  })

  it('an agent’s own trust counts for that agent alone, and not for the project’s servers', async () => {
    const { sandbox } = await withGateway({ atlas: where })
    const local = fixture(sandbox, 'local')
    const a = sandbox.write('a', { '.grok/config.toml': stringify({ mcp_servers: { local: local.entry } }) })
    const b = sandbox.write('b', {})
    const accepted = { hasTrustDialogAccepted: true }
    sandbox.write(sandbox.home, {
      '.claude.json': { projects: { [a]: accepted, [b]: { hasTrustDialogAccepted: false }, '/': accepted } },
      '.codex/config.toml': stringify({ projects: { [b]: { trust_level: 'trusted' } } }),
    })
    const runsIn = async (cwd: string, who: object) =>
      (await (await joinGateway(sandbox, { cwd, tools: 'all', ...who })).call('atlas__cwd')) === cwd

    expect([await runsIn(a, { agent: 'claude' }), await runsIn(a, { name: 'claude-code' })]).toEqual([
      true,
      true,
    ])
    expect([await runsIn(b, { agent: 'claude' }), await runsIn(a, { agent: 'codex' })]).toEqual([
      false,
      false,
    ])
    expect([await runsIn(b, { agent: 'codex' }), await runsIn(a, {})]).toEqual([true, false])
    expect(local.starts()).toBe(0)
  })
})

it.each<[string[], string | undefined]>([
  [['serve', '.'], '.'],
  [['node', 'server.js'], 'server.js'],
  [['./serve'], './serve'],
  [['serve', '--db=data/app.sqlite'], 'data/app.sqlite'],
  [['sh', '-c', 'cd .. && serve'], '..'],
  [['npx', '-y', '@scope/server@1.2.3'], undefined],
  [['docker', 'run', '-i', 'owner/image'], undefined],
  [['serve', '/my files/app.db', '~/notes.md', 'https://a.example/x.json'], undefined],
])('finds in %j the relative path %s', ([command, ...args], path) => {
  expect(findRelativePath({ transport: 'stdio', command: command!, args, env: {} })).toBe(path)
})

it('refuses an HTTP client whose folder is no full path', async () => {
  const { sandbox } = await withGateway({})
  await expect(joinGateway(sandbox, { transport: 'http', folder: 'a' })).rejects.toThrow('full path')
})

it('lets the user close a project whose folder has been renamed', async () => {
  const sandbox = createSandbox()
  const { host, run } = await startHost(sandbox)
  await run('project.open', { folder: sandbox.project })
  renameSync(sandbox.project, sandbox.path('renamed'))
  await expect.poll(() => host.workspace.status.missingProject).toBe(sandbox.project)
  await run('project.open', { folder: null })
  expect(host.workspace.status).toMatchObject({ missingProject: undefined, problems: [] })
})

describe('a folder that changes while its processes linger', () => {
  it('gets a new process once another has taken its path, also after a time without any', async () => {
    const { sandbox, host } = await withGateway({}, { files: filesystem('.') })
    const cwd = await trustedProject(sandbox, 'a')
    const write = async (path: string) => {
      const { call, leave } = await joinGateway(sandbox, { server: 'files', cwd })
      await call('write_file', { path, content: '' })
      await leave()
    }
    await write('first')
    renameSync(cwd, sandbox.path('old'))
    sandbox.write(cwd, {})
    await write('second')
    renameSync(cwd, sandbox.path('older'))
    await host.refresh()
    sandbox.write(cwd, {})
    await write('third')
    expect(['old', 'older', 'a'].map((name) => readdirSync(sandbox.path(name)))).toEqual([
      ['first'],
      ['second'],
      ['third'],
    ])
  })
})

it('takes an agent’s trust from the profile that it runs with, over either protocol', async () => {
  const { sandbox } = await withGateway({ atlas: where })
  const [a, b] = [sandbox.write('a', {}), sandbox.write('b', {})]
  const trusting = (folder: string) => ({
    '.claude.json': { projects: { [folder]: { hasTrustDialogAccepted: true } } },
  })
  const env = { CLAUDE_CONFIG_DIR: sandbox.write('work', trusting(a)) }
  sandbox.write(sandbox.home, trusting(b))
  const folderOf = async (wish: object) =>
    (await joinGateway(sandbox, { server: 'atlas', name: 'claude-code', ...wish })).call('cwd')
  expect([
    await folderOf({ cwd: a, env }),
    await folderOf({ transport: 'http', era: 'modern', folder: b }),
  ]).toEqual([a, b])
  for (const wish of [{ cwd: a }, { cwd: b, env }])
    expect(await folderOf(wish)).toContain(join(sandbox.gatehouse, 'work'))
})

it('fills in `${PWD}` with a trusted folder, and with no other', async () => {
  const { sandbox } = await withGateway({}, { files: filesystem('${PWD}') })
  const [a, stranger] = [await trustedProject(sandbox, 'a'), sandbox.write('stranger', {})]
  const allowed = async (cwd: string) =>
    (await joinGateway(sandbox, { server: 'files', cwd, env: { PWD: sandbox.home } })).call(
      'list_allowed_directories',
    )
  expect(await allowed(a)).toBe(`Allowed directories:\n${a}`)
  expect(await allowed(stranger)).toContain('needs a trusted project folder')
})

it("fills in `${PWD}` with the trusted folder for an agent's own process too", async () => {
  const { sandbox, run, fixtures } = await withGateway({ atlas: { tools: ['env'] } })
  const settings = { ...fixtures.atlas!.entry, env: { WHERE: '${PWD}' } }
  await run('servers.update', { server: 'atlas', settings })
  await run('servers.setMode', { server: 'atlas', mode: { perClient: true } })
  const cwd = await trustedProject(sandbox, 'a')
  const { call } = await joinGateway(sandbox, { server: 'atlas', cwd, env: { PWD: sandbox.home } })
  expect(await call('env', { name: 'WHERE' })).toBe(cwd)
})
