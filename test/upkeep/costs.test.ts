import { describe, expect, it } from 'vitest'
import type { Activity } from '#shared/activity.ts'
import type { Costs } from '#shared/costs.ts'
import { withGateway } from '../gateway/world.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'

const day = 86_400_000
const wordy = (name: string, length: number) => ({
  name,
  description: 'x'.repeat(length),
  inputSchema: { type: 'object' },
})
const byId = <Item extends { id: string }>(items: Item[], id: string) => items.find((item) => item.id === id)!

describe('the estimate of tokens', () => {
  it('follows what the gateway really lists for each agent, through switches, rules, profiles and search', async () => {
    const { sandbox, run } = await withGateway({
      db: { tools: [wordy('read', 4000), wordy('drop', 8000)], instructions: 'y'.repeat(2000) },
      web: { tools: [wordy('fetch', 16_000)] },
    })
    await run('agents.connect', { agent: 'claude', tools: 'all' })
    await run('agents.connect', { agent: 'codex', tools: 'search' })
    const estimate = () => run('costs.estimate', { discover: true })
    async function expectAsListed(agent: string, tools: 'all' | 'search', about: number) {
      const { client, leave } = await joinGateway(sandbox, { agent, tools, transport: 'http' })
      const listed = JSON.stringify((await client.listTools()).tools) + (client.getInstructions() ?? '')
      await leave()
      const { tokens } = byId((await estimate()).agents, agent)
      expect(Math.abs(tokens - listed.length / 4)).toBeLessThan(20)
      expect(Math.abs(tokens - about)).toBeLessThan(300)
    }

    await expectAsListed('claude', 'all', 7500)
    await expectAsListed('codex', 'search', 700)
    await run('tools.setRule', { pattern: 'db__drop', decision: 'deny', agent: 'claude' })
    await expectAsListed('claude', 'all', 5500)
    expect(byId((await estimate()).servers, 'db').tokens).toBeGreaterThan(3500)
    await run('tools.setEnabled', { tool: 'db__read', enabled: false })
    await expectAsListed('claude', 'all', 4500)

    await run('profiles.create', { profile: 'surf' })
    await run('profiles.edit', { profile: 'surf', add: ['server:web'] })
    await run('profiles.use', { profile: 'surf', agent: 'claude' })
    await expectAsListed('claude', 'all', 4000)
    const { profiles, servers } = await estimate()
    expect(profiles).toMatchObject([{ id: 'surf', tokens: byId(servers, 'web').tokens }])
    expect(profiles[0]!.searchTokens).toBeLessThan(300)
  })

  it('counts the descriptions of what a plugin may run, for the agents that load that kind', async () => {
    const sandbox = createSandbox()
    const document = (length: number, more = '') =>
      `---\ndescription: ${'x'.repeat(length)}\n${more}---\n${'Body. '.repeat(5000)}`
    const plugin = sandbox.write('tide', {
      'plugin.json': { name: 'tide' },
      'skills/a/SKILL.md': document(397),
      'skills/b/SKILL.md': document(900, 'disable-model-invocation: true\n'),
      'agents/c.md': document(796),
    })
    const { run, allow, setSwitch } = await startHost(sandbox)
    await run('plugins.install', { plugin })
    for (const agent of ['claude', 'codex']) await run('agents.connect', { agent, tools: 'each' })
    const tokens = async () => {
      const { plugins, agents } = await run('costs.estimate', {})
      return [plugins[0]!.tokens, byId(agents, 'claude').tokens, byId(agents, 'codex').tokens]
    }
    expect(await tokens()).toEqual([0, 0, 0])
    await allow('tide')
    expect(await tokens()).toEqual([300, 300, 100])
    await setSwitch('tide', { kind: 'skills', name: 'a' }, false)
    expect(await tokens()).toEqual([200, 200, 0])
  })
})

describe('what has gone unused', () => {
  const call = (subject: string, daysAgo: number, more = {}): Activity => ({
    at: Date.now() - daysAgo * day,
    kind: 'call',
    agent: 'Claude Code',
    subject,
    outcome: 'ok',
    ...more,
  })
  const logOf = (entries: Activity[]) => ({
    'activity.log': entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''),
  })
  const states = (costs: Costs['plugins']) =>
    Object.fromEntries(costs.map(({ id, usage }) => [id, usage.state]))

  it('is claimed only for what Activity sees, and only for the time that it covers', async () => {
    const sandbox = createSandbox()
    const behaviours = {
      busy: { tools: ['read', 'drop'] },
      idle: {},
      prompting: { capabilities: { prompts: {} } },
      broken: {},
    }
    const servers = Object.entries(behaviours).map(([name, behaviour]) => [
      name,
      fixture(sandbox, name, behaviour).entry,
    ])
    sandbox.configure({
      mcp_servers: { ...Object.fromEntries(servers), broken: { command: 'no-such-program' } },
    })
    const { run } = await startHost(sandbox)
    const estimate = (days = 30) => run('costs.estimate', { days, discover: true })
    expect(Object.values(states((await estimate()).servers))).toEqual(Array(4).fill('unknown'))

    const log = [call('idle__echo', 40), call('busy__read', 2), call('idle__echo', 1, { agent: 'Window' })]
    sandbox.write(sandbox.gatehouse, logOf(log))
    const month = await estimate()
    expect(states(month.servers)).toEqual({
      busy: 'used',
      idle: 'unused',
      prompting: 'unknown',
      broken: 'unknown',
    })
    expect(byId(month.servers, 'busy').unusedTools).toMatchObject([{ id: 'busy__drop' }])
    expect(byId(month.servers, 'broken').uncounted).toEqual(['broken'])
    expect(await estimate(90)).toMatchObject({ since: log[0]!.at })
    expect(states((await estimate(90)).servers).idle).toBe('used')

    const { stdout } = await sandbox.run('cost')
    expect(stdout).toContain('These are estimates, at four characters to a token.')
    expect(stdout).toContain(
      '  gatehouse mcp disable idle\n  gatehouse tool disable busy__drop prompting__echo',
    )

    // Grok starts the servers of its config by itself.
    sandbox.write(sandbox.grok, { 'auth.json': {} })
    await run('host.refresh', {})
    expect(byId((await estimate()).servers, 'idle')).toMatchObject({
      usage: { state: 'unknown', reason: expect.stringContaining('Grok Build loads it by itself') },
      unusedTools: [],
    })
  })

  it('is never claimed for a plugin with skills, nor for the time before a plugin came', async () => {
    const sandbox = createSandbox()
    sandbox.write(
      sandbox.gatehouse,
      logOf([call('other__echo', 10), call('Stop', 1, { kind: 'hook', plugin: 'fired@direct' })]),
    )
    const { run, allow } = await startHost(sandbox)
    const began = Date.now()
    for (const name of ['skilled', 'silent', 'fired']) {
      const files =
        name === 'skilled'
          ? skillPlugin(name)
          : { 'plugin.json': { name }, 'hooks/hooks.json': hooks({ Stop: 'true' }) }
      await run('plugins.install', { plugin: sandbox.write(name, files) })
      await allow(name)
    }
    const { plugins } = await run('costs.estimate', { days: 30 })
    expect(states(plugins)).toEqual({
      'skilled@direct': 'unknown',
      'silent@direct': 'unused',
      'fired@direct': 'used',
    })
    expect((byId(plugins, 'silent@direct').usage as { since: number }).since).toBeGreaterThanOrEqual(began)
  })
})
