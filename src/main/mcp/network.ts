import type { Dispatcher } from 'undici'
import type { Fetch } from '../auth/login.ts'
import type { Variables } from '../config/variables.ts'
import { readText } from '../storage/files.ts'

const loopback = 'localhost,127.0.0.1,[::1]'

/** HTTP as the user's shell would do it: through their proxy, and trusting their certificate authorities. */
export class Network {
  readonly #environment: () => Promise<Variables>
  #dispatcher: Promise<Dispatcher> | undefined

  constructor(environment: () => Promise<Variables>) {
    this.#environment = environment
  }

  readonly fetch: Fetch = async (url, init) => {
    this.#dispatcher ??= this.#environment().then(createDispatcher)
    return fetch(url, { ...init, dispatcher: await this.#dispatcher } as unknown as RequestInit)
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#dispatcher?.then((dispatcher) => dispatcher.destroy())])
  }
}

async function createDispatcher(env: Variables): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import('undici')
  const setting = (name: string): string | undefined => env[name.toLowerCase()] || env[name]
  const proxy = (name: string): string => setting(name)?.replace(/^(?!\w+:\/\/)/, 'http://') ?? ''
  const trust = { ca: await authorities(env) }
  const noProxy = setting('NO_PROXY')
  return new EnvHttpProxyAgent({
    httpProxy: proxy('HTTP_PROXY'),
    httpsProxy: proxy('HTTPS_PROXY'),
    noProxy: noProxy === '*' ? noProxy : `${noProxy ?? ''},${loopback}`,
    connect: trust,
    requestTls: trust,
    proxyTls: trust,
    // An event stream may be silent for hours, and a call has a timeout of its own.
    bodyTimeout: 0,
    headersTimeout: 0,
  })
}

/** Node reads its own variable only at start, when an app opened from the desktop does not have it yet. */
async function authorities(env: Variables): Promise<string[]> {
  const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap((file) => file || [])
  const extra = await Promise.all(files.map((file) => readText(file)))
  const { default: tls } = await import('node:tls')
  const system = (tls as { getCACertificates?: (store: 'system') => string[] }).getCACertificates?.('system')
  return [...tls.rootCertificates, ...(system ?? []), ...extra.flatMap((text) => text ?? [])]
}
