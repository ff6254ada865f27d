import type { ClientCapabilities, Tool } from '@modelcontextprotocol/client'
import type { Problem } from '#shared/errors.ts'
import type { Translatable } from '#shared/i18n/translatable.ts'
import type { Rights, RightsHolder } from '#shared/rights.ts'
import type { Hold, ServerStatus } from '#shared/servers.ts'
import type { ToolRule } from '#shared/tool-policy.ts'
import type { Endpoint } from '../config/server-definition.ts'
import type { Variables } from '../config/variables.ts'
import type { RelativePath } from '../manifest/relative-path.ts'
import type { Permit } from '../trust/gates.ts'

/** What the files say of how to start a server, whoever calls it. */
export interface LaunchTemplate {
  /** A server restarts when this changes, and for no other change of its config. */
  fingerprint: string
  endpoint: Endpoint
  /** A plugin's server can be described only by one who holds its permit. */
  permit: Permit | undefined
  /** Set for a local server that runs in the sandbox. */
  sandbox: { holder: RightsHolder; rights: Rights; definedByUser: boolean } | undefined
  /** The sealed folder that `${__dirname}` stands for. A plugin's is unpacked from its `bundle` when needed. */
  install?: { root: string } | { bundle: RelativePath }
  /** The user approved a project's command for this folder, so it runs in no other. */
  reviewedFolder: string | undefined
  /** Why policy forbids it, given the endpoint with its variables filled in if that is known. */
  refusal: (started: Endpoint | undefined) => Translatable | undefined
  /** The values of a plugin's options, which outrank the environment's. */
  options: Variables
  /** Whose keychain entries outrank both, highest last. */
  secretOwners: string[]
  startupTimeoutMs: number
  toolTimeoutMs: (tool: string) => number
  restarts: boolean
}

/** Where a local server's command runs. */
export type RunLocation =
  | { kind: 'folder'; path: string }
  | { kind: 'private-folder'; name: string }
  | { kind: 'plugin-view' }

/** How to start a server for one scope. */
export interface LaunchSpec extends LaunchTemplate {
  location: RunLocation
  /** The folder that the server gets as its MCP root. A server may read all of its root, so it must be trusted. */
  root: string | undefined
  /** The caller's values, which outrank the base environment's. */
  callerEnv: Variables
  /** Set for a process that serves one agent, to what that agent can do. */
  clientCapabilities?: ClientCapabilities
}

export type Plan<Launch> =
  | { kind: 'run'; launch: Launch }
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
export interface ServerRecord {
  /** Its source and its name, which tell it from every other server in every folder. */
  key: string
  /** The key of the plugin that brought it. */
  pluginKey: string | undefined
  /** A plugin's server whose name another has taken here. Only that plugin's own entry reaches it. */
  overridden: boolean
  identity: Pick<
    ServerStatus,
    | 'id'
    | 'name'
    | 'source'
    | 'overrides'
    | 'transport'
    | 'target'
    | 'revision'
    | 'enabled'
    | 'mode'
    | 'rights'
    | 'package'
    | 'unpinned'
    | 'setup'
    | 'bypassedBy'
    | 'copiedIn'
  >
  plan: Plan<LaunchTemplate>
  /** The variables that its definition names, and that neither the keychain nor Gatehouse provides. */
  variables: readonly string[]
  toolRules: {
    disabled: readonly string[]
    policy: readonly ToolRule[]
    /** The ids that it has when plugins with a server of the same name come or go. */
    otherServerIds: readonly string[]
    /** Where it is set, every other tool is off too. */
    allowed?: readonly string[]
    accepted: Accepted
    holdChanges: boolean
  }
}

/** One server, as one scope gets it. */
export interface ServerSpec extends Omit<ServerRecord, 'plan'> {
  plan: Plan<LaunchSpec>
  /** Callers share a process when this is equal. */
  processKey: string
}
