import type { AgentMode } from '#shared/agents.ts'
import type { Component } from '#shared/components.ts'
import { type Cost, estimateTokens } from '#shared/costs.ts'
import { allowsPlugin, allowsServer, type Profile } from '#shared/profiles.ts'
import type { Tool } from '#shared/tools.ts'
import { metaTools } from '../../gateway/search-mode.ts'
import { isLoadedBy } from '../../manifest/load-table.ts'
import type { Instance } from '../../mcp/instance.ts'
import type { ToolRegistry } from '../../tools/registry.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import type { PluginState } from '../workspace/plugin-state.ts'

export type Tally = Pick<Cost, 'tokens' | 'uncounted'>

interface Viewer {
  agent?: string
  profile?: Profile
}

export function sum(...tallies: Tally[]): Tally {
  return {
    tokens: tallies.reduce((total, { tokens }) => total + tokens, 0),
    uncounted: tallies.flatMap(({ uncounted }) => uncounted),
  }
}

function counted(tokens: number): Tally {
  return { tokens, uncounted: [] }
}

/** A server's instructions and these of its tools. One that is held back costs nothing. */
function serverTokens({ connection, spec }: Instance, tools: readonly Tool[]): Tally {
  if (connection.state !== 'ready')
    return { tokens: 0, uncounted: connection.state === 'disabled' ? [] : [spec.identity.id] }
  return counted(
    tools.reduce((total, { tokens }) => total + tokens, estimateTokens(connection.instructions ?? '')),
  )
}

/** What the gateway offers this viewer of these servers. */
export function offeredTokens(
  registry: ToolRegistry,
  instances: readonly Instance[],
  mode: AgentMode,
  viewer: Viewer = {},
): Tally {
  const allowed = instances.filter(({ spec }) => allowsServer(viewer.profile, spec.identity))
  const tools = registry.over(
    () => allowed,
    () => viewer,
  )
  const listed = (instance: Instance): Tool[] =>
    mode === 'search' ? [] : tools.toolsOf(instance).filter(({ modelVisible }) => modelVisible)
  return sum(
    counted(mode === 'search' ? estimateTokens(JSON.stringify(metaTools(tools))) : 0),
    ...allowed.map((instance) => serverTokens(instance, listed(instance))),
  )
}

/** A model is told the name and description of each of these, and reads the rest only when it uses one. */
export function documentTokens(components: readonly Component[]): Tally {
  const announced = components.filter(
    ({ kind, header }) =>
      (kind === 'skills' || kind === 'commands' || kind === 'agents') &&
      String(header?.['disable-model-invocation']) !== 'true',
  )
  return counted(
    estimateTokens(announced.map(({ name, description = '' }) => `${name}: ${description}`).join('\n')),
  )
}

export function allowedComponents({ status }: PluginState): Component[] {
  return status.components.filter(({ access }) => access === 'allowed')
}

/** All that a connected agent gets: from the gateway, from its entries and views, and by itself. */
export function agentTokens(
  registry: ToolRegistry,
  plugins: readonly PluginState[],
  { adapter, status }: AgentState,
  mode: AgentMode,
  profile: Profile | undefined,
): Tally {
  const viewer = { agent: adapter.id, profile }
  const own = registry.instances().filter(({ spec }) => spec.identity.bypassedBy?.includes(adapter.name))
  const ours = registry.instances().filter((instance) => !own.includes(instance))
  const isDirect = ({ spec }: Instance): boolean => status.direct.includes(spec.identity.id)
  const documents = plugins.flatMap((state) => {
    const { id, components, outlook } = state.status
    if (outlook.some(({ agent, loads }) => loads && agent === adapter.name))
      return components.filter(
        ({ access, bypassedBy }) => access === 'allowed' || bypassedBy.includes(adapter.name),
      )
    return status.delivered.includes(id) && allowsPlugin(profile, id) ? allowedComponents(state) : []
  })
  return sum(
    offeredTokens(
      registry,
      mode === 'each' ? [] : ours.filter((instance) => !isDirect(instance)),
      mode,
      viewer,
    ),
    offeredTokens(registry, ours.filter(isDirect), 'each', viewer),
    ...own.map((instance) => bypassedTokens(registry, instance, adapter)),
    documentTokens(documents.filter(({ kind }) => isLoadedBy(adapter.name, kind))),
  )
}

/** No rule or profile reaches a server that an agent starts itself. Our switches do, where it reads our config. */
function bypassedTokens(
  registry: ToolRegistry,
  instance: Instance,
  { dialect }: AgentState['adapter'],
): Tally {
  const heedsSwitches = dialect === undefined
  if (!heedsSwitches && instance.connection.state !== 'ready')
    return { tokens: 0, uncounted: [instance.spec.identity.id] }
  return serverTokens(
    instance,
    registry.toolsOf(instance).filter(({ enabled }) => enabled || !heedsSwitches),
  )
}
