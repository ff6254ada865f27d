import type { HostEvent, Snapshot } from '#shared/contract.ts'

export interface HostState extends Snapshot {
  /** Counts the events that carry no data and only say "fetch it again", by `kind` or `kind:server`. */
  revisions: Record<string, number>
}

export function applyEvents(state: HostState, events: readonly HostEvent[]): HostState {
  return events.reduce(applyEvent, state)
}

function applyEvent(state: HostState, event: HostEvent): HostState {
  switch (event.kind) {
    case 'workspace': {
      const known = new Map(
        [...state.workspace.plugins, ...event.workspace.plugins].map((each) => [each.id, each]),
      )
      const plugins = event.pluginIds.flatMap((id) => known.get(id) ?? [])
      return { ...state, workspace: { ...event.workspace, plugins } }
    }
    case 'processes':
      return { ...state, processes: event.processes }
    case 'waitingCalls':
      return { ...state, waitingCalls: event.waitingCalls }
    case 'tools':
      return { ...state, tools: [...notOf(event.server, state.tools), ...event.tools] }
    case 'status': {
      const others = state.servers.filter(({ id }) => id !== event.server)
      return event.status
        ? { ...state, servers: [...others, event.status] }
        : { ...state, servers: others, tools: notOf(event.server, state.tools) }
    }
    default: {
      const key = event.kind === 'activity' ? event.kind : `${event.kind}:${event.server}`
      return { ...state, revisions: { ...state.revisions, [key]: (state.revisions[key] ?? 0) + 1 } }
    }
  }
}

function notOf(server: string, tools: Snapshot['tools']): Snapshot['tools'] {
  return tools.filter((tool) => tool.server !== server)
}
