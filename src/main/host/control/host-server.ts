import { once } from 'node:events'
import { chmod, rm } from 'node:fs/promises'
import { createServer, type Server, type Socket } from 'node:net'
import { dirname, join } from 'node:path'
import { entryPoints } from '#shared/activity.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Lease } from '../../sandbox/confinement.ts'
import { makeFolder } from '../../storage/files.ts'
import { findHomes } from '../../storage/homes.ts'
import { readLines } from '../../storage/lines.ts'
import { withLock } from '../../storage/lock.ts'
import { socketAddress, type SocketName } from '../../storage/sockets.ts'
import { appVersion } from '../../storage/version.ts'
import { everyServer } from '../../tools/caller-servers.ts'
import { Conversation } from '../conversation.ts'
import { leaseForHook } from '../hook-sandbox.ts'
import { Host, type HostOptions } from '../host.ts'
import { reachHost, takeOver } from './client.ts'
import { controlProtocol, type Greeting, greetingSchema, maxControlLine } from './protocol.ts'

const idleMs = 15_000

interface HostServerOptions extends Omit<HostOptions, 'role'> {
  kind: Greeting['kind']
  /** For the gateway's HTTP endpoints. Without it, the last one is used again. */
  port?: number
  /** Called before the sockets listen, for an entry point that need not wait for them. */
  onOpen?: (host: Host) => void
}

/** The one host of a Gatehouse home, and the sockets at which commands and agents reach it. */
export class HostServer {
  readonly host: Host
  /** Resolves once the servers are gone and the sockets are closed, whoever asked for that. */
  readonly ended: Promise<unknown>
  readonly #sockets: Record<SocketName, Server>
  readonly #clients = new Map<Socket, Conversation | undefined>()
  readonly #kind: Greeting['kind']
  #stopping = false

  /** A host takes over from one of a lesser kind, once that one's running calls have ended. */
  static async claim(options: HostServerOptions): Promise<HostServer> {
    const homes = await findHomes(options.env)
    const rank = ({ kind }: Pick<Greeting, 'kind'>): number => greetingSchema.shape.kind.options.indexOf(kind)
    return withLock(join(homes.gatehouse, 'run', 'host'), async () => {
      const running = await reachHost(homes)
      if (running && rank(running.greeting) >= rank(options)) {
        running.close()
        throw new GatehouseError(
          'conflict',
          msg('A host is already running, as process {pid}.', { pid: running.greeting.pid }),
          'Run `gatehouse stop` first.',
        )
      }
      if (running) await takeOver(running)

      const host = await Host.open({
        ...options,
        role: 'persistent',
        servesAgentsOnly: options.kind === 'transient',
      })
      const hostServer = new HostServer(host, options.kind)
      try {
        options.onOpen?.(hostServer.host)
        await hostServer.host.gateway.listen(options.port)
        await hostServer.#listen('gateway')
        await hostServer.#listen('host')
      } catch (error) {
        await hostServer.stop()
        throw error
      }
      if (options.kind === 'transient') hostServer.#stopWhenIdle()
      return hostServer
    })
  }

  private constructor(host: Host, kind: Greeting['kind']) {
    this.host = host
    this.#kind = kind
    this.#sockets = {
      host: createServer((socket) => this.#admit(socket)),
      gateway: createServer((socket) => host.gateway.admit(socket)),
    }
    this.ended = new Promise((resolve) => this.#sockets.host.once('close', resolve))
  }

  /** The control socket goes last, so that no successor starts a server while ours still runs. */
  async stop(): Promise<void> {
    this.#stopping = true
    this.#sockets.gateway.close()
    await this.host.stop()
    this.#sockets.host.close()
    // A turn later, so that whoever asked for this gets their answer first.
    setImmediate(() => this.#clients.forEach((_conversation, socket) => socket.destroySoon()))
  }

  async #listen(name: SocketName): Promise<void> {
    const isFile = process.platform !== 'win32'
    // Asked for twice, since the folder can be checked only once it exists.
    if (isFile) await makeFolder(dirname(await socketAddress(this.host.homes, name)))
    const address = await socketAddress(this.host.homes, name)
    if (isFile) await rm(address, { force: true })
    await once(this.#sockets[name].listen(address), 'listening')
    if (isFile) await chmod(address, 0o600)
  }

  #stopWhenIdle(): void {
    let lastUsed = performance.now()
    const timer = setInterval(() => {
      lastUsed = this.#clients.size > 0 ? performance.now() : Math.max(lastUsed, this.host.gateway.lastUsed)
      if (performance.now() - lastUsed >= idleMs) void this.stop()
    }, 1000)
    void this.ended.then(() => clearInterval(timer))
  }

  async #finishCalls(): Promise<void> {
    const commands = [...this.#clients.values()].map(async (client) => client?.finished('tools.call'))
    await Promise.all([this.host.gateway.drain(), ...commands])
  }

  #admit(socket: Socket): void {
    socket.on('error', () => socket.destroy())
    socket.on('close', () => {
      this.#clients.get(socket)?.close()
      this.#clients.delete(socket)
    })
    // Whoever comes now is not greeted, and so waits until there is no host.
    this.#clients.set(socket, this.#stopping ? undefined : this.#converse(socket))
  }

  #converse(socket: Socket): Conversation {
    const send = (message: object): void => {
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`)
    }
    let hookLease: Lease | undefined
    const conversation: Conversation = new Conversation(this.host, {
      name: entryPoints.commandLine,
      send,
      handlers: {
        'host.setScope': async (_context, scope) => {
          const servers = await this.host.openScope(scope, everyServer)
          servers.name = entryPoints.commandLine
          conversation.servers?.close()
          conversation.servers = servers
          if (socket.destroyed) servers.close()
        },
        'host.leaseSandbox': async (context, request) => {
          const lease = await leaseForHook(context, request)
          const release = (): void => void lease.release()
          if (socket.destroyed) release()
          else socket.once('close', release)
          // The hook's runner ends the hook when this connection closes.
          void lease.lost.then(() => socket.destroy())
          hookLease = lease
          return lease.entry
        },
        'host.noteRefusal': (_context, { error, steering }) => {
          if (error) hookLease?.noteError(error)
          if (steering) hookLease?.noteSteering()
        },
        'host.stop': async (_context, { afterCalls }) => {
          if (afterCalls) await this.#finishCalls()
          await this.stop()
        },
      },
    })
    send({
      protocol: controlProtocol,
      version: appVersion,
      pid: process.pid,
      kind: this.#kind,
    } satisfies Greeting)
    readLines(socket, maxControlLine, (line) => {
      void attempt(() => conversation.receive(JSON.parse(line))).then(
        (heard) => (heard.ok && heard.value) || socket.destroy(),
      )
    })
    return conversation
  }
}
