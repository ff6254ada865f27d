import type { ToolMode } from '#shared/agents.ts'
import type { Problem } from '#shared/errors.ts'

export const pipeProtocol = 1
export const maxMessageLength = 64 * 1024 * 1024

/** Which endpoint a client wants, and who it says it is. None of it gives any right. */
export interface Address {
  /** Without one, the aggregate. */
  server?: string
  /** The key of the plugin whose `server` is meant, whoever else has that name. */
  plugin?: string
  tools: ToolMode
  agent?: string
  /** It outranks the profile of the project and of the agent. */
  profile?: string
  folder?: string
  env?: Record<string, string>
  /** When the agent started this `connect`, which may have been with an earlier host. */
  startedAt?: number
}

/** `connect` says this first, and the host answers with a `Welcome`. All later lines are MCP. */
export type Hello = Address & { protocol: number }

export interface Welcome {
  problem?: Problem
  /** Absent from a host of a release that ran every client's servers in one folder. */
  scoped?: true
  /** Absent from a host of a release that had no profiles, and would give a client everything. */
  profiled?: true
}

/** From the host: it is about to be replaced, so new requests should wait for its successor. */
export const leavingMethod = 'notifications/gatehouse/leaving'
/** From `connect`: this session began with another host, and its lists may be out of date. */
export const resumedMethod = 'notifications/gatehouse/resumed'
