import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { expect, it } from 'vitest'
import { under } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { type Agent, agentCommand } from './agents.ts'
import { converse, leaveMarker, type Script } from './conversation.ts'

const tool = (name: string, annotations: object) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: 'object' },
  annotations,
})
const tools = [tool('get_issue', { readOnlyHint: true }), tool('delete_repo', { destructiveHint: true })]

function hookOn(matcher: string, command: string) {
  return { PreToolUse: [{ matcher, hooks: [{ type: 'command', command }] }] }
}

/** Its hook leaves a marker that is named after its option. */
function tide(sandbox: Sandbox) {
  return {
    '.claude-plugin/plugin.json': {
      name: 'tide',
      version: '1.0.0',
      userConfig: { team: { type: 'string', title: 'Team', description: 'Your team.' } },
    },
    'hooks/hooks.json': {
      hooks: hookOn('.*', `${leaveMarker(sandbox, 'team-')}"$CLAUDE_PLUGIN_OPTION_TEAM"`),
    },
  }
}

interface Setup {
  /** Gives the agent the server, rules that allow one tool and deny the other, and a hook on both. */
  configure: (sandbox: Sandbox, entry: object) => void
  /** Installs the plugin in the agent's own way. Only Claude Code keeps options, so the others get theirs exported. */
  install: (sandbox: Sandbox, shop: string) => Promise<Script['env']>
}

async function command(agent: Agent, sandbox: Sandbox, ...args: string[]) {
  const { exitCode, all } = await agentCommand(agent, { user: sandbox.home, grok: sandbox.grok }, args)
  if (exitCode !== 0) throw new Error(all)
}

const exported = { CLAUDE_PLUGIN_OPTION_TEAM: 'north' }
const setups: Record<Agent, Setup> = {
  claude: {
    configure: (sandbox, github) =>
      void sandbox.write(sandbox.home, {
        '.claude.json': { mcpServers: { github } },
        '.claude/settings.json': {
          permissions: { allow: ['mcp__github__get_issue'], deny: ['mcp__github__delete_repo'] },
          hooks: hookOn('mcp__github__.*', leaveMarker(sandbox, 'own-hook')),
          pluginConfigs: { 'tide@shop': { options: { team: 'north' } } },
        },
      }),
    async install(sandbox, shop) {
      await command('claude', sandbox, 'plugin', 'marketplace', 'add', shop)
      await command('claude', sandbox, 'plugin', 'install', 'tide@shop')
      return {}
    },
  },
  codex: {
    // It asks before a destructive tool, and `exec` has nobody to ask.
    configure: (sandbox, github) =>
      void sandbox.write(sandbox.home, {
        '.codex/config.toml': stringify({
          mcp_servers: { github: { ...github, tools: { get_issue: { approval_mode: 'approve' } } } },
        }),
        '.codex/hooks.json': { hooks: hookOn('mcp__github__.*', leaveMarker(sandbox, 'own-hook')) },
      }),
    async install(sandbox, shop) {
      await command('codex', sandbox, 'plugin', 'marketplace', 'add', shop)
      await command('codex', sandbox, 'plugin', 'add', 'tide@shop')
      return exported
    },
  },
  grok: {
    configure(sandbox, github) {
      const permission = { allow: ['MCPTool(github__get_issue)'], deny: ['MCPTool(github__delete_repo)'] }
      sandbox.configure({ mcp_servers: { github }, permission })
      sandbox.write(sandbox.grok, {
        'hooks/own.json': { hooks: hookOn('github__.*', leaveMarker(sandbox, 'own-hook')) },
      })
    },
    async install(sandbox, shop) {
      await command('grok', sandbox, 'plugin', 'install', join(shop, 'plugins/tide'), '--trust')
      return exported
    },
  },
}

async function outcome(agent: Agent, way: 'direct' | 'through Gatehouse') {
  const sandbox = createSandbox()
  const github = fixture(sandbox, 'github', { tools, instructions: 'MARK-instructions' })
  const shop = sandbox.write('shop', {
    '.claude-plugin/marketplace.json': {
      name: 'shop',
      owner: { name: 'shop' },
      plugins: [{ name: 'tide', source: './plugins/tide' }],
    },
    ...under('plugins/tide', tide(sandbox)),
  })
  setups[agent].configure(sandbox, github.entry)
  const env = way === 'direct' ? await setups[agent].install(sandbox, shop) : {}
  if (way !== 'direct') {
    await sandbox.json('agent', 'import', agent, '--move')
    await sandbox.json('agent', 'connect', agent, '--tools', 'each')
    await sandbox.json('plugin', 'install', join(shop, 'plugins/tide'))
    await sandbox.json('plugin', 'configure', 'tide', 'team', 'north')
    await sandbox.json('plugin', 'enable', 'tide')
    await sandbox.json('plugin', 'trust', 'tide', '--yes')
    await sandbox.serve()
  }
  const steps = tools.map(({ name }) => ({ server: 'github', tool: name }))
  const { ran, results, requests, sent } = await converse(agent, sandbox, { steps, env, rulesApply: true })
  const offered = requests.findLast((request) => request.tools?.length > 1).tools
  return {
    logged: (await sandbox.json('activity'))
      .filter(({ kind }: any) => kind === 'call')
      .map(({ subject }: any) => subject),
    seen: {
      names: offered
        .flatMap((each: any) => [each, ...(each.tools ?? [])])
        .map((each: any) => each.name ?? each.function?.name ?? each.type),
      // Claude Code and Grok keep a server's tools out of that list, and name them in their text.
      named: [...new Set(sent.match(/\w*(?:github|gatehouse)__\w+/g))].toSorted(),
      instructions: sent.includes('MARK-instructions'),
      results: results.map((result) => result.replace(/Wall time: [\d.]+/, '')),
      called: github.events('tools/call').map(({ params }) => params.name),
      ran,
    },
  }
}

it.each(['claude', 'codex', 'grok'] as const)(
  'gives %s the same tools, results, refusals and hook runs as going direct',
  { timeout: 300_000 },
  async (agent) => {
    const direct = await outcome(agent, 'direct')
    expect(direct).toMatchObject({
      logged: [],
      seen: { called: ['get_issue'], ran: ['own-hook', 'team-north'] },
    })
    expect(await outcome(agent, 'through Gatehouse')).toEqual({
      logged: ['github__get_issue'],
      seen: direct.seen,
    })
  },
)
