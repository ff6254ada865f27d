import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { createProblem, describeProblem, GatehouseError, type Problem, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { errorCode } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { accessStore, gatewayToken } from './access.ts'
import type { GatewayClient } from './client.ts'
import type { HttpClients } from './http-clients.ts'
import { checkAccess, HttpRefusal } from './http-guard.ts'
import type { Address } from './wire.ts'

const tendEveryMs = 30_000

/** The gateway's port on the loopback address. */
export class HttpListener {
  url: string | undefined
  /** Why it is not where clients last found it. */
  problem: Problem | undefined
  leaving = false
  openRequests = 0
  /** When a request last ended. */
  lastUsed = -Infinity
  readonly #server: Server
  readonly #openClient: (address: Address) => Promise<GatewayClient>
  #token: Buffer | undefined
  #clients: Promise<HttpClients> | undefined
  #tending: NodeJS.Timeout | undefined

  constructor(openClient: (address: Address) => Promise<GatewayClient>) {
    this.#openClient = openClient
    this.#server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      response.sendDate = false
      this.#serve(request, response).catch((error: unknown) => toRefusal(error).send(response))
    })
  }

  /** Without a `port` it takes the one it had last time, or else any. */
  async listen(homes: Homes, port: number | undefined): Promise<void> {
    this.#token = Buffer.from(await gatewayToken(homes))
    const store = accessStore(homes)
    const wanted = port ?? (await store.read()).port ?? 0
    try {
      const taken = await this.#bind(wanted)
      await store.update((data) => (data.port ??= taken))
    } catch (error) {
      if (errorCode(error) !== 'EADDRINUSE' && errorCode(error) !== 'EACCES') throw error
      const cause =
        errorCode(error) === 'EACCES'
          ? msg('Port {port} is not open to this user', { port: wanted })
          : msg('Port {port} is in use', { port: wanted })
      if (port !== undefined)
        throw new GatehouseError('conflict', msg('{cause}.', { cause }), 'Choose another with --port.')
      const message = msg('{cause}, so the gateway is on port {port} for now.', {
        cause,
        port: await this.#bind(0),
      })
      this.problem = createProblem(
        'conflict',
        message,
        msg('Free that port, or change `port` in {file}.', { file: store.file }),
      )
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#tending)
    this.#server.close()
    await (await this.#clients)?.close()
    // A turn later, so that the last answers are written.
    setImmediate(() => this.#server.closeAllConnections())
  }

  async #bind(port: number): Promise<number> {
    await once(this.#server.listen(port, '127.0.0.1'), 'listening')
    const taken = (this.#server.address() as AddressInfo).port
    this.url = `http://127.0.0.1:${taken}/mcp`
    return taken
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    checkAccess(request, this.#token as Buffer)
    this.openRequests++
    response.once('close', () => {
      this.openRequests--
      this.lastUsed = performance.now()
    })
    this.#clients ??= import('./http-clients.ts').then(({ HttpClients }) => {
      const clients = new HttpClients(this.#openClient)
      this.#tending = setInterval(() => void clients.tend(), tendEveryMs).unref()
      return clients
    })
    await (await this.#clients).serve(request, response, this.leaving)
  }
}

function toRefusal(error: unknown): HttpRefusal {
  if (error instanceof HttpRefusal) return error
  const problem = toProblem(error)
  return new HttpRefusal(problem.code === 'not-found' ? 404 : 500, describeProblem(problem))
}
