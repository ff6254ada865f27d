import { stringify } from 'smol-toml'
import { expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { converse } from './conversation.ts'

const tools = ['read', 'wipe']

/** The tools that ran when Grok's model called each. */
async function runByGrok(sandbox: Sandbox) {
  const steps = tools.map((tool) => ({ server: 'atlas', tool, input: { message: 'hello' } }))
  const { sent } = await converse('grok', sandbox, { steps })
  return tools.filter((tool) => sent.includes(`${tool}: hello`))
}

it.each(['--no-routed', '--routed'])('Grok obeys a tool that is switched off here (%s)', async (mode) => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { atlas: fixture(sandbox, 'atlas', { tools }).entry } })
  await sandbox.serve()
  await sandbox.json('mcp', 'mode', 'atlas', mode)
  await sandbox.json('tool', 'disable', 'atlas__wipe')
  expect(await runByGrok(sandbox)).toEqual(['read'])
  await sandbox.json('tool', 'enable', 'atlas__wipe')
  expect(await runByGrok(sandbox)).toEqual(tools)
})

it('Grok keeps to a list of allowed tools that was imported, and passes on a `$` as it was', async () => {
  const sandbox = createSandbox()
  const [atlas, brook] = [fixture(sandbox, 'atlas', { tools }), fixture(sandbox, 'brook', { tools: ['env'] })]
  const servers = {
    atlas: { ...atlas.entry, enabled_tools: ['read'] },
    brook: { ...brook.entry, env: { PHRASE: 'pa$$w0rd$HOME' } },
  }
  sandbox.write('home/.codex', { 'config.toml': stringify({ mcp_servers: servers }) })
  await sandbox.json('agent', 'import', 'codex')
  await sandbox.serve()
  expect(await runByGrok(sandbox)).toEqual(['read'])
  const steps = [{ server: 'brook', tool: 'env', input: { name: 'PHRASE' } }]
  expect((await converse('grok', sandbox, { steps })).sent).toContain('pa$$w0rd$HOME')
})

it.each(['claude', 'codex'] as const)(
  'an imported server gets the arguments that %s gives it',
  async (agent) => {
    const sandbox = createSandbox()
    Object.assign(sandbox.env, { WHO: 'bob' })
    const atlas = fixture(sandbox, 'atlas')
    const texts = [
      'pa$$w0rd$WHO',
      '${WHO}',
      '$${WHO}',
      '${UNSET}',
      '${UNSET:-or}',
      '${env:WHO}',
      '~/x',
      'a "b"',
    ]
    const servers = { atlas: { ...atlas.entry, args: [...atlas.entry.args, ...texts] } }
    sandbox.write(sandbox.home, {
      '.claude.json': { mcpServers: agent === 'claude' ? servers : {} },
      '.codex/config.toml': stringify({ mcp_servers: agent === 'codex' ? servers : {} }),
    })
    await converse(agent, sandbox, { steps: [{ server: 'atlas', tool: 'echo' }] })
    const before = atlas.starts()
    await sandbox.json('agent', 'import', agent)
    await sandbox.json('tool', 'list')
    const starts = atlas.events('start')
    expect([before > 0, starts.length > before]).toEqual([true, true])
    expect(starts.at(-1).args).toEqual(starts[0].args)
  },
)
