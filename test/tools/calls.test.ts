import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { serverId } from '#main/config/names.ts'
import { callTool } from '#main/tools/call.ts'
import { toolIds } from '#main/tools/tool-id.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'

async function serve(tools: Record<string, unknown[]>, config: object = {}) {
  const sandbox = createSandbox()
  const fixtures = Object.entries(tools).map(
    ([name, list], index) => [name, fixture(sandbox, `server${index}`, { tools: list })] as const,
  )
  sandbox.configure({
    ...config,
    mcp_servers: Object.fromEntries(fixtures.map(([name, { entry }]) => [name, entry])),
  })
  return { sandbox, fixtures: Object.fromEntries(fixtures), ...(await startHost(sandbox)) }
}

describe('ids', () => {
  it('are unique, safe, and hold `__` exactly once, whatever the names', () => {
    const name = fc.oneof(
      fc.string({ unit: 'binary', minLength: 1 }),
      fc.string({
        unit: fc.constantFrom('a', '_', '-', '.', '1', ' '),
        minLength: 1,
        maxLength: 90,
        size: 'max',
      }),
    )
    fc.assert(
      fc.property(name, fc.uniqueArray(name), (server, names) => {
        const ids = [...toolIds(serverId(server), names).values()]
        expect(new Set(ids).size).toBe(names.length)
        for (const id of ids) {
          expect(id).toMatch(/^[a-zA-Z_][\w-]{0,63}$/)
          expect(id.match(/(?=__)/g)).toHaveLength(1)
        }
        // An alias does not depend on a tool's neighbours.
        expect(names.map((each) => toolIds(serverId(server), [each]).get(each))).toEqual(ids)
      }),
      { seed: 4, numRuns: 500 },
    )
  })

  it('let awkward names be called, under their original name', async () => {
    const { host, call, toolIds: ids } = await serve({ 'my server_': ['files.read', 'a__b', '读取'] })
    await host.scopes.own.tools.discovered()
    expect(await Promise.all(ids().map((id) => call(id)))).toEqual(['files.read: ', 'a__b: ', '读取: '])
    expect(await call('a__b')).toBe('a__b: ')
  })

  it('tell the same name on two servers apart, and name the candidates of a bare one', async () => {
    const { call, fixtures } = await serve({ north: ['find', 'only'], south: ['find'] })
    await expect(call('find')).rejects.toMatchObject({
      code: 'ambiguous',
      hint: 'Choose one of north__find, south__find.',
    })
    await call('south__find')
    expect(await call('only')).toBe('only: ')
    expect(fixtures.south!.events('tools/call')).toHaveLength(1)
  })
})

describe('audiences', () => {
  const appOnly = {
    name: 'render',
    inputSchema: {},
    _meta: { ui: { visibility: ['app'], resourceUri: 'ui://map' } },
  }

  it('keep an app-only tool from every model path, and give it to the user', async () => {
    const { host, call, fixtures } = await serve({ atlas: ['echo', appOnly] })
    for (const name of ['atlas__render', 'render']) {
      await expect(
        callTool({ servers: host.scopes.own, activity: host.activity }, 'model', name, {}, { agent: 'Test' }),
      ).rejects.toMatchObject({
        code: 'not-found',
      })
    }
    expect(fixtures.atlas!.events('tools/call')).toEqual([])
    expect(host.scopes.own.tools.search('model', 'render', 5)).toEqual([])
    expect(host.scopes.own.tools.snapshot('model').tools.map(({ id }) => id)).toEqual(['atlas__echo'])
    expect(host.scopes.own.tools.snapshot('user').tools[1]).toMatchObject({
      modelVisible: false,
      uiResourceUri: 'ui://map',
    })
    expect(await call('render')).toBe('render: ')
  })

  it('keep a disabled tool listed, and let nobody call it', async () => {
    const { host, call, run, fixtures } = await serve(
      { atlas: ['void'] },
      { disabled_mcp_tools: { atlas: ['void'] } },
    )
    await expect(call('void')).rejects.toMatchObject({ code: 'refused' })
    await expect(
      callTool(
        { servers: host.scopes.own, activity: host.activity },
        'model',
        'atlas__void',
        {},
        { agent: 'Test' },
      ),
    ).rejects.toMatchObject({
      code: 'not-found',
    })
    expect(host.scopes.own.tools.snapshot('user').tools).toMatchObject([
      { enabled: false, modelVisible: false, description: 'The void tool.' },
    ])
    expect(fixtures.atlas!.events('tools/call')).toEqual([])
    await run('tools.setEnabled', { tool: 'void', enabled: true })
    expect(await call('void')).toBe('void: ')
    expect(fixtures.atlas!.starts()).toBe(1)
  })
})

describe('a tool that is not there', () => {
  it('is waited for while discovery runs', async () => {
    const { host, call } = await serve({ atlas: ['late'] })
    expect(host.scopes.own.tools.snapshot('model')).toEqual({
      tools: [],
      servers: [],
      mcp_initialized: false,
    })
    expect(await call('late')).toBe('late: ')
    expect(host.scopes.own.tools.snapshot('model')).toMatchObject({
      servers: [{ name: 'atlas' }],
      mcp_initialized: true,
    })
  })

  it("is explained by its server's state", async () => {
    const { call } = await serve({ atlas: ['echo'] }, { disabled_mcp_servers: ['atlas'] })
    await expect(call('atlas__echo')).rejects.toThrow('`atlas` is disabled. It is switched off.')
  })
})
