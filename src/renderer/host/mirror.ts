import { create } from 'zustand'
import type { HostEvent } from '#shared/contract.ts'
import type { Problem } from '#shared/errors.ts'
import { applyEvents, type HostState } from './apply-events.ts'
import { bridge, call } from './bridge.ts'

/** The window's copy of the host's state. Nothing but the host's own messages changes it. */
export const useHost = create<HostState & { loaded?: boolean; problem?: Problem }>(() => ({
  workspace: {
    plugins: [],
    marketplaces: [],
    suggestions: [],
    agents: [],
    problems: [],
    refusals: [],
    toolRules: [],
    profiles: { profiles: [], uses: [] },
    profileLimits: [],
    settings: {
      language: 'system',
      theme: 'system',
      keepRunning: false,
      startAtLogin: false,
      notifications: false,
      logArguments: false,
    },
  },
  servers: [],
  tools: [],
  processes: [],
  waitingCalls: [],
  revisions: {},
}))

export async function mirrorHost(): Promise<void> {
  useHost.setState({ problem: undefined })
  // What happens while the snapshot is on its way may not be in it, and is replayed on top.
  const early: HostEvent[] = []
  const unsubscribe = bridge.subscribe((events) => {
    if (useHost.getState().loaded) useHost.setState((state) => applyEvents(state, events))
    else early.push(...events)
  })
  const snapshot = await call('host.snapshot', {})
  if (snapshot.ok) {
    useHost.setState({ ...applyEvents({ ...snapshot.value, revisions: {} }, early), loaded: true })
  } else {
    unsubscribe()
    useHost.setState({ problem: snapshot.problem })
  }
}

export function useRevision(kind: 'log' | 'resources' | 'prompts', server: string): number {
  return useHost(({ revisions }) => revisions[`${kind}:${server}`] ?? 0)
}
