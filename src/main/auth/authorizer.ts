import { attempt, toProblem } from '#shared/errors.ts'
import type { Homes } from '../storage/homes.ts'
import { authorizedFetch } from './authorized-fetch.ts'
import { Challenges } from './challenges.ts'
import { Clients } from './clients.ts'
import { CredentialFile } from './credential-file.ts'
import { Flows } from './flows.ts'
import type { Keychain } from './keychain.ts'
import { type Fetch, isKeyOf, keyOf, type Login } from './login.ts'
import type { Parts } from './parts.ts'
import { Refusals } from './refusals.ts'
import { SignIn, type SignInOptions } from './sign-in.ts'
import { signOut } from './sign-out.ts'
import { Tokens } from './tokens.ts'

/** OAuth for HTTP servers. Tokens go in and out of requests here, and no caller ever sees one. */
export class Authorizer {
  readonly #parts: Parts
  readonly #tokens: Tokens
  readonly #flows = new Flows()

  constructor(parts: { homes: Homes; fetch: Fetch; keychain: Keychain; clientMetadataUrl?: string }) {
    const { homes, fetch } = parts
    this.#parts = {
      homes,
      fetch,
      file: new CredentialFile(homes),
      clients: new Clients(parts),
      challenges: new Challenges(homes, fetch),
      refusals: new Refusals(homes),
    }
    this.#tokens = new Tokens(this.#parts)
  }

  /**
   * The fetch for a server's transport. It adds the token, and refreshes it ahead of time and once on a 401.
   * It throws `needs-auth` when only the user can help, and `unreachable` when a refresh should be tried again.
   */
  fetchFor(login: Login): Fetch {
    return authorizedFetch(this.#parts, this.#tokens, login)
  }

  /** Refreshes ahead of expiry even when no request is made, until aborted. Never rejects. */
  keepFresh(login: Login, signal: AbortSignal): Promise<void> {
    return this.#tokens.keepFresh(login, signal)
  }

  /** The only thing that opens a browser. Two calls are one flow, and aborting either cancels it. */
  async signIn(login: Login, { openBrowser, signal }: SignInOptions): Promise<void> {
    await this.#flows.join(keyOf(login), signal, (shared) =>
      new SignIn(this.#parts, this.#tokens, login).run({ openBrowser, signal: shared }),
    )
  }

  async signOut(login: Login): Promise<{ revoked: boolean }> {
    await this.#flows.cancel((key) => key === keyOf(login))
    return signOut(this.#parts, login)
  }

  /** Signs a server out at `url`, or else at every URL that it has tokens for. Without `revoke`, none is contacted. */
  async retire(
    client: Omit<Login, 'url'>,
    { url, revoke, spares }: { url?: string; revoke: boolean; spares?: (url: string) => boolean },
  ): Promise<{ revoked: boolean }> {
    // A damaged file is reported by itself.
    const saved = await attempt(() => this.#parts.file.urlsOf(client.name))
    const only = url !== undefined && URL.canParse(url) ? new URL(url).href : url
    const logins = (saved.ok ? saved.value : [])
      .filter((each) => (only === undefined || each === only) && !spares?.(each))
      .map((each) => ({ ...client, url: each }))
    if (!revoke) for (const login of logins) await this.#parts.file.remove(login)
    const results = revoke ? await Promise.all(logins.map((login) => this.signOut(login))) : []
    return { revoked: results.length > 0 && results.every(({ revoked }) => revoked) }
  }

  /** Deletes the tokens of a server that is removed, whichever URLs it has had. */
  async forget(name: string): Promise<void> {
    await this.#flows.cancel((key) => isKeyOf(name, key))
    await this.#parts.file.removeAll(name).catch((error: unknown) => {
      // A damaged file is reported by itself, and must not keep the server's other secrets from being deleted.
      if (toProblem(error).code !== 'invalid-file') throw error
    })
    await this.#parts.clients.discardAll(name)
    await this.#parts.refusals.clear(name)
    await this.#parts.challenges.forget(name)
  }

  /** Cancels sign-ins and lets refreshes finish: to exit between a refresh and its save would lose the sign-in. */
  async close(): Promise<void> {
    await this.#flows.cancel(() => true)
    await this.#tokens.settled()
  }
}
