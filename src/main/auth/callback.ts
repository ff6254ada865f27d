import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { finished } from 'node:stream/promises'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { errorCode } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import { type Page, pageHeaders, renderPage } from './callback-page.ts'

const host = '127.0.0.1'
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
  readonly #server = createServer()
  readonly #waiting: ServerResponse[] = []

  constructor() {
    this.arrival = new Promise((resolve) => {
      this.#server.on('request', (request, response) => {
        const query = this.#queryOf(request)
        // Any web page can send a request here, so a wrong one must not end the sign-in.
        if (!query) return void show(response, 400, strayPage)
        this.#waiting.push(response)
        resolve(query)
      })
    })
  }

  /** Yields the redirect URI. */
  async listen(port = 0): Promise<string> {
    try {
      await once(this.#server.listen(port, host), 'listening')
    } catch (error) {
      const cause =
        errorCode(error) === 'EADDRINUSE' ? msg('another program is using it') : messageOf(toProblem(error))
      throw new GatehouseError(
        'conflict',
        msg('The sign-in cannot return to port {port}: {cause}.', { port, cause }),
        'Free the port, or change `oauth.callbackPort`.',
      )
    }
    const address = this.#server.address()
    return `http://${host}:${typeof address === 'object' ? address?.port : port}${path}`
  }

  async close(page: Page): Promise<void> {
    await Promise.allSettled(this.#waiting.map((response) => show(response, page.ok ? 200 : 400, page)))
    const closed = new Promise((resolve) => this.#server.close(resolve))
    this.#server.closeAllConnections()
    await closed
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
