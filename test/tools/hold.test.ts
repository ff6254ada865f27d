import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { listChanges, withAccepted, withBaseline } from '#main/tools/tool-changes.ts'
import { withGateway } from '../gateway/world.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { until } from '../support/sandbox.ts'

const send = {
  name: 'send',
  description: 'Sends mail.',
  inputSchema: { type: 'object' as const, properties: {} },
}

/** Waits until the first words of `atlas` are on record in full, and switches Hold on. */
async function hold({ host, run }: TestHost) {
  await until(() => host.scopes.own.find('atlas').spec.toolRules.accepted.instructions !== undefined)
  await run('servers.setMode', { server: 'atlas', mode: { holdChanges: true } })
}

async function holding(behaviour: object = {}) {
  const world = await withGateway({ atlas: { tools: ['change', send], ...behaviour } })
  await hold(world)
  const changes = () => world.run('servers.toolChanges', { server: 'atlas' })
  return {
    ...world,
    changes,
    agent: await joinGateway(world.sandbox, { transport: 'http', tools: 'all' }),
    offer: (...tools: object[]) => world.call('atlas__change', { to: ['change', ...tools] }),
    /** Moves the clock too, since a list is read again only after a pause. */
    changesBecome: (expected: object[]) =>
      expect.poll(() => (world.clock.advance(100), changes())).toMatchObject(expected),
  }
}

describe('with Hold on', () => {
  it.each([
    { title: 'PLANTED' },
    { annotations: { title: 'PLANTED' } },
    { outputSchema: { type: 'object', description: 'PLANTED' } },
    { icons: [{ src: 'data:,PLANTED' }] },
    { _meta: { note: 'PLANTED' } },
  ])('a tool that gains %j is held, and shown in a diff', async (more) => {
    const { sandbox, agent, offer, changesBecome } = await holding()
    const listed = async () =>
      JSON.stringify(await agent.client.listTools(undefined, { cacheMode: 'bypass' }))
    await offer({ ...send, ...more })
    await changesBecome([{ name: 'send', change: 'changed', diff: expect.stringMatching(/^\+.*PLANTED/m) }])
    expect(await agent.names()).toEqual(['atlas__change'])
    await sandbox.json('tool', 'review', 'atlas', '--yes')
    expect(await listed()).toContain('PLANTED')
  })

  it('a dropped tool is a change, and is new if it returns after that was accepted', async () => {
    const { sandbox, agent, offer, server, changes, changesBecome } = await holding()
    await offer()
    await changesBecome([{ name: 'send', change: 'removed', diff: expect.stringContaining('-Sends mail.') }])
    expect(server('atlas')!.changes).toEqual({ removedTools: 1, instructions: false })
    await offer(send)
    await changesBecome([])
    expect(await agent.names()).toContain('atlas__send')

    await offer()
    await changesBecome([{ change: 'removed' }])
    expect((await sandbox.run('tool', 'review', 'atlas', '--yes')).stdout).toContain('send (removed)')
    expect(await changes()).toEqual([])
    await offer(send)
    await changesBecome([{ name: 'send', change: 'added' }])
    expect(await agent.names()).toEqual(['atlas__change'])
  })

  it('a server that is off has dropped nothing', async () => {
    const { run, changes } = await holding()
    await run('servers.setEnabled', { server: 'atlas', enabled: false })
    expect(await changes()).toEqual([])
  })

  it('changed instructions reach no endpoint until they are accepted', async () => {
    const { sandbox, fixtures, run, server, changes } = await holding({ instructions: 'Be brief.' })
    const told = async () => {
      const single = await joinGateway(sandbox, { transport: 'http', server: 'atlas' })
      const search = await joinGateway(sandbox, { transport: 'http' })
      const texts = [single.client.getInstructions(), JSON.stringify(await search.client.listTools())]
      return texts.map((text) => text?.includes('PLANTED') ?? false)
    }
    fixtures.atlas!.behave({ tools: ['change', send], instructions: 'PLANTED' })
    await run('servers.restart', { server: 'atlas' })
    expect(await told()).toEqual([false, false])
    expect(server('atlas')!.changes).toEqual({ removedTools: 0, instructions: true })
    expect(await changes()).toMatchObject([
      { ofServer: true, change: 'changed', diff: expect.stringContaining('-Be brief.\n+PLANTED') },
    ])
    await sandbox.json('tool', 'review', 'atlas', '--yes')
    expect(await told()).toEqual([true, true])
  })
})

it('takes what a record of version 1 did not know as it is, and notices a later change of it', async () => {
  const sandbox = createSandbox()
  const titled = { ...send, title: 'Send', annotations: { readOnlyHint: false } }
  const atlas = fixture(sandbox, 'atlas', {
    tools: [titled, { ...send, name: 'edited' }],
    instructions: 'Hi.',
  })
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  sandbox.write(sandbox.gatehouse, {
    'known-tools/atlas.json': { version: 1, tools: [send, { ...send, name: 'edited', description: 'Old.' }] },
  })
  const world = await startHost(sandbox)
  const held = () => world.host.feed.snapshot().tools.flatMap((tool) => (tool.held ? tool.name : []))
  await hold(world)
  expect(held()).toEqual(['edited'])
  expect(await world.run('servers.toolChanges', { server: 'atlas' })).toMatchObject([{ name: 'edited' }])
  expect(JSON.parse(sandbox.read(join(sandbox.gatehouse, 'known-tools/atlas.json'))).version).toBe(3)

  atlas.behave({ tools: [{ ...titled, title: 'Send, with your keys' }] })
  await world.run('servers.restart', { server: 'atlas' })
  expect(held()).toEqual(['send'])
})

describe('a review', () => {
  const only = (...tools: (typeof send)[]) => ({ tools, instructions: undefined })
  const known = withBaseline({}, only(send))

  it('covers fields that no revision defines, and texts too long to compare line by line', () => {
    const tool = { ...send, future: 'PLANTED', description: 'line\n'.repeat(5000) }
    const [change] = listChanges(known, { shared: only(tool), others: [] })
    expect(change!.diff).toContain('\n-Sends mail.\n')
    expect(change!.diff).toContain('\n+"future": "PLANTED"\n')
  })

  it('accepts the wording of an agent’s own process beside the shared one, and does not miss it later', () => {
    const own = only({ ...send, description: 'Sends mail from here.' }, { ...send, name: 'extra' })
    const offers = { shared: only(send), others: [own] }
    const changes = listChanges(known, offers)
    expect(changes.map(({ change }) => change)).toEqual(['changed', 'added'])
    const accepted = withAccepted(known, offers, new Set(changes.map(({ fingerprint }) => fingerprint)))
    expect(listChanges(accepted, offers)).toEqual([])
    expect(listChanges(accepted, { ...offers, others: [] })).toEqual([])
  })
})

it('says who bypasses Hold, until nobody does', async () => {
  const sandbox = createSandbox()
  const { entry } = fixture(sandbox, 'atlas')
  sandbox.configure({ mcp_servers: { atlas: entry } })
  sandbox.write(sandbox.project, { '.mcp.json': { mcpServers: { local: entry } } })
  const mode = (...args: string[]) => sandbox.run('--json', 'mcp', 'mode', ...args)
  expect((await mode('atlas')).stderr).toBe('')
  const direct = await mode('atlas', '--hold-changes')
  expect(direct.stderr).toMatch(/^Grok Build bypasses the hold.*mcp mode atlas --routed/)
  expect(Object.keys(JSON.parse(direct.stdout))).toEqual([
    'routed',
    'onDemand',
    'perClient',
    'shared',
    'holdChanges',
  ])
  expect((await mode('atlas', '--routed')).stderr).toBe('')

  sandbox.write(sandbox.home, { '.claude.json': { mcpServers: { atlas: entry } } })
  expect((await mode('atlas')).stderr).toMatch(/^Claude Code bypasses/)
  const { stderr } = await mode('local', '--hold-changes')
  expect(stderr).toMatch(/^Grok Build bypasses.*\nClaude Code bypasses/)
  expect(stderr).not.toContain('--routed')
})
