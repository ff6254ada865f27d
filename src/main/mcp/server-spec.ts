import type { ClientCapabilities, Tool } from '@modelcontextprotocol/client'
import type { Problem } from '#shared/errors.ts'
import type { Translatable } from '#shared/i18n/translatable.ts'
import type { Hold, ServerStatus } from '#shared/servers.ts'
import type { Endpoint } from '../config/server-definition.ts'
import type { Variables } from '../config/variables.ts'
import type { Permit } from '../trust/gates.ts'

/** Where a server's command runs. A plugin's can be described only by one who holds its permit. */
type Ground =
  | {
      kind: 'folder'
      path: string
      /** The user approved the command for this folder, so it runs in no other. */
      reviewed: boolean
    }
  | { kind: 'plugin'; permit: Permit }

export interface Recipe {
  /** A server restarts when this changes, and for no other change of its config. */
  fingerprint: string
  endpoint: Endpoint
  ground: Ground
  /** Why policy forbids it, given the endpoint with its variables filled in if that is known. */
  refusal: (started: Endpoint | undefined) => Translatable | undefined
  /** Values that outrank the environment's. */
  variables: Variables
  /** Whose keychain entries outrank both, highest last. */
  secretOwners: string[]
  startupTimeoutMs: number
  toolTimeoutMs: (tool: string) => number
  restarts: boolean
  /** Set for an instance that serves one agent. */
  client?: {
    /** Its working folder, if that is trusted. */
    folder: string | undefined
    capabilities: ClientCapabilities
  }
}

export type Plan =
  | { kind: 'run'; recipe: Recipe }
  | { kind: 'held'; hold: Hold }
  | { kind: 'invalid'; problem: Problem }

/** What a server told models when it was first seen or last reviewed. A part that is absent has not been seen yet. */
export interface Accepted {
  tools?: {
    fingerprints: ReadonlySet<string>
    names: ReadonlySet<string>
    /** The names that count as removed when the shared process does not offer them. */
    expected: ReadonlySet<string>
  }
  instructions?: string
}

/** What one process of a server tells a model. */
export interface Offer {
  tools: readonly Tool[]
  instructions: string | undefined
}

/** What the files ask of one server. */
export interface ServerSpec {
  identity: Pick<
    ServerStatus,
    | 'id'
    | 'name'
    | 'source'
    | 'overrides'
    | 'transport'
    | 'target'
    | 'enabled'
    | 'mode'
    | 'setup'
    | 'bypassedBy'
  >
  plan: Plan
  toolRules: {
    disabled: readonly string[]
    accepted: Accepted
    holdChanges: boolean
  }
}
