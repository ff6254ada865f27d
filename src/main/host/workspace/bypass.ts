import { isCopyOf } from '../../agents/own-servers.ts'
import type { AgentState } from './agent-state.ts'
import type { ConfiguredServer } from './server-specs.ts'

/** Names the agents that reach a server without Gatehouse, and so get its tools whatever we hold back. */
export function withBypasses(server: ConfiguredServer, agents: readonly AgentState[]): ConfiguredServer {
  const { name, source, owner, routed } = server.claim
  const withCopy = agents.filter(({ own }) => own.some((entry) => isCopyOf(entry, name)))
  const bypassedBy = agents
    .filter(
      (each) =>
        (!routed && each.adapter.reads?.(source)) ||
        withCopy.includes(each) ||
        owner?.status.outlook.some(({ agent, loads }) => loads && agent === each.adapter.name),
    )
    .map(({ adapter }) => adapter.name)
  // A server that has not been imported is that copy.
  const copiedIn =
    source.kind === 'agent' ? [] : withCopy.map(({ adapter }) => ({ agent: adapter.id, name: adapter.name }))
  return { ...server, identity: { ...server.identity, bypassedBy, copiedIn } }
}
