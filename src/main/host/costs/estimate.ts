import type { Input } from '#shared/contract.ts'
import type { Costs } from '#shared/costs.ts'
import { msg, type Wording } from '#shared/i18n/translatable.ts'
import { allowsPlugin, profileFor } from '#shared/profiles.ts'
import type { Instance } from '../../mcp/instance.ts'
import type { ToolRegistry } from '../../tools/registry.ts'
import { commandHookOf } from '../../trust/view-hooks.ts'
import type { Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { agentTokens, allowedComponents, documentTokens, offeredTokens, sum } from './tokens.ts'
import { UsageRecord } from './usage.ts'

const dayMs = 86_400_000

interface Facts {
  workspace: Workspace
  tools: ToolRegistry
  usage: UsageRecord
}

export async function estimateCosts(
  context: Uses<'workspace' | 'servers' | 'activity'>,
  { days, discover }: Input<'costs.estimate'>,
): Promise<Costs> {
  const { servers, activity } = context
  if (discover) await servers.tools.discovered()
  const usage = new UsageRecord(days ? await activity.list(Infinity) : [], Date.now() - (days ?? 0) * dayMs)
  const { workspace } = context
  const { plugins, agents, project, status } = workspace
  const instances = servers.instances()
  const tools = servers.tools.over(
    () => instances,
    () => ({}),
  )
  const facts = { workspace, tools, usage }
  return {
    since: usage.since,
    servers: instances
      .filter(({ spec }) => spec.identity.source.kind !== 'agent')
      .map((instance) => serverCost(facts, instance)),
    plugins: plugins.map((state) => pluginCost(facts, state)),
    profiles: status.profiles.profiles.map((profile) => {
      const documents = documentTokens(
        plugins.filter(({ plugin }) => allowsPlugin(profile, plugin.id)).flatMap(allowedComponents),
      )
      return {
        id: profile.name,
        name: profile.name,
        ...sum(documents, offeredTokens(tools, instances, 'all', { profile })),
        searchTokens: sum(documents, offeredTokens(tools, instances, 'search', { profile })).tokens,
      }
    }),
    agents: agents.flatMap((agent) => {
      const { id, name, tools: mode } = agent.status
      const profile = profileFor(status.profiles, { agent: id, folder: project?.folder })
      return mode
        ? { id, name, mode, profile: profile?.name, ...agentTokens(tools, plugins, agent, mode, profile) }
        : []
    }),
  }
}

function serverCost({ workspace, tools, usage }: Facts, instance: Instance): Costs['servers'][number] {
  const { id, name, enabled, source } = instance.spec.identity
  const plugin = source.pluginId
  const offered = tools.toolsOf(instance).filter(({ modelVisible }) => modelVisible)
  const bypass = whyBypassed(workspace, instance.spec.identity.bypassedBy ?? [])
  return {
    id,
    name,
    plugin,
    enabled,
    ...offeredTokens(tools, [instance], 'all'),
    toolCount: offered.length,
    usage:
      instance.connection.state === 'disabled'
        ? { state: 'off' }
        : usage.of('server', id, { plugin, unseen: whyServerUnseen(workspace, instance) }),
    unusedTools: offered
      .filter((tool) => usage.of('tool', tool.id, { unseen: bypass }).state === 'unused')
      .map((tool) => ({ id: tool.id, tokens: tool.tokens })),
  }
}

function pluginCost({ workspace, tools, usage }: Facts, state: PluginState): Costs['plugins'][number] {
  const { id, name, enabled, outlook } = state.status
  const servers = tools.instances().filter(({ spec }) => spec.identity.source.pluginId === id)
  const allowed = allowedComponents(state)
  const unseen =
    whyPluginUnseen(workspace, state) ??
    servers.map((server) => whyServerUnseen(workspace, server)).find(Boolean)
  return {
    id,
    name,
    enabled,
    ...sum(documentTokens(allowed), offeredTokens(tools, servers, 'all')),
    usage:
      allowed.length === 0 && !outlook.some(({ loads }) => loads)
        ? { state: 'off' }
        : usage.of('plugin', id, { plugin: id, unseen }),
  }
}

/** Any server in Grok's config counts as bypassed, though Grok may not be on this computer. */
function whyBypassed({ agents }: Workspace, names: readonly string[]): Wording | undefined {
  const agent = agents.find(
    ({ status }) => (status.detected || status.connected) && names.includes(status.name),
  )
  return (
    agent && msg('{agent} loads it by itself, where Activity does not see it.', { agent: agent.status.name })
  )
}

function whyServerUnseen(workspace: Workspace, { spec, connection }: Instance): Wording | undefined {
  const bypass = whyBypassed(workspace, spec.identity.bypassedBy ?? [])
  if (bypass || connection.state === 'disabled') return bypass
  if (connection.state !== 'ready')
    return 'It had no tool calls, but is not ready, so what else it offers is not known.'
  const { prompts, resources } = connection.offers
  return prompts || resources
    ? 'It had no tool calls, but Activity does not see prompts and resources.'
    : undefined
}

/** Activity sees calls to a plugin's servers, and the hooks that `gatehouse hook` runs for an install of ours. */
function whyPluginUnseen(workspace: Workspace, state: PluginState): Wording | undefined {
  const { plugin, status } = state
  const parts = plugin.files.ok && plugin.install ? plugin.files.value.parts : []
  const loggedHooks = new Set(parts.filter(commandHookOf).map(({ component }) => component.id))
  const isSeen = allowedComponents(state).every(
    ({ kind, id }) => kind === 'mcpServers' || kind === 'scripts' || loggedHooks.has(id),
  )
  return (
    whyBypassed(
      workspace,
      status.outlook.flatMap(({ agent, loads }) => (loads ? agent : [])),
    ) ??
    (isSeen ? undefined : 'Activity sees only tool calls and command hooks, and it has more, such as skills.')
  )
}
