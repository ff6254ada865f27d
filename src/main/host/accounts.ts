import { isDeepStrictEqual } from 'node:util'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Account, Connection } from '#shared/servers.ts'
import type { Login } from '../auth/login.ts'
import type { Instance } from '../mcp/instance.ts'
import { prepareLaunch } from '../mcp/launch.ts'
import type { Services } from './services.ts'

interface Seen {
  connection: Connection
  account: Account | undefined
  stamp: string | undefined
}

/** Joins servers to their sign-ins, including those that Grok or another Gatehouse makes or ends. */
export class Accounts {
  readonly #parts: Services
  readonly #onChange: (instance: Instance) => void
  readonly #logins = new WeakMap<Instance, { processKey: string; login: Login | undefined }>()
  readonly #seen = new WeakMap<Instance, Seen>()
  readonly #signingIn: Instance[] = []

  constructor(parts: Services, onChange: (instance: Instance) => void) {
    this.#parts = parts
    this.#onChange = onChange
  }

  statusOf(instance: Instance): { account: Account | undefined; signingIn: boolean } {
    return { account: this.#seen.get(instance)?.account, signingIn: this.#signingIn.includes(instance) }
  }

  /** Looks at the server's token on disk, and reconnects if it has come or gone. */
  async notice(instance: Instance): Promise<void> {
    const { connection } = instance
    // A damaged file, or a launch spec that cannot be filled in, is reported elsewhere.
    const read = await attempt(async () => {
      const login = (await this.#findLogin(instance)) ?? (await this.#loginWhileOff(instance))
      return login && this.#parts.credentials.accountOf(login)
    })
    if (!read.ok || connection !== instance.connection) return
    const before = this.#seen.get(instance)
    const account = read.value && {
      scopes: read.value.scopes,
      expiresAt: read.value.expiresAt,
      renews: read.value.renews,
    }
    const stamp = read.value?.stamp
    this.#seen.set(instance, { connection, account, stamp })
    if (!isDeepStrictEqual(before?.account, account)) this.#onChange(instance)

    // Only a change within one connection counts: the attempt that failed may itself have renewed the token.
    if (before?.connection !== connection || before.stamp === stamp || this.#signingIn.includes(instance))
      return
    if (connection.state === 'needs-auth' && stamp) instance.restart('A new token was saved')
    if (connection.state === 'ready' && !stamp) instance.restart('Its token was removed')
  }

  async signIn(
    instance: Instance,
    openBrowser: (url: string) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const login = await this.#loginOf(instance)
    this.#signingIn.push(instance)
    this.#onChange(instance)
    try {
      const authorizer = await this.#parts.authorizer()
      await authorizer.signIn(login, { openBrowser, signal })
    } finally {
      this.#signingIn.splice(this.#signingIn.indexOf(instance), 1)
      this.#onChange(instance)
    }
    if (instance.connection.state !== 'initializing') instance.restart('Signed in')
    await instance.settled()
    await this.notice(instance)
  }

  async signOut(instance: Instance): Promise<{ revoked: boolean }> {
    const authorizer = await this.#parts.authorizer()
    const result = await authorizer.signOut(await this.#loginOf(instance))
    if (instance.connection.state === 'ready') instance.restart('Signed out')
    await this.notice(instance)
    return result
  }

  async #loginOf(instance: Instance): Promise<Login> {
    if (!instance.launchSpec) throw instance.whyNotReady()
    const login = await this.#findLogin(instance)
    if (login) return login
    const how =
      instance.launchSpec.endpoint.transport === 'stdio'
        ? msg('runs on this computer')
        : msg('sends the Authorization header of its config')
    throw new GatehouseError(
      'usage',
      msg('`{name}` {how}, so there is nothing to sign in to.', { name: instance.spec.identity.name, how }),
    )
  }

  /** A server that is switched off has no launch to take its URL from, but its tokens are still there. */
  async #loginWhileOff({ spec: { identity, plan } }: Instance): Promise<Login | undefined> {
    if (plan.kind !== 'held' || plan.hold.kind !== 'off' || identity.transport !== 'http') return undefined
    const [url] = await this.#parts.credentials.urlsOf(identity.name)
    return url === undefined ? undefined : { name: identity.name, url }
  }

  async #findLogin(instance: Instance): Promise<Login | undefined> {
    const { launchSpec, spec } = instance
    if (launchSpec?.endpoint.transport !== 'http') return undefined
    const known = this.#logins.get(instance)
    if (known?.processKey === spec.processKey) return known.login
    const { target } = await prepareLaunch(spec.identity.name, launchSpec, this.#parts)
    const login = target.transport === 'http' ? target.login : undefined
    this.#logins.set(instance, { processKey: spec.processKey, login })
    return login
  }
}
