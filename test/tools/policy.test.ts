import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { withAlwaysAllowed, withPreset } from '#main/tools/policy.ts'
import { decisions, ruleFor, type ToolRule, widensRules, withChange } from '#shared/tool-policy.ts'
import { withGateway } from '../gateway/world.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway, ways } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { until } from '../support/sandbox.ts'

const readOnly = { name: 'list', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }
const appOnly = { name: 'wipe', inputSchema: { type: 'object' }, _meta: { ui: { visibility: ['app'] } } }
const db = { tools: [readOnly, 'drop', appOnly] }
const canAsk = { capabilities: { elicitation: {} } }

function rules(...lines: string[]): ToolRule[] {
  return lines.map((line) => {
    const [pattern, decision, agent] = line.split(' ')
    return { pattern, decision, agent } as ToolRule
  })
}

describe('which rule decides', () => {
  it.each([
    ['none', [], undefined],
    ['an exact id over a longer pattern', ['db__drop allow', '*d*b*__*drop* deny'], 'allow'],
    ['the longer pattern', ['db__* deny', 'db__dr* ask', '* allow'], 'ask'],
    ["the agent's own", ['db__* deny', 'db__* allow claude'], 'allow'],
    ["never another agent's", ['db__* deny', 'db__drop allow codex'], 'deny'],
    ['the stricter of equals', ['db__d* allow', '*_drop deny'], 'deny'],
    ['no pattern whose pieces overlap', ['db__d*drop deny', '*drop*p deny'], undefined],
  ])('%s', (_name, lines, decision) => {
    for (const order of [lines, lines.toReversed()])
      expect(ruleFor(rules(...order), 'db__drop', 'claude')?.decision).toBe(decision)
  })

  it('calls every change a widening after which some call is treated more loosely', () => {
    const pattern = fc.constantFrom('*', 'a__*', 'a__x*', '*__x', '*x*', 'a__x', 'a__xy', 'b__x', 'b__*')
    const agent = fc.constantFrom(undefined, 'claude', 'codex')
    const change = fc.record({ pattern, agent, decision: fc.constantFrom(...decisions, 'unset' as const) })
    const looseness = (list: ToolRule[]) =>
      ['a__x', 'a__xy', 'a__z', 'b__x', 'c__z'].flatMap((id) =>
        [undefined, 'claude', 'codex'].map((who) =>
          decisions.indexOf(ruleFor(list, id, who)?.decision ?? 'allow'),
        ),
      )
    fc.assert(
      fc.property(fc.array(change, { maxLength: 6 }), change, (history, last) => {
        const before = history.reduce<ToolRule[]>(withChange, [])
        const after = withChange(before, last)
        const isLooser = looseness(after).some((level, at) => level > looseness(before)[at]!)
        if (isLooser) expect(widensRules(before, after)).toBe(true)
        if (last.decision === 'deny') expect(widensRules(before, after)).toBe(false)
      }),
      { seed: 15, numRuns: 3000 },
    )
  })
})

describe('a preset, or the answer always', () => {
  const tools = ['list', 'secret', 'rm'].map((name) => ({
    id: `db__${name}`,
    readOnly: name !== 'rm',
  })) as any[]
  const decided = (list: ToolRule[], agent?: string) =>
    tools.map(({ id }) => ruleFor(list, id, agent)?.decision)

  it('loosens no limit that was meant otherwise', () => {
    const before = rules('*secret* deny', '*rm deny', '* deny codex', 'db__* ask')
    const after = withPreset(before, 'db', tools, 'ask-before-writes')
    expect(decided(after)).toEqual(['allow', 'deny', 'deny'])
    expect(decided(after, 'codex')).toEqual(['deny', 'deny', 'deny'])
    expect(decided(withPreset(rules('db__list deny'), 'db', tools, 'read-only'))).toEqual([
      'deny',
      'allow',
      'deny',
    ])
    expect(withPreset(rules('db__list deny'), 'db', tools, 'none')).toEqual([])
  })

  it("keeps another agent's rule, and one that was set while the question waited", () => {
    const [asking] = rules('db__* ask') as [ToolRule]
    const after = withAlwaysAllowed(rules('db__* ask', 'db__* deny codex'), tools[0], asking)
    expect([decided(after, 'claude')[0], decided(after, 'codex')[0]]).toEqual(['allow', 'deny'])
    const overtaken = rules('db__* ask', 'db__list deny')
    expect(withAlwaysAllowed(overtaken, tools[0], asking)).toEqual(overtaken)
  })
})

describe('a denied tool', () => {
  it('stays denied when a plugin with a server of the same name goes', async () => {
    const sandbox = createSandbox()
    for (const name of ['alpha', 'tide']) {
      const files = {
        '.claude-plugin/plugin.json': { name },
        '.mcp.json': { mcpServers: { db: fixture(sandbox, name).entry } },
      }
      await sandbox.json('plugin', 'install', sandbox.write(name, files))
      await sandbox.json('plugin', 'enable', name)
      await sandbox.json('plugin', 'trust', name, '--yes')
    }
    const { id } = (await sandbox.json('tool', 'list')).find((tool: any) => tool.id !== 'db__echo')
    await sandbox.json('tool', 'policy', id, 'deny')
    expect((await sandbox.run('tool', 'call', 'db__echo')).exitCode).toBe(0)
    await sandbox.json('plugin', 'disable', id.startsWith('tide') ? 'alpha' : 'tide')
    expect((await sandbox.run('tool', 'call', 'db__echo')).stderr).toContain(`rule \`${id}\``)
  })

  it('is neither listed nor called, by any route, until its rule goes', async () => {
    const { sandbox, fixtures, run, call, reaches } = await withGateway({ db })
    await reaches('db', 'ready')
    const hostsApps = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [] } } }
    const all = await joinGateway(sandbox, { tools: 'all', capabilities: hostsApps })
    const single = await joinGateway(sandbox, { server: 'db', transport: 'http' })
    const search = await joinGateway(sandbox, { tools: 'search', era: 'modern' })
    const routes = [
      () => all.call('db__drop'),
      () => all.call('drop'),
      () => all.call('db__wipe'),
      () => single.call('drop'),
      () => search.call('use_tool', { tool_name: 'db__drop' }),
      () => search.call('use_tool', { tool_name: 'drop' }),
      () => call('db__drop'),
      () => call('drop'),
      () => sandbox.run('tool', 'call', 'db__drop'),
    ]
    const callAll = async () => {
      for (const route of routes) await Promise.allSettled([route()])
      return fixtures.db!.events('tools/call').length
    }

    await sandbox.json('tool', 'preset', 'db', 'read-only')
    expect(await callAll()).toBe(0)
    expect([await all.names(), await single.names()]).toEqual([['db__list'], ['list']])
    expect(await search.call('search_tool', { query: 'drop' })).not.toContain('db__drop')
    expect(await all.call('db__drop')).toBe("The tool `db__drop` is denied by the user's rule `db__*`.")
    expect(all.heard).toContain('notifications/tools/list_changed')

    await run('tools.setRule', { pattern: 'db__*', decision: 'unset' })
    expect(await callAll()).toBe(routes.length)
  })

  it('can be denied to one agent, and stays off where the administrator has disabled it', async () => {
    const { sandbox, run } = await withGateway({ db })
    sandbox.write(sandbox.grok, { 'requirements.toml': '[disabled_mcp_tools]\ndb = ["list"]\n' })
    await run('tools.setRule', { pattern: 'db__list', decision: 'allow' })
    await run('tools.setRule', { pattern: 'db__drop', decision: 'deny', agent: 'claude' })
    const namesFor = async (wish: object) => (await joinGateway(sandbox, { tools: 'all', ...wish })).names()
    expect(await namesFor({ agent: 'claude' })).toEqual([])
    expect(await namesFor({ name: 'claude-code' })).toEqual([])
    expect(await namesFor({ agent: 'codex' })).toEqual(['db__drop'])
  })

  it('stays uncalled while the rules cannot be read', async () => {
    const { sandbox, call, host } = await withGateway({ db })
    sandbox.write(sandbox.gatehouse, { 'tool-policy.json': '{"version": 1, "rules": [{' })
    await host.refresh()
    await expect(call('db__drop')).rejects.toThrow('tool-policy.json cannot be read')
  })
})

describe('a tool to ask about', () => {
  it.each(ways)('is asked about in the agent ($transport, $era)', async (way) => {
    const { sandbox, fixtures, run, host } = await withGateway({ db })
    await run('tools.applyPreset', { server: 'db', preset: 'ask-before-writes' })
    const { client, call } = await joinGateway(sandbox, { ...way, ...canAsk, tools: 'all' })
    const questions: string[] = []
    const replies = [{ action: 'decline' }, { action: 'accept', content: { answer: 'once' } }]
    client.setRequestHandler('elicitation/create', ({ params }) => {
      questions.push(params.message)
      return (replies.shift() ?? { action: 'accept', content: { answer: 'always' } }) as any
    })
    const drop = () => call('db__drop', { message: 'users\u202E' })

    expect(await call('db__list')).toBe('list: ')
    expect(await drop()).toBe('The user did not allow this call of `db__drop`.')
    expect(questions[0]).toMatch(/test-agent.* to call db__drop.*"message": "users⟨U\+202E⟩"/s)
    for (let calls = 0; calls < 3; calls++) expect(await drop()).toBe('drop: users\u202E')
    expect([questions.length, fixtures.db!.events('tools/call').length]).toEqual([3, 4])

    await host.activity.flush()
    const entries = await run('activity.list', { limit: 20 })
    expect(entries.filter(({ subject }) => subject === 'db__drop').map(({ detail }) => detail)).toEqual([
      undefined,
      'Asked: Always allow',
      'Tool rule',
      'Asked: Allow once',
      'The user did not allow this call of `db__drop`.',
    ])
    await host.refresh()
    expect(host.workspace.status.grantNotices).toMatchObject([
      { subject: 'db__drop', agent: 'Answer in test-agent' },
    ])
  })

  it('is allowed for one connection and no other, and not by an empty acceptance', async () => {
    const { sandbox, run } = await withGateway({ db })
    await run('tools.setRule', { pattern: 'db__drop', decision: 'ask' })
    const answering = async (...contents: object[]) => {
      const agent = await joinGateway(sandbox, { ...canAsk, tools: 'all' })
      agent.client.setRequestHandler('elicitation/create', () => ({
        action: 'accept',
        content: contents.shift() as any,
      }))
      return agent
    }
    const [first, second] = [await answering({ answer: 'connection' }), await answering({})]
    expect([await first.call('db__drop'), await first.call('db__drop')]).toEqual(['drop: ', 'drop: '])
    expect(await second.call('db__drop')).toContain('did not allow')
  })

  it('is asked about once where its server asks a question of its own', async () => {
    const asking = {
      command: process.execPath,
      args: [join(import.meta.dirname, '../gateway/asking-server.mjs')],
    }
    const { sandbox, run } = await withGateway({}, { asking })
    await run('tools.setRule', { pattern: 'asking__*', decision: 'ask' })
    const { client, call } = await joinGateway(sandbox, { ...canAsk, server: 'asking', era: 'modern' })
    let questions = 0
    client.setRequestHandler('elicitation/create', () => {
      questions++
      return { action: 'accept', content: { answer: 'once', colour: 'teal' } }
    })
    expect([await call('ask'), questions]).toEqual(['You chose teal', 2])
  })

  it('is refused with nobody to ask, after two minutes, and if it is denied meanwhile', async () => {
    const { sandbox, fixtures, run, host, clock } = await withGateway({ db })
    await run('tools.setRule', { pattern: 'db__drop', decision: 'ask' })
    const { call } = await joinGateway(sandbox, { tools: 'all' })
    expect(await call('db__drop')).toContain('there is nobody to ask')
    expect((await sandbox.run('tool', 'call', 'db__drop')).stderr).toContain('there is nobody to ask')

    host.approvals.showWindow = () => {}
    const overtaken = call('db__drop')
    const waiting = await until(() => host.approvals.waiting()[0])
    await run('tools.setRule', { pattern: 'db__drop', decision: 'deny' })
    host.approvals.answer(waiting.id, 'always')
    expect(await overtaken).toContain('denied')

    await run('tools.setRule', { pattern: 'db__drop', decision: 'ask' })
    const unanswered = call('db__drop')
    const { id } = await until(() => host.approvals.waiting()[0])
    await expect(run('desktop.answerCall', { id, answer: 'once' })).rejects.toThrow('no command')
    clock.advance(120_000)
    expect(await unanswered).toContain('nobody answered within two minutes')
    expect(host.approvals.waiting()).toEqual([])
    expect(fixtures.db!.events('tools/call')).toEqual([])
  })
})

it('the command needs consent to widen a rule, tells the window of it, and refuses a rule that is void', async () => {
  const { sandbox, host } = await withGateway({ db })
  const policy = (...args: string[]) => sandbox.run('tool', 'policy', ...args)
  expect(await policy('db__*', 'deny')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('heeds no rule'),
  })
  for (const args of [
    ['db__drop', 'ask'],
    ['db__*', 'unset'],
  ])
    expect(await policy(...args)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--yes') })
  for (const args of [
    ['drop', 'deny'],
    ['db__dr?p', 'deny'],
    ['db__*'],
    ['db__*', 'deny', '--agent', 'clod'],
  ])
    expect((await policy(...args)).exitCode).toBe(2)
  expect((await policy('dbb__drop', 'deny')).stderr).toContain('no server here has a tool')
  expect(host.workspace.status.grantNotices).toEqual([])

  await policy('db__drop', 'allow', '--agent', 'claude', '--yes')
  expect(await sandbox.json('tool', 'policy')).toEqual(
    rules('dbb__drop deny', 'db__drop allow claude', 'db__* deny'),
  )
  expect(host.workspace.status.grantNotices).toMatchObject([{ subject: 'db__drop', detail: 'Tool rule' }])
})
