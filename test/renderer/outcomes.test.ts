import { expect, it } from 'vitest'
import { applyEvents } from '../../src/renderer/host/apply-events.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'

it('tells the window of a change before it answers, alone and in a batch', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { a: fixture(sandbox, 'a').entry, b: fixture(sandbox, 'b').entry } })
  // No timer of this clock ever fires, so no event goes out by waiting.
  const { host, run, batches } = await startHost(sandbox, { clock: { now: Date.now, after: () => () => {} } })
  const first = { ...host.feed.snapshot(), revisions: {} }
  const shownOn = () =>
    applyEvents(first, batches.flat())
      .servers.filter(({ enabled }) => enabled)
      .map(({ id }) => id)

  await run('servers.setEnabled', { server: 'a', enabled: false })
  expect(shownOn()).toEqual(['b'])

  const inputs = [
    { server: 'a', enabled: true },
    { server: 'b', enabled: false },
  ]
  await run('batch.run', { command: 'servers.setEnabled', inputs })
  expect(shownOn()).toEqual(['a'])
})
