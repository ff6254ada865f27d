import { expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { until } from '../support/sandbox.ts'

it('reminds to reload an agent until a session of that agent has begun after the change', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { mail: fixture(sandbox, 'mail').entry } })
  const waiting = async () =>
    (await sandbox.json('agent', 'list')).flatMap(({ id, reload }: any) => (reload ? id : [])).join()
  const earlier = await joinGateway(sandbox, { agent: 'codex', tools: 'all' })
  for (const agent of ['grok', 'claude', 'codex']) await sandbox.json('agent', 'connect', agent)

  // A session that only moves to another host has not read its files again.
  await sandbox.serve()
  await earlier.call('mail__echo')
  // Grok runs Claude Code's entries too.
  await joinGateway(sandbox, { agent: 'claude', name: 'grok-shell-gatehouse' })
  await until(async () => !(await waiting()).includes('grok'))
  expect(await waiting()).toBe('claude,codex')

  await joinGateway(sandbox, { agent: 'claude', name: 'claude-code' })
  await until(async () => (await waiting()) === 'codex')
  expect((await sandbox.run('eject')).stderr).toMatch(/Still connected.*claude-code/)
})
