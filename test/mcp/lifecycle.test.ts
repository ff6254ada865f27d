import { describe, expect, it, vi } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { isAlive, until } from '../support/sandbox.ts'

async function oneServer(behaviour: object = {}, settings: object = {}) {
  const sandbox = createSandbox()
  const server = fixture(sandbox, 'ledger', behaviour)
  sandbox.configure({ mcp_servers: { ledger: { ...server.entry, ...settings } } })
  return { sandbox, ledger: server, ...(await startHost(sandbox)) }
}

describe('restarting a stdio server', () => {
  it('waits 1, 4 and 16 s, then gives up until the user retries', async () => {
    const { ledger, clock, reaches, run, server } = await oneServer({
      exitCode: 7,
      stderr: 'Error: no ledger file',
    })
    for (const [index, delay] of [1000, 4000, 16_000].entries()) {
      const { retry } = await reaches('ledger', 'unavailable')
      expect(retry).toEqual({ at: clock.now() + delay, attempt: index + 1, of: 3 })
      clock.advance(delay - 1)
      await run('host.refresh', {})
      expect(ledger.starts()).toBe(index + 1)
      clock.advance(1)
      await until(() => ledger.starts() === index + 2)
    }
    const { retry, cause } = await reaches('ledger', 'unavailable')
    expect(retry).toBeUndefined()
    expect(cause.message).toBe('`ledger` exited with code 7: Error: no ledger file.')
    clock.advance(3_600_000)
    await run('host.refresh', {})
    expect(ledger.starts()).toBe(4)

    ledger.behave({})
    await run('servers.restart', { server: 'ledger' })
    expect(server('ledger')?.connection.state).toBe('ready')
  })

  it('ends a loop of crashes that each follow a good handshake', async () => {
    const { ledger, clock, reaches } = await oneServer()
    const retries = []
    for (const delay of [1000, 4000, 16_000, 60_000]) {
      await reaches('ledger', 'ready')
      process.kill(ledger.alive()[0]!, 'SIGKILL')
      retries.push((await reaches('ledger', 'unavailable')).retry?.attempt)
      clock.advance(delay)
    }
    expect(retries).toEqual([1, 2, 3, undefined])
  })

  it('forgets earlier crashes after a stable minute', async () => {
    const { ledger, clock, reaches } = await oneServer()
    const crash = async () => {
      process.kill(ledger.alive()[0]!, 'SIGKILL')
      return (await reaches('ledger', 'unavailable')).retry.attempt
    }
    await reaches('ledger', 'ready')
    expect(await crash()).toBe(1)
    clock.advance(1000)
    await reaches('ledger', 'ready')
    clock.advance(60_000)
    expect(await crash()).toBe(1)
  })

  it.each(['disabled', 'removed', 'quit'])('starts nothing when %s during the backoff', async (what) => {
    const { sandbox, ledger, host, clock, reaches } = await oneServer({ exitCode: 1 })
    await reaches('ledger', 'unavailable')
    // The timer fires before the watcher can have seen the edit.
    if (what === 'disabled')
      sandbox.configure({ mcp_servers: { ledger: ledger.entry }, disabled_mcp_servers: ['ledger'] })
    if (what === 'removed') sandbox.configure({})
    if (what === 'quit') void host.stop()
    clock.advance(60_000)
    await host.refresh()
    const states = host.supervisor.all().flatMap(({ timeline }) => timeline.map(({ state }) => state))
    expect(states).toEqual(what === 'disabled' ? ['initializing', 'unavailable', 'disabled'] : [])
    await host.stop()
    expect(ledger.starts()).toBe(1)
  })

  it('does not retry a command that does not exist', async () => {
    const { reaches } = await oneServer({}, { command: 'no-such-uvx' })
    expect(await reaches('ledger', 'unavailable')).toMatchObject({
      retry: undefined,
      cause: { message: '`ledger` could not start: `no-such-uvx` is not on your PATH.' },
    })
  })

  it("makes a restarted server's changed tools searchable", async () => {
    const { ledger, clock, reaches, run } = await oneServer({ tools: ['list_invoices'] })
    const search = async (query: string) =>
      (await run('tools.search', { query, limit: 5, audience: 'model' })).map(({ id }) => id)
    await reaches('ledger', 'ready')
    expect(await search('invoices')).toEqual(['ledger__list_invoices'])
    ledger.behave({ tools: ['refund_payment'] })
    process.kill(ledger.alive()[0]!, 'SIGKILL')
    await reaches('ledger', 'unavailable')
    expect(await search('invoices')).toEqual([])
    clock.advance(1000)
    await reaches('ledger', 'ready')
    expect(await search('refund')).toEqual(['ledger__refund_payment'])
    expect(await search('invoices')).toEqual([])
  })
})

describe('replacing a client', () => {
  it('stays Ready although the replaced one closes late', async () => {
    const { ledger, reaches, run, server, call } = await oneServer({ stubborn: true })
    await reaches('ledger', 'ready')
    const [old] = ledger.alive()
    ledger.behave({})
    await run('servers.restart', { server: 'ledger' })
    expect(ledger.events('ignored-sigterm')).toHaveLength(1)
    expect(isAlive(old!)).toBe(false)
    expect(await call('ledger__echo', { message: 'hi' })).toBe('echo: hi')
    expect(server('ledger')?.timeline.map(({ state }) => state)).toEqual([
      'initializing',
      'ready',
      'initializing',
      'ready',
    ])
  })

  it('drops the failure of a handshake that was replaced while it ran', async () => {
    const { ledger, run, server } = await oneServer({ silent: true })
    await until(() => ledger.events('initialize').length === 1)
    ledger.behave({})
    await run('servers.restart', { server: 'ledger' })
    expect(server('ledger')?.timeline.map(({ state }) => state)).toEqual([
      'initializing',
      'initializing',
      'ready',
    ])
    expect(ledger.alive()).toHaveLength(1)
  })
})

describe('health checks', () => {
  it('restart a server that has hung', async () => {
    const { ledger, clock, call, reaches } = await oneServer({ tools: ['hang'] })
    await call('ledger__hang')
    clock.advance(2 * 40_000)
    expect((await reaches('ledger', 'unavailable')).cause.message).toBe('`ledger` has stopped answering.')
    clock.advance(1000)
    await reaches('ledger', 'ready')
    expect([ledger.starts(), ledger.alive().length]).toEqual([2, 1])
  })

  it('do not count silence across sleep', async () => {
    const { clock, call, server } = await oneServer({ tools: ['hang'] })
    await call('ledger__hang')
    for (let night = 0; night < 3; night++) {
      clock.advance(30_000)
      clock.sleep(8 * 3_600_000)
      clock.advance(10_000)
    }
    expect(server('ledger')?.connection.state).toBe('ready')
  })

  it('take "method not found" for a sign of life', async () => {
    const { ledger, clock, reaches, call, server } = await oneServer({ noPing: true })
    await reaches('ledger', 'ready')
    for (let round = 1; round <= 4; round++) {
      clock.advance(30_000)
      await call('ledger__echo')
      expect(ledger.events('ping')).toHaveLength(round)
    }
    expect(server('ledger')?.connection.state).toBe('ready')
  })

  it('give a server that is working on a call longer', async () => {
    const { ledger, clock, call, server } = await oneServer({ tools: ['hang', 'echo'] })
    await call('ledger__hang')
    const pending = call('ledger__echo').catch((error) => error.message)
    await until(() => ledger.events('tools/call').length === 2)
    clock.advance(5 * 60_000)
    expect(server('ledger')?.connection.state).toBe('ready')
    clock.advance(5 * 60_000)
    expect(await pending).toContain('ledger')
    expect(ledger.events('tools/call')).toHaveLength(2)
  })
})

describe('several servers', () => {
  it('are not delayed by a slow one', async () => {
    const sandbox = createSandbox()
    const [slow, quick] = [fixture(sandbox, 'slow', { silent: true }), fixture(sandbox, 'quick')]
    sandbox.configure({ mcp_servers: { slow: slow.entry, quick: quick.entry } })
    const { host, call, server } = await startHost(sandbox)
    expect(await call('quick__echo', { message: 'first' })).toBe('echo: first')
    expect(server('slow')?.connection.state).toBe('initializing')
    expect(host.scopes.own.tools.snapshot('model').mcp_initialized).toBe(false)
  })

  it('restart only where the config changed', async () => {
    const sandbox = createSandbox()
    const [kept, changed] = [fixture(sandbox, 'kept'), fixture(sandbox, 'changed')]
    sandbox.configure({ mcp_servers: { kept: kept.entry, changed: changed.entry } })
    const { host, call } = await startHost(sandbox)
    await host.scopes.own.tools.discovered()
    sandbox.configure({
      mcp_servers: {
        kept: { ...kept.entry, tool_timeout_sec: 5 },
        changed: { ...changed.entry, env: { MODE: 'new' } },
      },
    })
    await until(() => changed.starts() === 2)
    await call('changed__echo')
    expect([kept.starts(), kept.alive().length, changed.alive().length]).toEqual([1, 1, 1])
  })
})

it('does not start a server that was disabled while the window was being drawn', async () => {
  const sandbox = createSandbox()
  const [ledger, atlas] = [fixture(sandbox, 'ledger'), fixture(sandbox, 'atlas')]
  sandbox.configure({ mcp_servers: { ledger: ledger.entry, atlas: atlas.entry } })
  // Loading it would take long enough to hide the race.
  await import('#main/mcp/dial.ts')
  let drawn = () => {}
  const { host } = await startHost(sandbox, { startAfter: new Promise((resolve) => (drawn = resolve)) })
  const spawns = vi.spyOn(host.services.ledger, 'start')
  sandbox.configure({ mcp_servers: { ledger: { ...ledger.entry, enabled: false }, atlas: atlas.entry } })
  drawn()

  await until(() => atlas.starts())
  expect([spawns.mock.calls.length, ledger.starts()]).toEqual([1, 0])
})
