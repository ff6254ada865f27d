import type { AgentState } from './agent-state.ts'
import type { ConfiguredServer } from './server-specs.ts'

/** Names the agents that reach a server without Gatehouse, and so get its tools whatever we hold back. */
export function withBypasses(server: ConfiguredServer, agents: readonly AgentState[]): ConfiguredServer {
  const { name, source, owner, routed } = server.claim
  const bypassedBy = agents
    .filter(
      ({ adapter, own }) =>
        (!routed && adapter.reads?.(source)) ||
        own.some((entry) => entry.enabled && [entry.name, entry.importedAs].includes(name)) ||
        owner?.status.outlook.some(({ agent, loads }) => loads && agent === adapter.name),
    )
    .map(({ adapter }) => adapter.name)
  return { ...server, identity: { ...server.identity, bypassedBy } }
}
