import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { joinGateway, ways } from '../support/gateway.ts'
import { everything } from '../support/reference-servers.ts'
import { withGateway } from './world.ts'

const node = (script: string) => ({ command: process.execPath, args: [join(import.meta.dirname, script)] })
const listChanged = 'notifications/tools/list_changed'

describe.each(ways)('a $era client over $transport', (way) => {
  it('gets results, progress, questions and changed lists from servers of both eras, and can cancel', async () => {
    const { sandbox, fixtures } = await withGateway(
      { atlas: { tools: ['echo', 'fail', 'progress', 'wait', 'ask', 'change'] } },
      { modern: node('../support/modern-server.mjs'), asking: node('asking-server.mjs') },
    )
    const { client, call, names, heard } = await joinGateway(sandbox, {
      ...way,
      tools: 'all',
      capabilities: { elicitation: { form: {} } },
    })
    expect(await names()).toEqual(expect.arrayContaining(['atlas__echo', 'modern__hello']))
    expect(await call('atlas__echo', { message: '你好\u2028there' })).toBe('echo: 你好\u2028there')
    expect(await call('modern__hello')).toBe('Hello')
    expect(await client.callTool({ name: 'atlas__fail' })).toMatchObject({
      isError: true,
      content: [{ text: 'It went wrong.' }],
    })

    const progress: unknown[] = []
    await call('atlas__progress', {}, { onprogress: (step: unknown) => progress.push(step) })
    expect(progress).toMatchObject([{ progress: 1, total: 2, message: 'Half way' }])

    client.setRequestHandler('elicitation/create', ({ params }) => ({
      action: 'accept',
      content: { colour: `teal (${params.message})` },
    }))
    expect(JSON.parse(await call('atlas__ask'))).toEqual({
      action: 'accept',
      content: { colour: 'teal (Which colour?)' },
    })
    expect(await call('asking__ask')).toBe('You chose teal (Which colour?)')

    const abort = new AbortController()
    const waiting = call('atlas__wait', {}, { signal: abort.signal })
    await expect.poll(() => fixtures.atlas!.events('tools/call').at(-1).params.name).toBe('wait')
    abort.abort('Enough')
    await expect(waiting).rejects.toThrow('Enough')
    await expect.poll(() => fixtures.atlas!.events('notifications/cancelled')).toHaveLength(1)

    for (const [tool, added] of [
      ['atlas__change', 'atlas__fresh'],
      ['modern__grow', 'modern__grown'],
    ] as const) {
      heard.length = 0
      await call(tool, { to: ['fresh'] })
      await expect.poll(() => heard).toContain(listChanged)
      await expect.poll(names).toContain(added)
    }
  })

  it('reads resources and prompts, through the aggregate and through one server', async () => {
    const { sandbox } = await withGateway({ atlas: {} }, { everything })
    const { client } = await joinGateway(sandbox, way)
    const [{ uri }] = (await client.listResources()).resources as [any]
    expect((await client.readResource({ uri })).contents).toMatchObject([{ uri }])
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toContain(
      'everything__simple-prompt',
    )
    const { messages } = await client.getPrompt({ name: 'everything__simple-prompt' })
    expect(messages).toMatchObject([{ role: 'user' }])

    const single = await joinGateway(sandbox, { ...way, server: 'everything' })
    expect(await single.call('echo', { message: 'hi' })).toBe('Echo: hi')
    expect((await single.client.getPrompt({ name: 'simple-prompt' })).messages).toEqual(messages)
    expect((await single.client.readResource({ uri })).contents).toMatchObject([{ uri }])
  })
})

describe('search mode', () => {
  it('lists two tools, which find and call the others', async () => {
    const { sandbox } = await withGateway({
      atlas: { tools: ['echo', 'find_city'] },
      broken: { exitCode: 1 },
    })
    const { call, names } = await joinGateway(sandbox)
    expect(await names()).toEqual(['search_tool', 'use_tool'])
    const found = JSON.parse(await call('search_tool', { query: 'find a city' }))
    expect(found).toMatchObject({
      results: [{ server: 'atlas', tools: [{ tool_name: 'atlas__find_city' }] }],
      total_hidden_tools: 2,
    })
    expect(found.note).toContain('broken')
    expect(await call('use_tool', { tool_name: 'atlas__echo', tool_input: { message: 'a' } })).toBe('echo: a')
    expect(await call('use_tool', { tool_name: 'echo', tool_input: '{"message":"b"}' })).toBe('echo: b')
    expect(await call('use_tool', {})).toContain('tool_name')
  })
})

it('lets no endpoint list, find or call a tool that is disabled or for the app alone', async () => {
  const appOnly = { name: 'refresh', inputSchema: { type: 'object' }, _meta: { ui: { visibility: ['app'] } } }
  const {
    sandbox,
    fixtures,
    run,
    call: callAsUser,
  } = await withGateway({ atlas: { tools: ['echo', 'erase', appOnly] } })
  await run('tools.setEnabled', { tool: 'atlas__erase', enabled: false })
  const [search, all, single] = await Promise.all(
    [{}, { tools: 'all' as const }, { server: 'atlas' }].map((wish) =>
      joinGateway(sandbox, { transport: 'http', ...wish }),
    ),
  )
  expect(await all!.names()).toEqual(['atlas__echo'])
  expect(await single!.names()).toEqual(['echo'])
  for (const name of ['erase', 'refresh']) {
    expect(await search!.call('search_tool', { query: `atlas__${name}` })).not.toContain(`"atlas__${name}"`)
    expect(await search!.call('use_tool', { tool_name: `atlas__${name}` })).toContain('There is no tool')
    await expect(all!.call(`atlas__${name}`)).rejects.toThrow('There is no tool')
    await expect(single!.call(name)).rejects.toThrow('There is no tool')
  }
  expect(fixtures.atlas!.events('tools/call')).toEqual([])
  expect(await callAsUser('atlas__refresh')).toBe('refresh: ')
})
