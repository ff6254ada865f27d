import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { profileStore } from '#main/config/profile-store.ts'
import { findHomes } from '#main/storage/homes.ts'
import { policyStore } from '#main/tools/policy.ts'
import { decidingUse } from '#shared/profile-uses.ts'
import { withGateway } from '../gateway/world.ts'
import { joinGateway } from '../support/gateway.ts'
import { hookLinesIn, startHook, viewNamed } from '../support/hooks.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { fullPlugin } from '../support/plugins.ts'
import { until } from '../support/sandbox.ts'

const listChanged = 'notifications/tools/list_changed'

async function create({ run }: Pick<TestHost, 'run'>, profiles: Record<string, string[]>) {
  for (const [profile, add] of Object.entries(profiles)) {
    await run('profiles.create', { profile })
    await run('profiles.edit', { profile, add })
  }
}

describe('which profile decides', () => {
  const uses = [
    { profile: 'default' },
    { profile: 'agent', agent: 'claude' },
    { profile: 'project', project: '/a' },
    { profile: 'both', project: '/a', agent: 'codex' },
    { profile: 'inner', project: '/a/b' },
  ]
  it.each([
    ['default', undefined, undefined],
    ['default', 'codex', '/ab'],
    ['agent', 'claude', '/elsewhere'],
    ['project', 'claude', '/a/src'],
    ['both', 'codex', '/a'],
    ['inner', 'codex', '/a/b/c'],
  ])('%s, for %s in %s', (profile, agent, folder) => {
    for (const order of [uses, uses.toReversed()])
      expect(decidingUse(order, { agent, folder })?.profile).toBe(profile)
  })
})

describe('servers and tools', () => {
  it('gives two agents at once only their own tools, and a change reaches them live', async () => {
    const world = await withGateway({ db: { tools: ['read', 'drop'] }, web: { tools: ['fetch'] } })
    const { sandbox, fixtures } = world
    await create(world, { work: ['server:web'], review: ['tool:db__read'] })
    await sandbox.json('profile', 'use', 'work', '--agent', 'claude')
    await sandbox.json('profile', 'use', 'review', '--agent', 'codex')
    // One is known by its entry, and the other only by the name that it gives.
    const claude = await joinGateway(sandbox, { agent: 'claude', tools: 'all' })
    const codex = await joinGateway(sandbox, { name: 'codex-mcp-client', tools: 'all', transport: 'http' })
    const searching = await joinGateway(sandbox, { agent: 'codex', transport: 'http' })
    const single = await joinGateway(sandbox, { agent: 'claude', server: 'db', transport: 'http' })

    expect(await claude.names()).toEqual(['web__fetch'])
    expect(await codex.names()).toEqual(['db__read'])
    expect(await single.names()).toEqual([])
    expect(await claude.call('db__read')).toContain('It is not in the profile `work`.')
    expect(await single.call('read')).toContain('It is not in the profile `work`.')
    expect(await codex.call('web__fetch')).toContain('It is not in the profile `review`.')
    for (const name of ['db__drop', 'drop']) {
      await expect(codex.call(name)).rejects.toThrow('There is no tool')
      expect(await searching.call('use_tool', { tool_name: name })).toContain('There is no tool')
    }
    expect(await searching.call('search_tool', { query: 'drop fetch read' })).not.toMatch(
      /db__drop|web__fetch/,
    )
    expect([fixtures.db!.events('tools/call'), fixtures.web!.events('tools/call')]).toEqual([[], []])
    await Promise.all([claude.call('web__fetch'), codex.call('db__read')])
    expect([fixtures.db!.events('tools/call').length, fixtures.web!.events('tools/call').length]).toEqual([
      1, 1,
    ])
    expect(world.toolIds()).toEqual(['db__read', 'db__drop', 'web__fetch'])

    for (const { heard } of [claude, codex, single]) heard.length = 0
    await sandbox.json('profile', 'add', 'work', 'server:db')
    await sandbox.json('profile', 'drop', 'work', 'server:web')
    await world.run('profiles.edit', { profile: 'review', add: ['tool:db__d*'] })
    await until(() => [claude, codex, single].every(({ heard }) => heard.includes(listChanged)))
    expect(await claude.names()).toEqual(['db__read', 'db__drop'])
    expect(await codex.names()).toEqual(['db__read', 'db__drop'])
    expect(await single.names()).toEqual(['read', 'drop'])
    expect(await claude.call('web__fetch')).toContain('not in the profile')
    expect([fixtures.db!.starts(), fixtures.web!.starts()]).toEqual([1, 1])
  })

  it("puts `connect --profile` before the project's, and gives nothing for one that is missing", async () => {
    const world = await withGateway({ db: {}, web: {}, off: {} })
    const { sandbox, run } = world
    await create(world, { here: ['server:db', 'server:off'], named: ['server:web'] })
    await run('servers.setEnabled', { server: 'off', enabled: false })
    await sandbox.json('profile', 'use', 'here', '--here')
    const at = (wish: object) => joinGateway(sandbox, { tools: 'all', transport: 'http', ...wish })
    const named = await at({ transport: 'stdio', profile: 'named' })
    const inside = await at({ folder: sandbox.write('project/src', {}) })
    expect(await named.names()).toEqual(['web__echo'])
    expect(await inside.names()).toEqual(['db__echo'])
    expect(await (await at({ folder: sandbox.write('other', {}) })).names()).toEqual([
      'db__echo',
      'web__echo',
    ])

    expect(await sandbox.run('connect', '--profile', 'typo')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('There is no profile `typo`.'),
    })
    await run('profiles.remove', { profile: 'named' })
    expect(await named.names()).toEqual([])
    expect(await named.call('web__echo')).toContain('There is no profile `named`.')

    sandbox.write(sandbox.gatehouse, { 'profiles.json': '{ "version": 1, ' })
    await run('host.refresh', {})
    expect(await inside.names()).toEqual([])
    expect(await inside.call('db__echo')).toContain('profiles.json cannot be read')
  })
})

it('refuses bad input, and changes nothing', async () => {
  const world = await withGateway({ db: {} })
  const { sandbox, run } = world
  await create(world, { work: ['server:db'] })
  await run('profiles.use', { profile: 'work', agent: 'claude' })
  const before = sandbox.read(join(sandbox.gatehouse, 'profiles.json'))
  const edit = (change: object) => () => run('profiles.edit', { profile: 'work', ...change })
  for (const [command, cause] of [
    [() => run('profiles.create', { profile: 'work' }), 'already a profile'],
    [() => run('profiles.create', { profile: 'none' }), 'cannot be the name'],
    [() => run('profiles.create', { profile: '../x' }), 'cannot be the name'],
    [() => run('profiles.remove', { profile: 'work' }), 'The agent `claude` uses it.'],
    [() => run('profiles.use', { profile: 'typo' }), 'no profile `typo`'],
    [() => run('profiles.use', { profile: 'work', agent: 'clyde' }), 'no agent `clyde`'],
    [() => run('profiles.use', { profile: 'work', project: sandbox.home }), 'is not a project'],
    [edit({ add: ['db'] }), 'not an item'],
    [edit({ add: ['tool:db__a', 'server:typo'] }), 'no server named `typo`'],
    [edit({ add: ['plugin:typo'] }), 'no plugin `typo`'],
    [edit({ add: ['tool:echo'] }), 'can match no tool'],
    [edit({ drop: ['server:db', 'tool:db__a'] }), 'has no `tool:db__a`'],
  ] as const)
    await expect(command()).rejects.toThrow(cause)
  expect(sandbox.read(join(sandbox.gatehouse, 'profiles.json'))).toBe(before)
  expect(await sandbox.json('profile', 'list')).toEqual([
    { name: 'work', items: ['server:db'], usedBy: [{ agent: 'claude' }] },
  ])
})

it('lets nothing through, and says so, after a slip in a file of rules or profiles', async () => {
  const sandbox = createSandbox()
  const homes = await findHomes(sandbox.env)
  const profiles = [{ name: 'work', items: [] }]
  const rule = { pattern: 'db__*', decision: 'deny' }
  const slips = [
    [policyStore, { Rules: [rule] }, 'Rules'],
    [policyStore, { rules: [{ ...rule, agent: 'Claude' }] }, '`rules.0.agent` should be the id'],
    [policyStore, { rules: [{ ...rule, pattern: 'db__* ' }] }, 'can match no tool'],
    [profileStore, { profiles, use: [] }, '"use"'],
    [profileStore, { profiles: [...profiles, ...profiles] }, 'has a name twice'],
    [profileStore, { profiles, uses: [{ profile: 'work', agent: ' claude' }] }, 'should be the id'],
    [profileStore, { profiles, uses: [{ profile: 'work', project: `${sandbox.project}/` }] }, 'a full path'],
  ] as const
  for (const [store, content, cause] of slips) {
    sandbox.write(sandbox.gatehouse, { [basename(store(homes).file)]: { version: 1, ...content } })
    await expect(store(homes).read()).rejects.toThrow(cause)
  }
  expect((await sandbox.run('profile', 'list')).stdout).toMatch(/^Nothing is let through for anyone/)
  expect(await sandbox.run('tool', 'policy')).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining('can match no tool'),
  })
})

describe('plugins', () => {
  async function withTide() {
    const sandbox = createSandbox()
    const tide = fullPlugin(sandbox, 'tide')
    const host = await startHost(sandbox, { role: 'one-shot' })
    await host.run('plugins.install', { plugin: sandbox.write('tide', tide.files) })
    await host.allow('tide')
    await create(host, { with: ['plugin:tide'], without: [] })
    await host.run('agents.connect', { agent: 'claude' })
    return { sandbox, tide, ...host }
  }

  it("runs a hook only where the caller's profile names its plugin", async () => {
    const { sandbox, tide, run } = await withTide()
    const view = viewNamed(sandbox, 'tide')
    const [line] = hookLinesIn(sandbox, view)
    const runs = async (env: object = {}) => {
      rmSync(tide.marker, { force: true })
      const { exitCode, stderr } = await startHook(sandbox, line!, {
        env: { CLAUDE_PLUGIN_ROOT: view, ...env },
      })
      return exitCode === 0 ? existsSync(tide.marker) : stderr
    }
    expect(await runs()).toBe(true)
    await run('profiles.use', { profile: 'without', agent: 'claude' })
    expect([await runs(), await runs({ GROK_PLUGIN_ROOT: view })]).toEqual([false, true])
    await run('profiles.use', { profile: 'with', project: sandbox.project })
    expect([await runs(), await runs({ CLAUDE_PROJECT_DIR: sandbox.home })]).toEqual([true, false])
    sandbox.write(sandbox.gatehouse, { 'profiles.json': { version: 1, uses: [{ profile: 'gone' }] } })
    expect(await runs()).toContain('There is no profile `gone`.')
  })

  it("writes each agent's switches into the project, and gives its files back as they were", async () => {
    const { sandbox, run, host } = await withTide()
    const own = '{\r\n  // Mine.\r\n  "model": "small"\r\n}\r\n'
    sandbox.write('project', { '.claude/settings.local.json': own })
    for (const agent of ['codex', 'grok']) await run('agents.connect', { agent })
    const files = () =>
      ['.claude/settings.local.json', '.codex/config.toml', '.grok/config.toml'].map((file) =>
        sandbox.read(`project/${file}`),
      )

    await run('profiles.use', { profile: 'without', project: sandbox.project })
    expect(files()).toEqual([
      expect.stringContaining('"tide@gatehouse": false'),
      expect.stringContaining('enabled = false'),
      expect.stringMatching(/disabled = .*\/tide"/),
    ])
    await run('profiles.use', { profile: 'without' })
    await run('profiles.use', { profile: 'with', project: sandbox.project })
    expect(files()).toEqual([expect.stringContaining('"tide@gatehouse": true'), '', ''])
    expect(sandbox.read(join(sandbox.home, '.claude/settings.json'))).not.toContain('tide@gatehouse')
    expect(host.workspace.status.profileLimits.map(({ agent }) => agent)).toEqual(['grok', 'codex'])

    await run('agents.disconnect', { agent: 'claude' })
    expect(files()).toEqual([own, '', ''])
    expect(existsSync(sandbox.path('project/.codex'))).toBe(false)
  })

  it("leaves off what the user switched off, and follows no link in a project's files", async () => {
    const { sandbox, run, host } = await withTide()
    const off = JSON.stringify({ enabledPlugins: { 'tide@gatehouse': false } })
    sandbox.write('project', { '.claude/settings.local.json': off })
    await run('profiles.use', { profile: 'without' })
    await run('profiles.use', { profile: 'with', project: sandbox.project })
    expect(sandbox.read('project/.claude/settings.local.json')).toBe(off)

    const linked = sandbox.write('linked', {})
    symlinkSync(sandbox.write('elsewhere', {}), join(linked, '.claude'))
    await run('profiles.use', { profile: 'with', project: linked })
    expect(existsSync(sandbox.path('elsewhere/settings.local.json'))).toBe(false)
    expect(host.workspace.status.agents.find(({ id }) => id === 'claude')?.problem?.message).toContain(
      'behind a link',
    )
  })
})
