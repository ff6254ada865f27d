import { setTimeout as sleep } from 'node:timers/promises'
import type { Tool } from '#shared/tools.ts'
import type { ListKind } from '../mcp/client.ts'
import type { Instance } from '../mcp/instance.ts'
import { Pacer } from './pacer.ts'
import { Parking } from './parking.ts'
import { type GatewayParts, Reach } from './reach.ts'
import { ResourceOwners } from './resource-owners.ts'
import { describeServers } from './summary.ts'
import type { Address } from './wire.ts'

/** Some agents list tools once and never again, and give up on a server after ten seconds. */
const discoveryPatienceMs = 5000

export type Announcement = { list: ListKind } | { uri: string }

/** What the gateway keeps for one client between its requests. */
export class GatewayClient {
  readonly address: Address
  readonly reach: Reach
  readonly parking: Parking
  readonly pacer = new Pacer()
  readonly resourceOwners = new ResourceOwners()
  /** Set by the door that it came through. */
  announce: (announcement: Announcement) => void = () => undefined
  /** Requests that wait for a server. */
  running = 0
  readonly #patientUntil = performance.now() + discoveryPatienceMs
  readonly #watches = new Map<string, Promise<() => void>>()
  readonly #onClosed: () => void
  #offered: { tools: (Tool[] | string)[]; ready: string }

  constructor(parts: GatewayParts, address: Address, onClosed: () => void) {
    this.address = address
    this.#onClosed = onClosed
    this.parking = new Parking(parts.clock)
    this.reach = new Reach(parts, address, (change) => {
      if (change === 'resources' || change === 'prompts') this.announce({ list: change })
      else queueMicrotask(() => this.announceChanges())
    })
    this.#offered = this.#offer()
  }

  /** Waits for servers that are starting, but only while the client is new. */
  async discovered(): Promise<void> {
    const left = this.#patientUntil - performance.now()
    if (left > 0) await Promise.race([this.reach.tools.discovered(), sleep(left, undefined, { ref: false })])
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

  async watch(uri: string, instance: Instance): Promise<void> {
    const watch = this.#watches.get(uri) ?? instance.watchResource(uri, () => this.announce({ uri }))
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
    for (const uri of this.#watches.keys()) this.unwatch(uri)
    this.parking.close()
    this.reach.close()
    this.#onClosed()
  }

  #offer(): { tools: (Tool[] | string)[]; ready: string } {
    const { address, reach } = this
    const instances = reach.instances()
    const searching = address.server === undefined && address.tools === 'search'
    return {
      tools: searching
        ? [describeServers(reach.tools)]
        : instances.map((instance) => reach.tools.toolsOf(instance)).filter((tools) => tools.length > 0),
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
