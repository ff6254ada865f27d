import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { GatewayStatus } from '#shared/agents.ts'
import { toProblem } from '#shared/errors.ts'
import { noSuchProfile } from '../config/profile-store.ts'
import { Coalescer } from '../mcp/coalescer.ts'
import type { Change } from '../mcp/instance-status.ts'
import type { Instance } from '../mcp/instance.ts'
import type { Scope } from '../scope/resolve.ts'
import type { Homes } from '../storage/homes.ts'
import { type CallerServers, noSuchServer, type Selection } from '../tools/caller-servers.ts'
import { accessFile } from './access.ts'
import { type ClientParts, GatewayClient } from './client.ts'
import { HttpListener } from './http-listener.ts'
import { admitPipe } from './pipe-hello.ts'
import { selectionOf } from './selection.ts'
import { type Address, leavingMethod } from './wire.ts'

/** For a `connect` to hear that we are leaving, and to stop sending. */
const noticeMs = 1000
/** A client that has stopped reading must not keep the host's process alive. */
const lastReadMs = 5000
const pollMs = 20

interface GatewayParts extends ClientParts {
  homes: Homes
  refresh: () => Promise<void>
  openScope: (scope: Scope, selection: Selection) => Promise<CallerServers>
}

/** The MCP endpoints of a host, and the clients at them. */
export class Gateway {
  readonly #parts: GatewayParts
  readonly #clients = new Set<GatewayClient>()
  readonly #pipes = new Set<Socket>()
  readonly #http = new HttpListener((address) => this.#openClient(address))
  readonly #announcements: Coalescer<() => void>
  #lastPipeClosed = -Infinity

  constructor(parts: GatewayParts) {
    this.#parts = parts
    this.#announcements = new Coalescer(parts.clock, (due) => due.forEach((announce) => announce()))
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

  clientNames(): string[] {
    return [...new Set([...this.#clients].flatMap(({ servers }) => servers.name ?? []))]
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

  /** Clients are told of each list that this has changed for them. */
  scopesChanged(): void {
    if (this.#clients.size > 0)
      this.#announcements.push('lists', () => this.#clients.forEach((client) => client.announceChanges()))
  }

  instanceChanged(instance: Instance, change: Change): void {
    if (change === 'status' || change === 'tools') return this.scopesChanged()
    if (change === 'log') return
    this.#announcements.push(`${change}:${instance.spec.processKey}`, () => {
      for (const client of this.#clients)
        if (client.servers.instances().includes(instance)) client.announce({ list: change })
    })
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
    this.#announcements.flush()
    this.#http.leaving = true
    for (const pipe of this.#pipes) pipe.setTimeout(lastReadMs, () => pipe.destroy()).destroySoon()
    await this.#http.close()
  }

  async #openClient(address: Address): Promise<GatewayClient> {
    const { server, agent, folder, env = {}, profile } = address
    const scope = { agent, folder, env, profiled: { named: profile } }
    const servers = await this.#parts.openScope(scope, selectionOf(address))
    try {
      if (servers.profile?.missing) throw noSuchProfile(servers.profile.name)
      // An agent that was just given this server may be here before the change of the files has been noticed.
      if (server !== undefined && !servers.instances()[0]?.launchSpec) await this.#parts.refresh()
      if (server !== undefined && servers.instances().length === 0) throw noSuchServer(server)
    } catch (error) {
      servers.close()
      throw error
    }
    const client: GatewayClient = new GatewayClient(this.#parts, address, servers, () =>
      this.#clients.delete(client),
    )
    this.#clients.add(client)
    return client
  }
}
