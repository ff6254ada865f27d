import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'smol-toml'
import { describe, expect, it } from 'vitest'
import { trustedProject } from '../scopes/projects.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { installed } from '../trust/installed.ts'

const off = { enabled: false }

async function world(files: Record<string, string | object> = {}, servers: object = {}) {
  const sandbox = createSandbox()
  sandbox.write(sandbox.home, files)
  sandbox.configure({ mcp_servers: servers })
  const host = await startHost(sandbox, { role: 'one-shot' })
  const launcher = join(sandbox.gatehouse, 'bin', 'gatehouse')
  return {
    ...host,
    sandbox,
    claude: () => JSON.parse(sandbox.read('home/.claude.json')).mcpServers,
    codex: () => JSON.parse(JSON.stringify(parse(sandbox.read('home/.codex/config.toml')))).mcp_servers,
    ours: (id: string, agent: string) => ({
      command: launcher,
      args: ['connect', '--server', id, '--agent', agent],
    }),
    add: (name: string, settings: object = { command: name }) =>
      host.run('servers.add', { drafts: [{ name, settings }] }),
  }
}

describe('an entry for each server', () => {
  it('follows servers as they come and go, and never replaces one of the user’s', async () => {
    const mine = { command: 'my-notes', disabled: true }
    const before = JSON.stringify({ mcpServers: { notes: mine } })
    const { run, sandbox, claude, ours, add } = await world(
      { '.claude.json': before },
      { atlas: { command: 'atlas' }, notes: { command: 'notes' } },
    )
    expect(await run('agents.connect', { agent: 'claude', tools: 'each' })).toMatchObject({
      connected: true,
      tools: 'each',
    })
    expect(claude()).toEqual({ notes: mine, atlas: { ...ours('atlas', 'claude'), type: 'stdio' } })

    await add('ledger')
    await run('servers.setEnabled', { server: 'atlas', ...off })
    expect(Object.keys(claude()).toSorted()).toEqual(['ledger', 'notes'])
    await run('servers.remove', { server: 'ledger' })
    expect(await run('agents.connect', { agent: 'claude' })).toMatchObject({ connected: true, tools: 'each' })
    await run('agents.disconnect', { agent: 'claude' })
    expect(sandbox.read('home/.claude.json')).toBe(before)
  })

  it('takes the place of the aggregate entry, and gives it back', async () => {
    const { run, claude } = await world({}, { atlas: { command: 'atlas' } })
    for (const [tools, name] of [
      ['search', 'gatehouse'],
      ['each', 'atlas'],
      ['all', 'gatehouse'],
    ] as const) {
      expect(await run('agents.connect', { agent: 'claude', tools })).toMatchObject({ tools })
      expect(Object.keys(claude())).toEqual([name])
    }
  })

  it('is the same whichever project a command runs in, and stays while the config is broken', async () => {
    const { run, sandbox, claude } = await world({}, { db: { command: 'db' } })
    await run('agents.connect', { agent: 'claude', tools: 'each' })
    const before = claude()
    const theirs = stringify({
      mcp_servers: { db: { command: 'other', ...off }, local: { command: 'local' } },
    })
    await trustedProject(sandbox, 'a', { '.grok/config.toml': theirs })
    expect(claude()).toEqual(before)
    sandbox.write(sandbox.grok, { 'config.toml': '[mcp_servers' })
    await (await startHost(sandbox, { role: 'one-shot' })).run('host.refresh', {})
    expect(claude()).toEqual(before)
  })

  it('keeps what the user added to it while its server is off', async () => {
    const { run, sandbox, codex } = await world(
      {},
      { atlas: { command: 'atlas', env: { WHO: '${ACCOUNT}' } } },
    )
    await run('agents.connect', { agent: 'codex', tools: 'each' })
    expect(codex().atlas).toMatchObject({ env_vars: ['ACCOUNT'], tool_timeout_sec: 86_400 })
    const edited = { ...codex().atlas, disabled_tools: ['drop'], env_vars: ['OTHER', 'ACCOUNT'] }
    sandbox.write('home/.codex', { 'config.toml': stringify({ mcp_servers: { atlas: edited } }) })
    for (const enabled of [false, true]) await run('servers.setEnabled', { server: 'atlas', enabled })
    expect(codex()).toEqual({ atlas: edited })
  })

  it('is written for a plugin’s server only where the plugin itself is not delivered', async () => {
    const { run, allow, sandbox } = await installed()
    await allow('tide')
    for (const agent of ['claude', 'cursor']) await run('agents.connect', { agent, tools: 'each' })
    const cursor = () => JSON.parse(sandbox.read('home/.cursor/mcp.json') || '{}').mcpServers ?? {}
    expect([Object.keys(cursor()), sandbox.read('home/.claude.json')]).toEqual([['tide'], ''])
    await run('plugins.revoke', { plugin: 'tide' })
    expect(cursor()).toEqual({})
  })
})

describe('a move', () => {
  const original = {
    command: 'github-server',
    env: { TOKEN: 'planted' },
    tool_timeout_sec: 30,
    tools: { delete_repo: { approval_mode: 'prompt' } },
  }
  const config = `# Mine.\n${stringify({ mcp_servers: { 'git.hub': original } })}`

  it.each(['agents.disconnect', 'agents.eject'] as const)(
    'keeps the name and the agent’s keys, until %s',
    async (undo) => {
      const { run, sandbox, codex, ours, server } = await world({ '.codex/config.toml': config })
      expect(await run('agents.import', { agent: 'codex', servers: ['git.hub'], move: true })).toEqual([
        'git-hub',
      ])
      const { tools, tool_timeout_sec } = original
      expect(codex()).toEqual({
        'git.hub': { ...ours('git-hub', 'codex'), startup_timeout_sec: 60, tool_timeout_sec, tools },
      })
      expect(server('git-hub')).toMatchObject({ target: 'github-server', copiedIn: [] })

      await run('agents.connect', { agent: 'codex', tools: 'each' })
      await run('servers.setEnabled', { server: 'git-hub', ...off })
      expect(Object.keys(codex())).toEqual(['git.hub'])
      await run(undo, { agent: 'codex' })
      expect(sandbox.read('home/.codex/config.toml')).toBe(config)
    },
  )

  it('takes an entry that was imported before, and refuses one that is another server', async () => {
    const mcpServers = { same: { command: 'same' }, other: { command: 'theirs' } }
    const { sandbox, claude, ours } = await world(
      { '.claude.json': { mcpServers } },
      { other: { command: 'ours' } },
    )
    expect((await sandbox.run('agent', 'import', 'claude')).stderr).toContain('still runs its own copies')
    expect((await sandbox.run('mcp', 'disable', 'same')).stderr).toContain(
      'Claude Code still runs its own copy',
    )
    expect((await sandbox.run('agent', 'import', 'claude', 'other', '--move')).exitCode).toBe(1)
    expect(await sandbox.json('agent', 'import', 'claude', '--move')).toEqual([{ name: 'same' }])
    expect(claude()).toEqual({ other: mcpServers.other, same: { ...ours('same', 'claude'), type: 'stdio' } })
  })

  it('routes Grok’s own servers, until it is disconnected', async () => {
    const sandbox = createSandbox()
    sandbox.configure({ mcp_servers: { atlas: fixture(sandbox, 'atlas').entry } })
    const before = parse(sandbox.read(sandbox.configFile))
    await sandbox.json('agent', 'import', 'grok', '--move')
    expect(await sandbox.json('mcp', 'mode', 'atlas')).toMatchObject({ routed: true })
    await sandbox.json('agent', 'disconnect', 'grok')
    expect(parse(sandbox.read(sandbox.configFile))).toEqual(before)
  })
})

it.each([
  ['a rule', { permissions: { deny: ['mcp__github__delete_repo'] } }, true],
  ['a hook', { hooks: { PreToolUse: [{ matcher: 'Bash|mcp__github__.*', hooks: [] }] } }, true],
  ['a rule for another server', { permissions: { allow: ['mcp__github-two', 'Bash(github:*)'] } }, false],
])('warns of %s that the aggregate would escape, if it is one', async (_what, settings, warns) => {
  const { sandbox } = await world({ '.claude/settings.json': settings }, { github: { command: 'github' } })
  const warning = 'Claude Code has rules or hooks for `github`'
  const { stdout, stderr } = await sandbox.run('--json', 'agent', 'connect', 'claude')
  expect([JSON.parse(stdout).tools, stderr.includes(warning)]).toEqual(['search', warns])
  expect((await sandbox.run('agent', 'connect', 'claude', '--tools', 'each')).stderr).toBe('')
})

describe('what the user wrote in an entry', () => {
  const rule = { disabled_tools: ['wipe'] }
  const edit = (sandbox: Sandbox, servers: object) =>
    sandbox.write('home/.codex', { 'config.toml': stringify({ mcp_servers: servers }) })

  it('outlasts a config that is gone for a while, a change of mode and a new name', async () => {
    const servers = { db: { command: 'db' }, plain: { command: 'plain', env: { WHO: '${ACCOUNT}' } } }
    const { run, sandbox, codex } = await world({}, servers)
    await run('agents.connect', { agent: 'codex', tools: 'each' })
    const store = { ...codex().db, ...rule }
    edit(sandbox, { store, plain: codex().plain })
    rmSync(sandbox.configFile)
    await run('host.refresh', {})
    expect(codex()).toEqual({ store })
    sandbox.configure({ mcp_servers: servers })
    for (const tools of ['search', 'each'] as const) await run('agents.connect', { agent: 'codex', tools })
    expect([Object.keys(codex()), codex().store]).toEqual([['store', 'plain'], store])
  })

  it('is kept when a move is undone', async () => {
    const original = { command: 'db', env: { A: '${B}' } }
    const { run, sandbox, codex } = await world({
      '.codex/config.toml': stringify({ mcp_servers: { db: original } }),
    })
    await run('agents.import', { agent: 'codex', servers: ['db'], move: true })
    edit(sandbox, { db: { ...codex().db, ...rule } })
    await run('servers.remove', { server: 'db' })
    expect((await sandbox.run('agent', 'list')).stdout).toContain(
      '`db` points at a server that Gatehouse no longer has',
    )
    await run('agents.disconnect', { agent: 'codex' })
    expect(codex()).toEqual({ db: { ...original, ...rule } })
  })

  it('is not moved if only the agent can act on it, and not deleted if our record of the move is lost', async () => {
    const helped = { type: 'http', url: 'https://ledger.invalid/mcp', headersHelper: 'get-token' }
    const { run, sandbox, claude } = await world({
      '.claude.json': { mcpServers: { helped, db: { command: 'db' } } },
    })
    await expect(run('agents.import', { agent: 'claude', servers: ['helped'], move: true })).rejects.toThrow(
      'headersHelper',
    )
    expect(await sandbox.json('agent', 'import', 'claude', '--move')).toEqual([{ name: 'db' }])
    const moved = claude()
    rmSync(join(sandbox.gatehouse, 'agents.json'))
    await expect(run('agents.eject', {})).rejects.toThrow('these entries still run Gatehouse: db')
    expect([claude(), moved.helped]).toEqual([moved, helped])
  })
})
