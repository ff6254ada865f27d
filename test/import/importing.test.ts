import { describe, expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'

describe.each([
  ['mcp import', () => ['mcp', 'import']],
  ['agent import', (agent: string) => ['agent', 'import', agent]],
  ['mcp import --from', (_agent: string, file: string) => ['mcp', 'import', '--from', file]],
])('%s', (_verb, words) => {
  it("starts Cursor's server with its values, and leaves off what is off", async () => {
    const sandbox = createSandbox()
    const [atlas, off] = [fixture(sandbox, 'atlas', { tools: ['env'] }), fixture(sandbox, 'off')]
    const env = { VALUES: '${userHome} ${env:TOKEN} pa$$w0rd$USER' }
    const mcpServers = {
      atlas: { ...atlas.entry, env, envFile: '.env' },
      off: { ...off.entry, disabled: true },
    }
    const folder = sandbox.write('home/.cursor', { 'mcp.json': { mcpServers } })
    Object.assign(sandbox.env, { TOKEN: 's3cret', USER: 'bob' })
    const verb = words('cursor', `${folder}/mcp.json`)

    const preview = await sandbox.run(...verb, '--dry-run')
    expect(preview.stdout).toMatch(/command +kept\n +args +kept\n +env +translated.*\n +envFile +left out/)
    expect(sandbox.read(sandbox.configFile)).toBe('')
    expect((await sandbox.run(...verb)).stderr).toMatch(/envFile +left out/)
    const { stdout } = await sandbox.run('tool', 'call', 'env', '{"name":"VALUES"}')
    expect([stdout, off.starts()]).toEqual([`${sandbox.home} s3cret pa$$w0rd$USER`, 0])
  })
})

it.each([
  ['mcp', 'import'],
  ['agent', 'import', 'claude'],
])("%s import keeps Claude Code's server for one project with that project", async (...verb) => {
  const sandbox = createSandbox()
  const db = fixture(sandbox, 'db')
  const mcpServers = { db: { ...db.entry, env: { API_KEY: 'planted' } }, idle: db.entry }
  sandbox.write(sandbox.home, {
    '.claude.json': { projects: { [sandbox.project]: { mcpServers, disabledMcpServers: ['idle'] } } },
  })
  await sandbox.json(...verb)
  expect(await sandbox.json('tool', 'list')).toMatchObject([{ id: 'db__echo' }])
  expect(await sandbox.json('--project', sandbox.write('other', {}), 'mcp', 'list')).toEqual([])
  expect(sandbox.read(sandbox.configFile) + sandbox.read('project/.grok/config.toml')).not.toContain(
    'planted',
  )
})

it("edits, switches and removes one project's server, and not its namesakes", async () => {
  const sandbox = createSandbox()
  const other = sandbox.write('other', {})
  const listOf = (command: string) => ({ mcpServers: { db: { command } } })
  sandbox.configure({ mcp_servers: { db: { command: 'everywhere' } } })
  sandbox.write(sandbox.home, {
    '.claude.json': { projects: { [sandbox.project]: listOf('here'), [other]: listOf('there') } },
  })
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  await run('agents.import', { agent: 'claude', servers: ['db', `db (${other})`] })
  await run('servers.update', { server: 'db', settings: { command: 'edited' } })
  await run('servers.setEnabled', { server: 'db', enabled: false })
  expect(server('db')).toMatchObject({ target: 'edited', enabled: false, source: { kind: 'local' } })
  const elsewhere = await startHost(sandbox, { role: 'one-shot', project: other })
  expect(elsewhere.server('db')).toMatchObject({ target: 'there', enabled: true })
  await run('servers.remove', { server: 'db' })
  expect(server('db')).toMatchObject({ target: 'everywhere', enabled: true })
})

it('offers another name where two agents have the same, and lists neither as waiting afterwards', async () => {
  const sandbox = createSandbox()
  sandbox.write(sandbox.home, {
    '.claude.json': { mcpServers: { db: { command: 'one' }, 'My Search': { command: 'search' } } },
    '.cursor/mcp.json': { mcpServers: { db: { command: 'two' } } },
  })
  expect((await sandbox.run('mcp', 'import')).stdout).toMatch(/Left `cursor:db`.*--as db-cursor/)
  expect(await sandbox.run('agent', 'import', 'cursor', 'db')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--as db-cursor'),
  })
  expect(await sandbox.json('mcp', 'import', 'db', '--as', 'db2')).toEqual([{ name: 'db2' }])
  const { host, run } = await startHost(sandbox, { role: 'one-shot' })
  expect(
    host.workspace.servers.map(({ identity: { name, target, source } }) => [name, target, source.kind]),
  ).toEqual([
    ['db', 'one', 'user'],
    ['My-Search', 'search', 'user'],
    ['db2', 'two', 'user'],
  ])
  expect(await run('servers.previewImport', {})).toEqual([])
  await run('agents.import', { agent: 'cursor', servers: ['db'], move: true })
  expect(JSON.parse(sandbox.read('home/.cursor/mcp.json')).mcpServers.db.args).toContain('db2')
  await run('servers.remove', { server: 'My-Search' })
  expect(await run('servers.previewImport', {})).toMatchObject([{ name: 'My Search' }])
})

it('keeps to a list of allowed tools, also for a tool that comes later, until the user adds to it', async () => {
  const sandbox = createSandbox()
  const db = fixture(sandbox, 'db', { tools: ['read', 'wipe'] })
  sandbox.write('home/.gemini', {
    'settings.json': { mcpServers: { db: { ...db.entry, includeTools: ['read'] } } },
  })
  const { run, call, server } = await startHost(sandbox)
  await run('agents.import', { agent: 'gemini', servers: ['db'] })
  db.behave({ tools: ['read', 'wipe', 'later'] })
  await run('servers.restart', { server: 'db' })
  expect(await call('db__read', { message: 'a' })).toBe('read: a')
  for (const tool of ['db__wipe', 'db__later'])
    await expect(call(tool)).rejects.toThrow(/switched off|disabled/)
  await run('tools.setEnabled', { tool: 'db__later', enabled: true })
  expect(await call('db__later', { message: 'a' })).toBe('later: a')
  await expect(run('servers.setMode', { server: 'db', mode: { routed: false } })).rejects.toThrow(
    'enabled_tools',
  )
  expect(server('db')?.mode.routed).toBe(true)
})

it.each([
  [
    '`mcp.allowed`',
    { 'settings.json': { mcp: { allowed: ['other'] }, mcpServers: { Db: { command: 'a' } } } },
  ],
  [
    '`gemini mcp disable`',
    {
      'settings.json': { mcpServers: { Db: { command: 'a' } } },
      'mcp-server-enablement.json': { db: { enabled: false } },
    },
  ],
])('leaves off what Gemini CLI has off by %s', async (_how, files) => {
  const sandbox = createSandbox()
  sandbox.write('home/.gemini', files)
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  await run('agents.import', { agent: 'gemini', servers: ['Db'] })
  expect(server('Db')?.enabled).toBe(false)
})

it.each(['vscode', 'vscode-insiders'])('finds the servers of every profile of %s', async (agent) => {
  const sandbox = createSandbox()
  const { run, host, server } = await startHost(sandbox, { role: 'one-shot' })
  const status = () => host.workspace.status.agents.find(({ id }) => id === agent)!
  expect(status().file).toContain(agent === 'vscode' ? '/Code/User/' : '/Code - Insiders/User/')
  sandbox.write(`${status().file}/..`, {
    'mcp.json': { servers: { db: { command: 'default' } } },
    'globalStorage/storage.json': {
      userDataProfiles: [
        { name: 'Work', location: '-1a2b' },
        { name: 'Torn', location: '3c' },
      ],
    },
    'profiles/-1a2b/mcp.json': { servers: { db: { command: 'work' } } },
    'profiles/3c/mcp.json': '{',
  })
  await run('host.refresh', {})
  expect(status()).toMatchObject({
    detected: true,
    movable: ['db'],
    warnings: [expect.stringContaining('3c/mcp.json')],
  })
  const previews = await run('servers.previewImport', { agent })
  expect(previews).toMatchObject([
    { id: 'db', clash: false },
    { id: 'db (Work)', clash: true },
  ])
  await run('agents.import', { agent, servers: ['db', 'db (Work)'], names: { 'db (Work)': 'work' } })
  expect([server('db')?.target, server('work')?.target]).toEqual(['default', 'work'])
})

it('says of a pasted command whether its program is there', async () => {
  const { run } = await startHost(createSandbox(), { role: 'one-shot' })
  const notes = async (text: string) =>
    (await run('servers.parse', { text }))[0]?.notes.map(({ reason }) => reason)
  expect(await notes('hallo world')).toEqual(['There is no program `hallo` on your PATH.'])
  expect(await notes('node /srv/a.js')).toEqual([])
})

it("names the fault in an agent's file, and does not take it for an empty one", async () => {
  const sandbox = createSandbox()
  sandbox.write('home/.cursor', { 'mcp.json': '```json\n{}' })
  const { run } = await startHost(sandbox, { role: 'one-shot' })
  await expect(run('servers.previewImport', { agent: 'cursor' })).rejects.toThrow(/mcp\.json.*line 1/)
})

describe('an entry that differs from our server', () => {
  it('is not moved onto a copy that was imported under another name before it changed', async () => {
    const sandbox = createSandbox()
    const write = (flag: string) =>
      sandbox.write('home/.cursor', {
        'mcp.json': { mcpServers: { 'My Db': { command: 'db', args: [flag] } } },
      })
    write('--rw')
    await sandbox.json('agent', 'import', 'cursor', 'My Db')
    write('--read-only')
    expect((await sandbox.run('agent', 'import', 'cursor', '--dry-run')).stdout).toContain(
      'Our `My-Db` differs from it in args.',
    )
    expect((await sandbox.run('agent', 'import', 'cursor', 'My Db', '--move')).exitCode).toBe(1)
    const { run } = await startHost(sandbox, { role: 'one-shot' })
    await expect(run('agents.import', { agent: 'cursor', servers: ['My Db'], move: true })).rejects.toThrow(
      'already',
    )
    expect(sandbox.read('home/.cursor/mcp.json')).toContain('--read-only')
  })

  it('is not taken for imported while ours lacks its limits', async () => {
    const sandbox = createSandbox()
    sandbox.write(sandbox.home, {
      '.cursor/mcp.json': { mcpServers: { db: { command: 'db' } } },
      '.codex/config.toml':
        '[mcp_servers.db]\ncommand = "db"\ndisabled_tools = ["drop"]\ntool_timeout_sec = 9\n',
    })
    const { run, host } = await startHost(sandbox, { role: 'one-shot' })
    await run('agents.import', { agent: 'cursor', servers: ['db'] })
    expect(await run('servers.previewImport', { agent: 'codex' })).toMatchObject([
      {
        imported: false,
        clash: true,
        notes: [{ reason: 'Our `db` differs from it in tool_timeout_sec, disabled_mcp_tools.' }],
      },
    ])
    expect(host.workspace.status.agents.find(({ id }) => id === 'codex')?.movable).toEqual([])
    await run('agents.import', { agent: 'codex', servers: ['db'], move: true, names: { db: 'safe' } })
    expect(host.workspace.config).toMatchObject({
      mcp_servers: { safe: { tool_timeout_sec: 9 } },
      disabled_mcp_tools: { safe: ['drop'] },
    })
  })

  it('is named when it goes back to its agent', async () => {
    const sandbox = createSandbox()
    const db = { command: 'db', env: { API_KEY: 'first-key' } }
    sandbox.write('home/.cursor', { 'mcp.json': { mcpServers: { db, same: db } } })
    const { run } = await startHost(sandbox, { role: 'one-shot' })
    await run('agents.import', { agent: 'cursor', servers: ['db', 'same'], move: true })
    await run('servers.update', { server: 'db', settings: { ...db, env: { API_KEY: 'second-key' } } })
    const said = (await run('agents.eject', {})).join()
    expect(said).toContain('Its `db` is as it was before the move, without your changes to env.API_KEY.')
    expect(said).not.toMatch(/`same`|-key/)
  })
})

it.each([[[]], [['--from', '../home/.cursor/mcp.json']]])(
  "leaves off what Grok's list has off: mcp import %j",
  async (flags) => {
    const sandbox = createSandbox()
    sandbox.configure({ disabled_mcp_servers: ['db'] })
    sandbox.write('home/.cursor', { 'mcp.json': { mcpServers: { db: { command: 'db' } } } })
    expect((await sandbox.run('mcp', 'import', ...flags)).stderr).toContain('It stays switched off')
    expect(await sandbox.json('mcp', 'list')).toMatchObject([{ name: 'db', enabled: false }])
    expect(sandbox.read(sandbox.configFile)).toMatch(/disabled_mcp_servers = \[ ?"db"/)
  },
)

it("names the projects in which Claude Code has one of the user's servers off", async () => {
  const sandbox = createSandbox()
  sandbox.write(sandbox.home, {
    '.claude.json': {
      mcpServers: { db: { command: 'db' } },
      projects: { '/quiet': { disabledMcpServers: ['db'] } },
    },
  })
  expect((await sandbox.run('agent', 'import', 'claude')).stderr).toContain('switched off in /quiet')
})
