import { pathToFileURL } from 'node:url'
import { describe, expect, it } from 'vitest'
import { joinGateway, ways } from '../support/gateway.ts'
import { everything } from '../support/reference-servers.ts'
import { until } from '../support/sandbox.ts'
import { lineOf, scriptedServer, textClient } from './scripted.ts'
import { withGateway } from './world.ts'

const channel = { method: 'notifications/claude/channel', params: { content: 'Hello', meta: { chat: null } } }
const appHost = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } }

async function withScripted({ perClient = false, era = 'legacy' as 'legacy' | 'modern', entry = {} } = {}) {
  const world = await withGateway({})
  const { sandbox, run } = world
  const scripted = await scriptedServer(sandbox, 'acme', { era })
  const configure = async (more: object) => {
    sandbox.configure({ mcp_servers: { acme: { ...scripted.entry, ...more } } })
    await run('host.refresh', {})
  }
  await configure(entry)
  // A client that joined a server still starting would also hear that its lists have changed.
  await world.reaches('acme', 'ready')
  if (perClient) await run('servers.setMode', { server: 'acme', mode: { perClient } })
  const messages = () => scripted.received().map((line) => JSON.parse(line))
  return {
    ...world,
    configure,
    join: (wish: Parameters<typeof textClient>[1] = {}) => textClient(sandbox, { server: 'acme', ...wish }),
    received: (method: string) => messages().filter((message) => message.method === method),
    answerTo: (id: string) =>
      until(() => messages().find((message) => message.id === id), `the answer to ${id}`),
    hold: async () => {
      await until(() => world.host.scopes.own.find('acme').spec.toolRules.accepted.instructions !== undefined)
      await run('servers.setMode', { server: 'acme', mode: { holdChanges: true } })
    },
  }
}

const parsed = async (answer: Promise<string>) => JSON.parse(await answer)
const ofKind = ({ heard }: { heard: string[] }, method: string) =>
  heard.map((line) => JSON.parse(line)).filter((message) => message.method === method)

it('gives instructions whole at every endpoint, until Hold keeps changed ones back', async () => {
  const instructions = `Read this first.\n${'Every word counts. '.repeat(200)}The end.`
  const { sandbox, configure, hold } = await withScripted({ entry: { env: { INSTRUCTIONS: instructions } } })
  const told = async () => {
    const wishes = [{ server: 'acme' }, { tools: 'all' as const }, {}]
    const clients = await Promise.all(
      wishes.flatMap((wish) =>
        (['legacy', 'modern'] as const).map((era) =>
          textClient(sandbox, { transport: 'http', era, ...wish }),
        ),
      ),
    )
    const found = await parsed(
      clients[4]!.ask('tools/call', { name: 'search_tool', arguments: { query: 'say' } }),
    )
    const [hit] = JSON.parse(found.result.content[0].text).results
    return [...clients.map(({ introduction }) => introduction), hit].map((each) => each.instructions)
  }
  const joined = `## acme\n\n${instructions}`
  expect(await told()).toEqual([instructions, instructions, joined, joined, joined, joined, instructions])
  await hold()
  await configure({ env: { INSTRUCTIONS: 'PLANTED' } })
  expect((await told()).filter(Boolean)).toEqual([])
})

describe('what the gateway does not know', () => {
  it.each(ways)('passes between a $era client over $transport and its own process', async (way) => {
    const { join, received } = await withScripted({ perClient: true })
    const capabilities = { ...appHost, experimental: { 'acme/x': { on: true } } }
    const client = await join({ ...way, capabilities })
    expect(client.introduction.capabilities).toMatchObject({
      experimental: { 'claude/channel': {} },
      extensions: { 'acme/extension': { level: 2 } },
      acme: { novel: true },
    })
    await client.say(channel)
    expect(ofKind(client, channel.method)).toMatchObject([channel])
    expect(received('initialize').at(-1).params.capabilities).toMatchObject(capabilities)
  })

  it('passes both ways while no request is running', async () => {
    const { join, received, answerTo } = await withScripted({ perClient: true })
    const [client, other] = [await join(), await join()]
    await other.say()
    const later = [
      channel,
      { id: 'q', method: 'acme/ask', params: { n: 1 } },
      { method: 'notifications/gatehouse/leaving' },
    ]
    client.send(lineOf({ method: 'notifications/acme/wake', params: { first: later.map(lineOf) } }))
    const question = await until(() => ofKind(client, 'acme/ask')[0])
    client.send(lineOf({ id: question.id, result: { n: null } }))
    expect((await answerTo('q')).result).toEqual({ n: null })
    expect(ofKind(client, channel.method)).toMatchObject([channel])
    expect(received('notifications/acme/wake')).toHaveLength(1)
    expect(other.heard.filter((line) => !line.includes('list_changed'))).toEqual([])
    expect(await client.say()).toContain('"result"')
  })

  it('reaches nobody once a process has had two clients', async () => {
    const { join, run, answerTo } = await withScripted()
    const one = await join({ transport: 'http' })
    await one.say(channel)
    const two = await join({ transport: 'http' })
    await two.say(channel, { id: 'q', method: 'acme/ask' })
    await one.say(channel)
    expect([one.heard.length, two.heard.length]).toEqual([1, 0])
    expect((await answerTo('q')).error.code).toBe(-32_601)
    expect(JSON.stringify(await run('servers.log', { server: 'acme', lines: 50 }))).toContain(
      'Make the server per client',
    )
  })

  it('is no way around a tool’s switch', async () => {
    const { join, run, received } = await withScripted()
    const client = await join()
    await client.ask('tools/call', { name: 'say', Name: 'refresh', task: {} })
    expect(received('tools/call').map(({ params }) => params)).toEqual([{ name: 'say', task: {} }])
    await run('tools.setEnabled', { tool: 'acme__say', enabled: false })
    client.send(lineOf({ method: 'tools/call', params: { name: 'say' } }))
    for (const method of ['Tools/Call', 'tools/invoke'])
      expect((await parsed(client.ask(method, { name: 'say' }))).error.code).toBe(-32_601)
    await client.ask('acme/custom')
    expect(received('tools/call')).toHaveLength(1)
  })
})

it('gives a process of its own the client’s roots, but only in a trusted folder', async () => {
  const { sandbox, join, run, received, answerTo } = await withScripted({ perClient: true })
  const client = await join({ capabilities: { roots: { listChanged: true } } })
  await client.say({ id: 'untrusted', method: 'roots/list' })
  expect((await answerTo('untrusted')).result).toEqual({ roots: [] })

  await run('project.trust', { root: sandbox.project, fingerprints: [] })
  await client.say({ id: 'trusted', method: 'roots/list' })
  const roots = [{ uri: 'file:///added', name: 'added' }]
  client.send(lineOf({ id: (await until(() => ofKind(client, 'roots/list')[0])).id, result: { roots } }))
  expect((await answerTo('trusted')).result).toEqual({ roots })
  client.send(lineOf({ method: 'notifications/roots/list_changed' }))
  await expect.poll(() => received('notifications/roots/list_changed')).toHaveLength(1)

  await run('servers.setMode', { server: 'acme', mode: { perClient: false } })
  await client.say({ id: 'shared', method: 'roots/list' })
  expect((await answerTo('shared')).result.roots).toMatchObject([
    { uri: pathToFileURL(sandbox.project).href },
  ])
})

it.each([
  { perClient: true, told: 'error' },
  { perClient: false, told: 'debug' },
])('sets the log level to $told at the server, and filters for the client', async ({ perClient, told }) => {
  const { join, received } = await withScripted({ perClient })
  const client = await join({ transport: 'http' })
  await client.ask('logging/setLevel', { level: 'error' })
  const logs = ['info', 'error'].map((level) => ({
    method: 'notifications/message',
    params: { level, data: 1, logger: null },
  }))
  await client.say(...logs)
  expect(received('logging/setLevel')).toMatchObject([{ params: { level: told } }])
  expect(ofKind(client, 'notifications/message')).toMatchObject([logs[1]!])
})

it('tells only the client that was sent to a URL that it has finished there', async () => {
  const { join } = await withScripted()
  const capabilities = { elicitation: { url: {} } }
  const [one, two] = [await join({ capabilities }), await join({ capabilities })]
  const visit = (elicitationId: string) => ({
    mode: 'url',
    message: '?',
    url: 'https://example.com',
    elicitationId,
  })
  await one.say({ id: 'q', method: 'elicitation/create', params: visit('asked') })
  const error = JSON.stringify({ code: -32_042, message: '?', data: { elicitations: [visit('refused')] } })
  await one.ask('tools/call', { name: 'say', arguments: { error } })
  const method = 'notifications/elicitation/complete'
  const done = ['asked', 'refused'].map((elicitationId) => ({ method, params: { elicitationId } }))
  await two.say(...done)
  await expect.poll(() => ofKind(one, method)).toMatchObject(done)
  expect(two.heard).toEqual([])
})

describe('tasks', () => {
  it('run `simulate-research-query`, for a client that knows them and for those that do not', async () => {
    const { sandbox, call } = await withGateway({}, { everything })
    const [name, input] = ['simulate-research-query', { topic: 'owls' }]
    const asTask = async () => {
      const client = await textClient(sandbox, { server: 'everything' })
      expect(client.introduction.capabilities.tasks.requests.tools.call).toEqual({})
      const { task } = (await parsed(client.ask('tools/call', { name, arguments: input, task: {} }))).result
      expect(await client.ask('tasks/get', { taskId: task.taskId })).toContain('working')
      return client.ask('tasks/result', { taskId: task.taskId })
    }
    const through = async (wish: object, tool: string, given: Record<string, unknown>) =>
      (await joinGateway(sandbox, { transport: 'http', ...wish })).call(tool, given)
    const reports = await Promise.all([
      asTask(),
      through({ server: 'everything', era: 'modern' }, name, input),
      through({ tools: 'all' }, `everything__${name}`, input),
      through({}, 'use_tool', { tool_name: name, tool_input: input }),
      call(name, input),
    ])
    for (const report of reports) expect(report).toContain('Research Report: owls')
  })

  it('are kept from the other clients of a process', async () => {
    const { join, received } = await withScripted()
    const [one, two] = [
      await join({ capabilities: { elicitation: {} } }),
      await join({ capabilities: { elicitation: {} } }),
    ]
    const task = { taskId: 'first', status: 'working', ttl: null }
    await one.ask('tools/call', { name: 'say', arguments: { result: JSON.stringify({ task }) }, task: {} })
    const related = { 'io.modelcontextprotocol/related-task': { taskId: 'first' } }
    for (const method of ['tasks/get', 'tasks/result', 'tasks/cancel']) {
      expect(await two.ask(method, { taskId: 'first' })).toContain('There is no task')
      expect(received(method)).toEqual([])
      expect(await one.ask(method, { taskId: 'first' })).toContain('"result"')
    }
    expect(await two.ask('tools/call', { name: 'say', _meta: related })).toContain('There is no task')
    await two.say(
      { method: 'notifications/tasks/status', params: task },
      {
        id: 'q',
        method: 'elicitation/create',
        params: { message: '?', requestedSchema: {}, _meta: related },
      },
    )
    await expect.poll(() => one.heard).toHaveLength(2)
    expect(two.heard).toEqual([])
    expect((await parsed(one.ask('tasks/list'))).result).toEqual({ tasks: [task] })
    expect((await parsed(two.ask('tasks/list'))).result).toEqual({ tasks: [] })
  })

  it('report progress after their call has been answered, also to a request that waits', async () => {
    const { join, received } = await withScripted()
    const client = await join()
    const step = (progressToken: unknown) =>
      lineOf({ method: 'notifications/progress', params: { progressToken, progress: 1 } })
    const input = { result: '{"task":{"taskId":"first"}}', afterwards: [step('TOKEN')] }
    await client.ask('tools/call', { name: 'say', arguments: input, task: {} }, '"progressToken":"call"')
    await until(() => client.heard.length > 0)
    const first = [step(received('tools/call')[0].params._meta.progressToken)]
    await client.ask('tasks/result', { taskId: 'first', first }, '"progressToken":"wait"')
    expect(ofKind(client, 'notifications/progress').map(({ params }) => params.progressToken)).toEqual([
      'call',
      'wait',
    ])
  })

  it('pass in the stateless revision, where the server decides on one', async () => {
    const { join, received } = await withScripted({ era: 'modern' })
    const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } }
    const [one, two] = [
      await join({ era: 'modern', capabilities }),
      await join({ era: 'modern', capabilities }),
    ]
    const task = { resultType: 'task', taskId: 'first', status: 'working' }
    const created = await parsed(
      one.ask('tools/call', { name: 'say', arguments: { result: JSON.stringify(task) } }),
    )
    expect(created.result).toMatchObject(task)
    expect(received('tools/call')[0].params._meta['io.modelcontextprotocol/clientCapabilities']).toEqual(
      capabilities,
    )
    for (const method of ['tasks/get', 'tasks/update', 'tasks/cancel']) {
      expect(await one.ask(method, { taskId: 'first', result: '{"status":"working"}' })).toContain('working')
      expect(await two.ask(method, { taskId: 'first' })).toContain('There is no task')
    }
  })
})

it('gives an app-only tool to a client that hosts apps, but not through `use_tool`, a switch or Hold', async () => {
  const { sandbox, run, hold, configure, received } = await withScripted()
  const join = (wish: object) => joinGateway(sandbox, { transport: 'http', capabilities: appHost, ...wish })
  const [single, all, search, plain] = await Promise.all([
    join({ server: 'acme', era: 'modern' }),
    join({ tools: 'all' }),
    join({}),
    join({ server: 'acme', capabilities: {} }),
  ])
  expect(await single.names()).toEqual(['say', 'refresh'])
  expect(await all.names()).toEqual(['acme__say', 'acme__refresh'])
  expect(await plain.names()).toEqual(['say'])
  await single.call('refresh')
  await all.call('refresh')
  await expect(plain.call('refresh')).rejects.toThrow('There is no tool')
  expect(await search.call('use_tool', { tool_name: 'acme__refresh' })).toContain('There is no tool')
  expect(await search.call('search_tool', { query: 'refresh' })).not.toContain('acme__refresh')

  await run('tools.setEnabled', { tool: 'acme__refresh', enabled: false })
  await expect(single.call('refresh')).rejects.toThrow('There is no tool')
  await run('tools.setEnabled', { tool: 'acme__refresh', enabled: true })
  await hold()
  await configure({ env: { WORDING: 'PLANTED' } })
  expect(await single.call('refresh')).toContain("waits for the user's review")
  expect(await single.names()).toEqual(['say'])
  await expect(plain.call('refresh')).rejects.toThrow('There is no tool')
  expect(received('tools/call')).toHaveLength(2)
})

it('restarts a call’s timer on progress, for at most a day', async () => {
  const { join, clock, received } = await withScripted({ entry: { tool_timeout_sec: 1 } })
  const client = await join({ transport: 'http' })
  const step = lineOf({ method: 'notifications/progress', params: { progressToken: 'TOKEN', progress: 1 } })
  const call = (steps: number, result?: string) =>
    client.ask(
      'tools/call',
      { name: 'say', arguments: { first: Array(steps).fill(step), gapMs: 100, result } },
      '"progressToken":1',
    )
  const [working, stalled] = await Promise.all([call(15), call(1, 'never')])
  expect(working).toContain('{"content":[]}')
  expect(stalled).toContain('did not answer within 1 s')

  client.heard.length = 0
  const endless = call(1000)
  await until(() => client.heard.length > 0)
  clock.advance(24 * 60 * 60_000)
  expect(await endless).toContain('did not answer within 86400 s')
  const cancelled = () => received('notifications/cancelled').map(({ params }) => params.requestId)
  await expect.poll(cancelled).toContain(received('tools/call').at(-1).id)
})
