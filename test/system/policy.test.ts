import { execa } from 'execa'
import { describe, expect, it } from 'vitest'
import {
  allowedOrigins,
  allowedServers,
  claudeCases,
  claudeOriginCases,
  dropIn,
  grokCases,
  grokOriginCases,
  origins,
  own,
  projectServers,
  servers,
  system,
  variables,
  writePolicy,
} from '../config/policy-cases.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import { builtCli, type Sandbox } from '../support/sandbox.ts'
import { type Agent, agentCommand } from './agents.ts'
import { converse } from './conversation.ts'

/** A command that runs the rest of its line with the sandbox's `etc` laid over /etc, for that process alone. */
function withPolicy(sandbox: Sandbox) {
  const mount = `mount -t overlay overlay -o lowerdir=${sandbox.path('etc')}:/etc /etc && exec "$@"`
  return ['unshare', '--mount', 'sh', '-c', mount, 'sh']
}

function ask(agent: Agent, sandbox: Sandbox, ...args: string[]) {
  const homes = { user: sandbox.home, grok: sandbox.grok }
  return agentCommand(agent, homes, args, {
    cwd: sandbox.project,
    env: variables,
    through: withPolicy(sandbox),
  })
}

/** Without a network every fetch fails, so an origin counts as allowed if the agent gets as far as trying. */
async function originsTriedBy(agent: Agent, sandbox: Sandbox) {
  const tried: string[] = []
  for (const [name, url] of Object.entries(origins)) {
    const { all } = await ask(agent, sandbox, 'plugin', 'marketplace', 'add', url)
    if (!/blocked/.test(all)) tried.push(name)
  }
  return tried
}

describe('Grok and Gatehouse agree on', () => {
  it.each(grokCases)('servers under %s', async (_title, files) => {
    const sandbox = createSandbox()
    const ours = await allowedServers(sandbox, files)
    const { mcpServers } = JSON.parse((await ask('grok', sandbox, 'inspect', '--json')).stdout)
    expect(ours).toEqual(
      mcpServers.flatMap(({ name, disabledReason }: any) => (disabledReason ? [] : name)).toSorted(),
    )
  })

  it.each(grokOriginCases)('marketplaces under %s', async (_title, files) => {
    const sandbox = createSandbox()
    expect(await allowedOrigins(sandbox, files)).toEqual(await originsTriedBy('grok', sandbox))
  })
})

describe('Claude Code and Gatehouse agree on', () => {
  it.each(claudeCases)('servers under %s', async (_title, files) => {
    const sandbox = createSandbox()
    const ours = await allowedServers(sandbox, files)
    const entries = Object.entries({ ...servers, ...projectServers }).map(([name, entry]) => [
      name,
      { type: 'url' in entry ? 'http' : 'stdio', ...entry },
    ])
    sandbox.write(sandbox.home, { '.claude.json': { mcpServers: Object.fromEntries(entries) } })
    sandbox.write(sandbox.project, { '.mcp.json': null })
    const { stdout } = await ask('claude', sandbox, 'mcp', 'list')
    expect(ours).toEqual(
      Object.keys({ ...servers, ...projectServers })
        .filter((name) => `\n${stdout}`.includes(`\n${name}: `))
        .toSorted(),
    )
  })

  it.each(claudeOriginCases)('marketplaces under %s', async (_title, files) => {
    const sandbox = createSandbox()
    expect(await allowedOrigins(sandbox, files)).toEqual(await originsTriedBy('claude', sandbox))
  })
})

it('in a conversation too, Grok leaves local servers free under a list of URLs, and obeys a denial', async () => {
  const sandbox = createSandbox()
  const [free, denied] = [fixture(sandbox, 'free'), fixture(sandbox, 'denied')]
  sandbox.configure({ mcp_servers: { free: free.entry, denied: denied.entry } })
  writePolicy(sandbox, {
    [own]: {
      allowed_mcp_servers: [{ server_url: 'https://a.example' }],
      denied_mcp_servers: [{ server_name: 'denied' }],
    },
  })
  const { results } = await converse('grok', sandbox, { steps: [{ server: 'free', tool: 'echo' }] })
  expect(results[0]).toContain('echo: ')
  expect(denied.starts()).toBe(0)
})

it('finds the files of both agents under /etc', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { one: { command: 'true' }, two: { command: 'true' } } })
  writePolicy(sandbox, {
    [system]: { denied_mcp_servers: [{ server_name: 'one' }] },
    [dropIn]: { deniedMcpServers: [{ serverName: 'two' }] },
  })
  const [program, ...args] = [...withPolicy(sandbox), process.execPath, builtCli, '--json', 'mcp', 'list']
  const { stdout } = await execa(program!, args, { env: sandbox.env, extendEnv: false, cwd: sandbox.project })
  expect(JSON.parse(stdout)).toMatchObject([
    { name: 'one', reason: expect.stringContaining(`/${system}`) },
    { name: 'two', reason: expect.stringContaining(`/${dropIn}`) },
  ])
})
