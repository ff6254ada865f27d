import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { GatewayStatus } from '#shared/agents.ts'
import type { HostEvent } from '#shared/contract.ts'
import { toProblem } from '#shared/errors.ts'
import { accessFile } from './access.ts'
import { GatewayClient } from './client.ts'
import { HttpDoor } from './http-door.ts'
import { admitPipe } from './pipe-door.ts'
import type { GatewayParts } from './reach.ts'
import { type Address, leavingMethod } from './wire.ts'

/** For a `connect` to hear that we are leaving, and to stop sending. */
const noticeMs = 1000
/** A client that has stopped reading must not keep the host's process alive. */
const lastReadMs = 5000
const pollMs = 20

/** The MCP endpoints of a host, and the clients at them. */
export class Gateway {
  readonly #parts: GatewayParts
  readonly #clients = new Set<GatewayClient>()
  readonly #pipes = new Set<Socket>()
  readonly #http = new HttpDoor((address) => this.#openClient(address))
  #lastPipeClosed = -Infinity

  constructor(parts: GatewayParts) {
    this.#parts = parts
  }

  /** A port that was asked for must be had. Otherwise agents on stdio are served even if HTTP cannot be. */
  async listen(port: number | undefined): Promise<void> {
    await this.#http.listen(this.#parts.homes, port).catch((error: unknown) => {
      if (port !== undefined) throw error
      this.#http.problem = toProblem(error)
    })
  }

  status(): GatewayStatus {
    const { url, problem } = this.#http
    return { url, problem, tokenFile: accessFile(this.#parts.homes) }
  }

  /** When it last had a client, by `performance.now()`. */
  get lastUsed(): number {
    if (this.#pipes.size > 0 || this.#http.openRequests > 0) return performance.now()
    return Math.max(this.#lastPipeClosed, this.#http.lastUsed)
  }

  admit(socket: Socket): void {
    if (this.#http.leaving) return void socket.destroy()
    this.#pipes.add(socket)
    socket.once('close', () => {
      this.#pipes.delete(socket)
      this.#lastPipeClosed = performance.now()
    })
    admitPipe(socket, (address) => this.#openClient(address))
  }

  hear(events: readonly HostEvent[]): void {
    const relisted = events.some(({ kind }) => kind === 'status' || kind === 'tools' || kind === 'workspace')
    for (const client of this.#clients) {
      if (relisted) client.announceChanges()
      for (const event of events) {
        if (event.kind !== 'resources' && event.kind !== 'prompts') continue
        if (client.reach.instances().some(({ spec }) => spec.identity.id === event.server))
          client.announce({ list: event.kind })
      }
    }
  }

  async checkFolders(): Promise<void> {
    await Promise.all([...this.#clients].map(({ reach }) => reach.checkFolder()))
  }

  /** Takes no new request, and resolves once those that are running have ended. */
  async drain(): Promise<void> {
    this.#http.leaving = true
    for (const pipe of this.#pipes)
      pipe.write(`${JSON.stringify({ jsonrpc: '2.0', method: leavingMethod })}\n`)
    const deadline = performance.now() + noticeMs
    const running = (): boolean => [...this.#clients].some((client) => client.running > 0)
    do await sleep(pollMs)
    while (running() || (this.#pipes.size > 0 && performance.now() < deadline))
  }

  async close(): Promise<void> {
    this.#http.leaving = true
    for (const pipe of this.#pipes) pipe.setTimeout(lastReadMs, () => pipe.destroy()).destroySoon()
    await this.#http.close()
  }

  async #openClient(wanted: Address): Promise<GatewayClient> {
    const { supervisor, refresh } = this.#parts
    // An agent that was just given this server may be here before the change of the files has been noticed.
    if (wanted.server !== undefined && !supervisor.get(wanted.server)?.recipe) await refresh()
    const server = wanted.server === undefined ? undefined : supervisor.find(wanted.server).spec.identity.id
    const client: GatewayClient = new GatewayClient(this.#parts, { ...wanted, server }, () =>
      this.#clients.delete(client),
    )
    this.#clients.add(client)
    await client.reach.checkFolder()
    return client
  }
}
