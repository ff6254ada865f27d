import { readdirSync, rmSync } from 'node:fs'
import { editToml } from '../../src/main/storage/toml-file.ts'
import { type Sandbox, until } from '../support/sandbox.ts'
import { type Agent, agentCommand, requester } from './agents.ts'
import { startScriptedModel, type ToolCall } from './model.ts'

/** What the model does in one turn: call a server's tool, use a skill, run a command, or call a tool of the agent's own. */
export type Step = Pick<ToolCall, 'before'> &
  (
    | { server: string; tool: string; plugin?: string; input?: object }
    | { skill: string; plugin: string }
    | { shell: string }
    | ToolCall
  )

export interface Script {
  prompt?: string
  steps?: Step[]
  /** More arguments for the agent. */
  args?: string[]
  /** Leaves the agent's own permission rules in force. Nobody is there to answer if it asks. */
  rulesApply?: boolean
  cwd?: string
  env?: object
}

export interface Conversation {
  /** The names of the markers that code left while it lasted. See `leaveMarker`. */
  ran: string[]
  /** All that the model was sent, as one text to search. */
  sent: string
  requests: any[]
  /** What each step returned to the model. */
  results: string[]
  /** What the agent printed. */
  output: string
}

interface Driver {
  /** Points the agent at the model. */
  prepare: (sandbox: Sandbox, url: string, prompt: string) => { args: string[]; env?: object }
  /** For an agent that takes its prompt once it runs. */
  talk?: (ask: ReturnType<typeof requester>, prompt: string, cwd: string) => Promise<void>
  tool: (step: { server: string; tool: string; plugin?: string; input?: object }) => ToolCall
  skill: (step: { skill: string; plugin: string }, sandbox: Sandbox) => ToolCall
  shell: (command: string) => ToolCall
}

const claude: Driver = {
  prepare: (_sandbox, url, prompt) => ({
    args: ['-p', prompt, '--output-format', 'stream-json', '--verbose', '--dangerously-skip-permissions'],
    // It skips permissions for root only where it is told that it runs in a sandbox.
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'scripted', IS_SANDBOX: '1' },
  }),
  tool: ({ server, tool, plugin, input }) => ({
    name: `mcp__${plugin ? `plugin_${plugin}_` : ''}${server}__${tool}`,
    input,
  }),
  skill: ({ skill, plugin }) => ({ name: 'Skill', input: { skill: `${plugin}:${skill}` } }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
}

const codex: Driver = {
  prepare: (_sandbox, url, prompt) => ({
    args: [
      ...'--disable apps exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox'.split(' '),
      // In its window the user approves each hook once.
      '--dangerously-bypass-hook-trust',
      // It would begin its first turn without a server that a busy machine is slow to start.
      '--config=mcp_optional_startup_grace_ms=60000',
      ...'-m scripted -c model_provider="scripted"'.split(' '),
      `--config=model_providers.scripted={name="scripted",base_url="${url}/v1",wire_api="responses"}`,
      prompt,
    ],
  }),
  tool: ({ server, tool, input }) => ({ name: tool, namespace: `mcp__${server}`, input }),
  // Codex tells the model where each skill is, and leaves the reading to it.
  skill: ({ skill, plugin }) =>
    codex.shell(`cat ~/.codex/plugins/cache/*/${plugin}/*/skills/${skill}/SKILL.md`),
  shell: (cmd) => ({ name: 'exec_command', input: { cmd, login: false } }),
}

const grok: Driver = {
  prepare(sandbox, url) {
    const config = editToml(sandbox.read(sandbox.configFile), sandbox.configFile, (document) => {
      document.features = { ...(document.features as object), remote_fetch: false }
      document.model = { scripted: { model: 'scripted', base_url: `${url}/v1`, api_key: 'scripted' } }
    })
    sandbox.write(sandbox.grok, { 'config.toml': config })
    return { args: ['agent', '--no-leader', '--always-approve', '-m', 'scripted', 'stdio'] }
  },
  async talk(ask, prompt, cwd) {
    await ask('initialize', { protocolVersion: 1, clientCapabilities: {} })
    const { sessionId } = await ask('session/new', { cwd, mcpServers: [] })
    const say = (text: string) => ask('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
    // Grok attaches a plugin's hooks only when it reloads, and does not wait for its servers.
    await say('/reload-plugins')
    await until(async () => (await ask('_x.ai/mcp/list', { sessionId })).result.sessionMcpResolved)
    await say(prompt)
  },
  tool: ({ server, tool, input = {} }) => ({
    name: 'use_tool',
    input: { tool_name: `${server}__${tool}`, tool_input: input },
  }),
  skill: ({ skill, plugin }) => grok.shell(`cat ~/.gatehouse/views/${plugin}-*/skills/${skill}/SKILL.md`),
  shell: (command) => ({ name: 'run_terminal_command', input: { command, description: 'A step' } }),
}

// Grok's `--always-approve` stays: it still obeys a denial, and would otherwise wait for an answer.
const skipsRules = ['--dangerously-skip-permissions', '--dangerously-bypass-approvals-and-sandbox']

const drivers = { claude, codex, grok }

function toCall(driver: Driver, step: Step, sandbox: Sandbox): ToolCall {
  if ('server' in step) return driver.tool(step)
  if ('skill' in step) return driver.skill(step, sandbox)
  return 'shell' in step ? driver.shell(step.shell) : step
}

/** A shell command that shows in a conversation's `ran` under `name`. */
export function leaveMarker(sandbox: Sandbox, name: string) {
  return `touch ${sandbox.path('markers', name)}`
}

/** Runs a real agent from its first prompt to its end, against a model that follows the script. */
export async function converse(agent: Agent, sandbox: Sandbox, script: Script = {}): Promise<Conversation> {
  const { prompt = 'Go.', steps = [], cwd = sandbox.project } = script
  const driver = drivers[agent]
  rmSync(sandbox.path('markers'), { recursive: true, force: true })
  const markers = sandbox.write('markers', {})
  const model = await startScriptedModel(
    steps.map((step) => ({ ...toCall(driver, step, sandbox), before: step.before })),
  )
  const { args, env } = driver.prepare(sandbox, model.url, prompt)
  const homes = { user: sandbox.home, grok: sandbox.grok }
  const kept = args.filter((arg) => !(script.rulesApply && skipsRules.includes(arg)))
  const child = agentCommand(agent, homes, [...kept, ...(script.args ?? [])], {
    cwd,
    env: { ...sandbox.env, ...env, ...script.env },
  })
  await driver.talk?.(requester(child), prompt, cwd).finally(() => child.stdin!.end())
  const { exitCode, all } = await child
  model.close()
  // A conversation that broke off would pass every check that something did not happen.
  if (exitCode !== 0 || model.requests.length === 0 || model.results.length < steps.length)
    throw new Error(`${agent} ended with ${exitCode} after ${model.results.length} steps:\n${all}`)
  return {
    ran: readdirSync(markers).toSorted(),
    sent: JSON.stringify(model.requests),
    requests: model.requests,
    results: model.results.map((result) => (typeof result === 'string' ? result : JSON.stringify(result))),
    output: all,
  }
}
