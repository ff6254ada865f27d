import { createServer } from 'node:http'
import { join } from 'node:path'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { describe, expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { listen } from '../support/http-server.ts'
import { modernServer } from '../support/modern-server.mjs'
import { everything, startEverythingOverHttp } from '../support/reference-servers.ts'
import { until } from '../support/sandbox.ts'

async function ready(behaviour: object, settings: object = {}) {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas', behaviour)
  sandbox.configure({ mcp_servers: { atlas: { ...atlas.entry, ...settings } } })
  const host = await startHost(sandbox)
  return { sandbox, atlas, connection: await host.reaches('atlas', 'ready'), ...host }
}

describe('revisions', () => {
  it.each(['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'])(
    'speaks %s, with one process',
    async (protocolVersion) => {
      const { atlas, connection, call } = await ready({ protocolVersion })
      expect([connection.protocolVersion, await call('echo'), atlas.starts()]).toEqual([
        protocolVersion,
        'echo: ',
        1,
      ])
    },
  )

  it('speaks 2026-07-28 over stdio and HTTP, and hears of changed tools', async () => {
    const sandbox = createSandbox()
    const { port } = await listen(sandbox, createServer(toNodeHandler(createMcpHandler(modernServer))))
    const local = {
      command: process.execPath,
      args: [join(import.meta.dirname, '../support/modern-server.mjs')],
    }
    sandbox.configure({ mcp_servers: { local, remote: { url: `http://127.0.0.1:${port}/mcp` } } })
    const { reaches, call, toolIds } = await startHost(sandbox)
    for (const name of ['local', 'remote']) {
      expect((await reaches(name, 'ready')).protocolVersion).toBe('2026-07-28')
      expect(await call(`${name}__hello`)).toBe('Hello')
    }
    await call('local__grow')
    await expect.poll(toolIds).toContain('local__grown')
  })

  it('falls back to the legacy SSE transport', async () => {
    const sandbox = createSandbox()
    sandbox.configure({ mcp_servers: { old: { url: await startEverythingOverHttp(sandbox, 'sse') } } })
    const { call } = await startHost(sandbox)
    expect(await call('old__echo', { message: 'still here' })).toBe('Echo: still here')
  })
})

describe('listing tools', () => {
  it('follows every cursor, even an empty one, and drops repeated tools', async () => {
    const pages = {
      first: { tools: ['a'], nextCursor: '' },
      '': { tools: ['b', 'a'], nextCursor: 'c' },
      c: { tools: ['c'], nextCursor: null },
    }
    expect((await ready({ pages })).toolIds()).toEqual(['atlas__a', 'atlas__b', 'atlas__c'])
  })

  it('stops at a cursor that repeats, and says so', async () => {
    const pages = {
      first: { tools: ['a'], nextCursor: 'x' },
      x: { tools: ['b'], nextCursor: 'y' },
      y: { tools: ['c'], nextCursor: 'x' },
    }
    const { toolIds, connection } = await ready({ pages })
    expect(toolIds()).toEqual(['atlas__a', 'atlas__b', 'atlas__c'])
    expect(connection.warnings).toEqual([expect.stringContaining('repeats a page')])
  })

  it('loses no good tool to a bad one', async () => {
    const tools = [
      'good',
      null,
      { description: 'nameless' },
      { name: 'scalar', inputSchema: { type: 'string' } },
      { name: 'schemaless', description: null },
      { name: 'odd', inputSchema: {}, annotations: 5, outputSchema: 'no' },
      {
        name: 'strict',
        inputSchema: {},
        outputSchema: { type: 'object', required: ['x'], properties: { x: { $ref: '#/nowhere' } } },
      },
    ]
    const { toolIds, connection, call } = await ready({ tools })
    expect(toolIds()).toEqual(['atlas__good', 'atlas__schemaless', 'atlas__odd', 'atlas__strict'])
    expect(connection.warnings).toEqual([
      expect.stringContaining('without a name'),
      expect.stringContaining('`scalar`'),
    ])
    expect(await call('strict')).toBe('strict: ')
  })

  it('turns 100 notifications into one push and at most two lists', async () => {
    const { atlas, host, call, batches, toolIds } = await ready({ tools: ['change'] })
    // Taking its first list as the accepted one is a push of its own.
    await until(() => host.supervisor.all()[0]?.spec.toolRules.accepted.tools)
    host.feed.flush()
    batches.length = 0
    await call('change', { to: ['change', 'fresh'], times: 100 })
    await expect.poll(toolIds).toEqual(['atlas__change', 'atlas__fresh'])
    await call('fresh')
    host.feed.flush()
    expect(batches.flat().filter(({ kind }) => kind === 'tools')).toMatchObject([
      { tools: [{}, { name: 'fresh' }] },
    ])
    await host.stop()
    expect(atlas.events('tools/list').length - 1).toBeLessThanOrEqual(2)
  })

  it('keeps its tools when it announces resources that it cannot list', async () => {
    const { run, toolIds } = await ready({ capabilities: { resources: {}, prompts: {} } })
    expect(await run('servers.resources', { server: 'atlas' })).toEqual([])
    expect(await run('servers.prompts', { server: 'atlas' })).toEqual([])
    expect(toolIds()).toEqual(['atlas__echo'])
  })
})

describe('during a call', () => {
  it('passes progress on', async () => {
    const { call } = await ready({ tools: ['progress'] })
    const seen: unknown[] = []
    await call('progress', {}, { progress: (progress) => seen.push(progress) })
    expect(seen).toEqual([{ message: 'Half way', fraction: 0.5 }])
  })

  it('tells the server of a cancellation', async () => {
    const { atlas, call } = await ready({ tools: ['wait'] })
    const abort = new AbortController()
    const waiting = call('wait', {}, { signal: abort.signal })
    await until(() => atlas.events('tools/call').length === 1)
    abort.abort()
    await expect(waiting).rejects.toMatchObject({ code: 'cancelled' })
    await until(() => atlas.events('notifications/cancelled').length === 1)
  })

  it("ends at the tool's own timeout", async () => {
    const { call, server } = await ready({ tools: ['wait'] }, { tool_timeouts: { wait: 0.05 } })
    await expect(call('wait')).rejects.toMatchObject({ code: 'timeout' })
    expect(server('atlas')?.connection.state).toBe('ready')
  })

  it("puts the server's question to the caller", async () => {
    const { call } = await ready({ tools: ['ask'] })
    const answered = await call(
      'ask',
      {},
      { ask: async ({ message }) => ({ action: 'accept', content: { colour: message } }) },
    )
    expect(JSON.parse(answered)).toEqual({ action: 'accept', content: { colour: 'Which colour?' } })
  })

  it('gives the project as a root only once it is trusted', async () => {
    const { sandbox, atlas, call, run } = await ready({ tools: ['roots'] })
    expect(JSON.parse(await call('roots'))).toEqual({ roots: [] })
    await run('project.trust', { root: sandbox.project, fingerprints: [] })
    expect(JSON.parse(await call('roots')).roots).toEqual([
      { uri: `file://${sandbox.project}`, name: 'project' },
    ])
    expect(atlas.events('start').map(({ cwd }) => cwd === sandbox.project)).toEqual([false, true])
  })

  it('never sends a call twice when the server dies under it', async () => {
    const { atlas, call, clock, reaches } = await ready({ tools: ['crash'] })
    await expect(call('crash')).rejects.toMatchObject({
      message: '`atlas` exited with code 3.',
      hint: expect.stringContaining('not sent again'),
    })
    clock.advance(1000)
    await reaches('atlas', 'ready')
    expect(atlas.events('tools/call')).toHaveLength(1)
  })

  it('carries a message of 12 MB whole', async () => {
    const { call } = await ready({})
    const message = `${'界'.repeat(4_000_000)}\r\n`
    expect((await call('echo', { message })) === `echo: ${message}`).toBe(true)
  })
})

it('reads the resources and prompts of server-everything', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { all: everything } })
  const { run } = await startHost(sandbox)
  const [resource] = await run('servers.resources', { server: 'all' })
  expect((await run('servers.readResource', { server: 'all', uri: resource!.uri }))[0]?.text).toBeTruthy()
  expect((await run('servers.prompts', { server: 'all' })).map(({ name }) => name)).toContain('simple-prompt')
  expect(await run('servers.getPrompt', { server: 'all', name: 'simple-prompt', input: {} })).toMatchObject([
    { role: 'user' },
  ])
})
