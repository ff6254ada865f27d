import { setTimeout as sleep } from 'node:timers/promises'
import type { Tool } from '#shared/tools.ts'
import { agentNamed } from '../agents/known-agents.ts'
import type { Peer } from '../mcp/callers.ts'
import type { ListKind } from '../mcp/client.ts'
import type { Clock } from '../mcp/clock.ts'
import type { Instance } from '../mcp/instance.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { CallParts } from '../tools/call.ts'
import type { CallerServers } from '../tools/caller-servers.ts'
import { Pacer } from './pacer.ts'
import { unanswerable } from './questions.ts'
import { ResourceOwners } from './resource-owners.ts'
import { describeServers } from './summary.ts'
import { SuspendedCalls } from './suspended-calls.ts'
import type { Address } from './wire.ts'

/** Some agents list tools once and never again, and give up on a server after ten seconds. */
const discoveryPatienceMs = 5000

const longestName = 200

export const unnamedClient = 'Unnamed client'

export type Announcement = { list: ListKind } | { uri: string }

const noChannel: Peer = {
  notify: () => undefined,
  request: async (request) => unanswerable(request),
}

export interface ClientParts extends Omit<CallParts, 'servers'> {
  clock: Clock
  /** An agent has a client here that it started at that time. */
  onAgentStarted: (agent: string, startedAt: number) => void
}

/** What the gateway keeps for one client between its requests. */
export class GatewayClient {
  readonly address: Address
  readonly servers: CallerServers
  readonly activity: CallParts['activity']
  readonly approvals: CallParts['approvals']
  readonly suspendedCalls: SuspendedCalls
  readonly pacer = new Pacer()
  readonly resourceOwners = new ResourceOwners()
  /** Its channel is set by the entry point, for a client that stays connected. */
  readonly peer: Peer = { ...noChannel }
  /** Set by the entry point that it came through. */
  announce: (announcement: Announcement) => void = () => undefined
  /** Requests that wait for a server. */
  running = 0
  readonly #patientUntil = performance.now() + discoveryPatienceMs
  readonly #watches = new Map<string, Promise<() => void>>()
  readonly #onClosed: () => void
  readonly #onAgentStarted: ClientParts['onAgentStarted']
  #offered: { tools: (Tool[] | string)[]; ready: string }

  constructor(
    { clock, activity, approvals, onAgentStarted }: ClientParts,
    address: Address,
    servers: CallerServers,
    onClosed: () => void,
  ) {
    this.address = address
    this.servers = servers
    servers.peer = this.peer
    this.activity = activity
    this.approvals = approvals
    this.#onClosed = onClosed
    this.#onAgentStarted = onAgentStarted
    this.suspendedCalls = new SuspendedCalls(clock)
    this.#offered = this.#offer()
  }

  /** Its servers start once it has said who it is, since that decides whether its folder is trusted. */
  start(request: unknown): void {
    const params = isTable(request) && isTable(request.params) ? request.params : {}
    // Read here, since the SDK drops the capabilities that it does not know.
    const initializes = isTable(request) && request.method === 'initialize'
    const declared = initializes
      ? params.capabilities
      : isTable(params._meta) && params._meta['io.modelcontextprotocol/clientCapabilities']
    if (isTable(declared)) this.servers.capabilities = declared
    if (this.servers.name !== undefined) return
    const clientName = clientNameIn(request)
    this.servers.name = clientName ?? this.address.agent ?? unnamedClient
    const { scope } = this.servers
    // Grok also starts the entries of Claude Code and Cursor, so its name counts for more than the entry's.
    if (clientName?.startsWith('grok')) scope.profiled = { ...scope.profiled, agent: 'grok' }
    this.servers.start(clientName && agentNamed(clientName))
    this.#offered = this.#offer()
    const agent = scope.profiled?.agent ?? scope.agent
    if (agent && this.address.startedAt) this.#onAgentStarted(agent, this.address.startedAt)
  }

  /** Waits for servers that are starting, but only while the client is new. */
  async discovered(): Promise<void> {
    const left = this.#patientUntil - performance.now()
    if (left > 0)
      await Promise.race([this.servers.tools.discovered(), sleep(left, undefined, { ref: false })])
  }

  /** Tells the client of each list that differs from when this was last called. */
  announceChanges(): void {
    const [before, now] = [this.#offered, (this.#offered = this.#offer())]
    if (before.tools.length !== now.tools.length || before.tools.some((list, at) => list !== now.tools[at]))
      this.announce({ list: 'tools' })
    if (before.ready === now.ready) return
    this.announce({ list: 'resources' })
    this.announce({ list: 'prompts' })
  }

  /** `uri` is the client's name for the resource, and `original` its server's. */
  async watch(uri: string, instance: Instance, original: string): Promise<void> {
    const watch = this.#watches.get(uri) ?? instance.watchResource(original, () => this.announce({ uri }))
    this.#watches.set(uri, watch)
    await watch.catch((error: unknown) => {
      this.#watches.delete(uri)
      throw error
    })
  }

  unwatch(uri: string): void {
    void Promise.allSettled([this.#watches.get(uri)?.then((stop) => stop())])
    this.#watches.delete(uri)
  }

  close(): void {
    this.announce = () => undefined
    Object.assign(this.peer, noChannel)
    for (const uri of this.#watches.keys()) this.unwatch(uri)
    this.suspendedCalls.close()
    this.servers.close()
    this.#onClosed()
  }

  #offer(): { tools: (Tool[] | string)[]; ready: string } {
    const { address, servers } = this
    const instances = servers.instances()
    const searching = address.server === undefined && address.tools === 'search'
    return {
      tools: searching
        ? [describeServers(servers.tools)]
        : instances.map((instance) => servers.tools.toolsOf(instance)).filter((tools) => tools.length > 0),
      ready: instances
        .filter(
          ({ connection }) =>
            connection.state === 'ready' && (connection.offers.prompts || connection.offers.resources),
        )
        .map(({ spec }) => spec.identity.id)
        .join(),
    }
  }
}

/** A client of a 2025 revision names itself in `initialize`, and a later one in every request. */
export function clientNameIn(request: unknown): string | undefined {
  const { clientInfo, _meta } = isTable(request) && isTable(request.params) ? request.params : ({} as Table)
  const info = clientInfo ?? (isTable(_meta) && _meta['io.modelcontextprotocol/clientInfo'])
  return isTable(info) && typeof info.name === 'string' ? info.name.slice(0, longestName) : undefined
}
