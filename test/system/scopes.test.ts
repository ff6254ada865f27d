import { readdirSync } from 'node:fs'
import { stringify } from 'smol-toml'
import { expect, it } from 'vitest'
import { trustedProject } from '../scopes/projects.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import { filesystem } from '../support/reference-servers.ts'
import { converse, type Step } from './conversation.ts'

const timeout = 300_000

const use = (tool: string, input: object = {}): Step => ({
  server: 'gatehouse',
  tool: 'use_tool',
  input: { tool_name: tool, tool_input: input },
})

it(
  'gives two agents in two projects, at once, their own folder, variables and servers',
  { timeout },
  async () => {
    const sandbox = createSandbox()
    const mail = fixture(sandbox, 'mail', { tools: ['env'] })
    sandbox.configure({
      mcp_servers: { files: filesystem('.'), mail: { ...mail.entry, env: { WHO: '${ACCOUNT}' } } },
    })
    const project = (name: string) => {
      const local = fixture(sandbox, `local-${name}`, { tools: [`only_${name}`] })
      return trustedProject(sandbox, name, {
        '.grok/config.toml': stringify({ mcp_servers: { local: local.entry } }),
      })
    }
    const [a, b] = [await project('a'), await project('b')]
    for (const agent of ['claude', 'codex']) await sandbox.json('agent', 'connect', agent)
    sandbox.onDispose(() => sandbox.run('stop'))

    // Neither goes on to its last calls until both have made their first.
    let arrived = 0
    let release: () => void
    const together = new Promise<void>((resolve) => (release = resolve))
    const meet = () => (++arrived === 2 && release(), together)
    const steps = (name: string): Step[] => [
      use(`local__only_${name}`),
      { ...use('files__write_file', { path: `${name}.txt`, content: name }), before: meet },
      use('mail__env', { name: 'WHO' }),
      use(`local__only_${name === 'a' ? 'b' : 'a'}`),
    ]
    const [claude, codex] = await Promise.all([
      converse('claude', sandbox, { cwd: a, env: { ACCOUNT: 'at-work' }, steps: steps('a') }),
      converse('codex', sandbox, {
        cwd: b,
        env: { ACCOUNT: 'at-home' },
        steps: steps('b'),
      }),
    ])

    expect([readdirSync(a), readdirSync(b)]).toEqual([
      ['.grok', 'a.txt'],
      ['.grok', 'b.txt'],
    ])
    const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text))
    expect(claude.results).toEqual(saying('only_a: ', 'a.txt', 'at-work', 'There is no tool'))
    expect(codex.results).toEqual(saying('only_b: ', 'b.txt', 'at-home', 'There is no tool'))
  },
)

it.each([
  [
    'claude',
    (folder: string) => ({ '.claude.json': { projects: { [folder]: { hasTrustDialogAccepted: true } } } }),
  ],
  [
    'codex',
    (folder: string) => ({
      '.codex/config.toml': stringify({ projects: { [folder]: { trust_level: 'trusted' } } }),
    }),
  ],
] as const)(
  'runs a plugin’s server in a folder that only %s trusts',
  { timeout },
  async (agent, trusting) => {
    const sandbox = createSandbox()
    const tide = fixture(sandbox, 'tide', { tools: ['cwd'] })
    sandbox.write(sandbox.home, trusting(sandbox.project))
    const files = { 'plugin.json': { name: 'tide' }, '.mcp.json': { mcpServers: { tide: tide.entry } } }
    await sandbox.json('plugin', 'install', sandbox.write('tide', files))
    await sandbox.json('plugin', 'enable', 'tide')
    await sandbox.json('plugin', 'trust', 'tide', '--yes')
    await sandbox.json('agent', 'connect', agent)
    await sandbox.serve()
    const { results } = await converse(agent, sandbox, {
      steps: [{ server: 'tide', plugin: 'tide', tool: 'cwd' }],
    })
    expect(results[0]).toContain(sandbox.project)
  },
)
