import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { finished } from 'node:stream/promises'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { CallbackHost } from '#shared/servers.ts'
import { errorCode } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import { type Page, pageHeaders, renderPage } from './callback-page.ts'

/** A browser may resolve `localhost` to either address. */
const addressesOf = { '127.0.0.1': ['127.0.0.1'], localhost: ['127.0.0.1', '::1'] }
const noSuchAddress = new Set<unknown>(['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'])
const mostTries = 5
const path = '/callback'

const strayPage: Page = {
  ok: false,
  title: 'This link is out of date',
  text: 'It is not the sign-in that Gatehouse is waiting for. Close this tab and use the newest one.',
}

/** Where the browser returns to. It is kept waiting until `close`, so that its page can tell how things ended. */
export class Callback {
  readonly state = randomBytes(32).toString('base64url')
  /** The query of the first request that knows `state`. */
  readonly arrival: Promise<URLSearchParams>
  readonly #servers: Server[] = []
  readonly #waiting: ServerResponse[] = []
  #arrive: (query: URLSearchParams) => void = () => {}

  constructor() {
    this.arrival = new Promise((resolve) => (this.#arrive = resolve))
  }

  /** Yields the redirect URI. */
  async listen(host: CallbackHost = '127.0.0.1', port = 0): Promise<string> {
    for (let tries = 1; ; tries++) {
      try {
        return `http://${host}:${await this.#listenOnAll(addressesOf[host], port)}${path}`
      } catch (error) {
        await this.#stop()
        const taken = errorCode(error) === 'EADDRINUSE'
        // The port that the system picked for one address may be taken on the other.
        if (taken && port === 0 && tries < mostTries) continue
        const cause = taken ? msg('another program is using it') : messageOf(toProblem(error))
        throw new GatehouseError(
          'conflict',
          msg('The sign-in cannot return to port {port}: {cause}.', { port, cause }),
          'Free the port, or change `oauth.callbackPort`.',
        )
      }
    }
  }

  async close(page: Page): Promise<void> {
    await Promise.allSettled(this.#waiting.map((response) => show(response, page.ok ? 200 : 400, page)))
    await this.#stop()
  }

  /** Only an address that this computer lacks is left out: a program that holds one could be sent the code. */
  async #listenOnAll(addresses: string[], wanted: number): Promise<number> {
    let port = wanted
    let lacking: unknown
    for (const address of addresses) {
      const server = createServer((request, response) => this.#receive(request, response))
      try {
        await once(server.listen(port, address), 'listening')
      } catch (error) {
        if (!noSuchAddress.has(errorCode(error))) throw error
        lacking = error
        continue
      }
      this.#servers.push(server)
      const bound = server.address()
      if (bound && typeof bound === 'object') port = bound.port
    }
    if (this.#servers.length === 0) throw lacking
    return port
  }

  async #stop(): Promise<void> {
    const closing = this.#servers
      .splice(0)
      .map((server) => new Promise((resolve) => server.close(resolve).closeAllConnections()))
    await Promise.all(closing)
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const query = this.#queryOf(request)
    // Any web page can send a request here, so a wrong one must not end the sign-in.
    if (!query) return void show(response, 400, strayPage)
    this.#waiting.push(response)
    this.#arrive(query)
  }

  #queryOf({ method, url = '' }: IncomingMessage): URLSearchParams | undefined {
    if (method !== 'GET' || !url.startsWith(`${path}?`)) return undefined
    const query = new URLSearchParams(url.slice(path.length))
    // Comparing hashes takes the same time however much of a guess is right.
    return sha256(query.get('state') ?? '') === sha256(this.state) ? query : undefined
  }
}

async function show(response: ServerResponse, status: number, page: Page): Promise<void> {
  await Promise.allSettled([finished(response.writeHead(status, pageHeaders).end(renderPage(page)))])
}
