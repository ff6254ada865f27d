import { join } from 'node:path'
import { isHttpsUrl } from '@modelcontextprotocol/client'
import { attempt, describeProblem, GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { tryFlock } from '../storage/flock.ts'
import type { Homes } from '../storage/homes.ts'
import { Callback } from './callback.ts'
import { probeCall, probeList } from './challenge.ts'
import { askConsent } from './consent.ts'
import { type Credential, tokenStamp } from './credential.ts'
import { type Authority, discover } from './discovery.ts'
import { isForeign } from './issuer.ts'
import type { Login } from './login.ts'
import type { Parts } from './parts.ts'
import { chooseScopes, covers } from './scopes.ts'
import type { Tokens } from './tokens.ts'
import { pause, untilAborted, withDeadline } from './waiting.ts'

export interface SignInOptions {
  openBrowser: (url: string) => Promise<void>
  signal: AbortSignal
}

interface Plan {
  authority: Authority
  scopes: string[]
  before: Credential | undefined
}

const consentMinutes = 10
const diskPollMs = 250

/** One sign-in: what is on disk if that will do, and only then the browser. */
export class SignIn {
  readonly #parts: Parts
  readonly #tokens: Tokens
  readonly #login: Login

  constructor(parts: Parts, tokens: Tokens, login: Login) {
    this.#parts = parts
    this.#tokens = tokens
    this.#login = login
  }

  async run(options: SignInOptions): Promise<void> {
    if (await untilAborted(this.#reuse(), options.signal)) return
    const plan = await untilAborted(this.#plan(), options.signal)
    // This keeps Grok from opening a second tab. As in Grok, a user who asks does not wait for it.
    const release = await tryFlock(grokSignInLock(this.#parts.homes, this.#login))
    await this.#useBrowser(plan, options).finally(release)
    await this.#parts.refusals.clear(this.#login.name)
  }

  async #reuse(): Promise<boolean> {
    const login = this.#login
    const saved = await this.#parts.file.read(login)
    if (!saved || !(await this.#hasScopes(saved))) return false
    if ((await this.#parts.refusals.of(login))?.stamp === tokenStamp(saved)) return false
    // The user has asked, so whatever keeps the old tokens from working leads on to the browser.
    const reused = await attempt(async () => {
      const credential = await this.#tokens.fresh(login, saved)
      return (
        (await this.#isAccepted(credential)) ||
        this.#isAccepted(await this.#tokens.replace(login, credential))
      )
    })
    return reused.ok && reused.value
  }

  async #isAccepted(credential: Credential): Promise<boolean> {
    const { fetch, refusals } = this.#parts
    const token = credential.token_response.access_token
    const challenge =
      (await probeList(fetch, this.#login, token)) ?? (await probeCall(fetch, this.#login, token))
    if (challenge) await refusals.note(this.#login, credential, challenge)
    return !challenge
  }

  async #hasScopes({ granted_scopes }: Credential): Promise<boolean> {
    const refusal = await this.#parts.refusals.of(this.#login)
    return covers(granted_scopes, [...(this.#login.scopes ?? []), ...(refusal?.scopes ?? [])])
  }

  async #plan(): Promise<Plan> {
    const { fetch, file, challenges, refusals } = this.#parts
    const login = this.#login
    const before = await file.read(login)
    const challenge = await challenges.latest(login)
    const authority = await discover(fetch, login, challenge)
    if (!challenge && !authority.metadata)
      throw new GatehouseError(
        'usage',
        msg('`{name}` does not offer a sign-in.', { name: login.name }),
        'If only some of its tools need one, call one of those first.',
      )

    const moved = isForeign(authority, before?.issuer)
    // A client registered by hand is known to one authorization server, and its secret is for that one only.
    if (moved && before?.client_id === login.clientId && !isHttpsUrl(login.clientId)) {
      throw new GatehouseError(
        'refused',
        msg('`{name}` has moved to another authorization server than the one its client was used with.', {
          name: login.name,
        }),
        'Set a client id for the new one. If the old one is still right, sign out first.',
      )
    }
    const scopes = chooseScopes({
      configured: login.scopes,
      challenged: challenge?.scopes,
      advertised: authority.resourceScopes,
      demanded: (await refusals.of(login))?.scopes,
      granted: moved ? [] : before?.granted_scopes,
      supported: authority.metadata?.scopes_supported,
    })
    return { authority, scopes, before }
  }

  async #useBrowser(
    { authority, scopes, before }: Plan,
    { openBrowser, signal }: SignInOptions,
  ): Promise<void> {
    const { file, clients } = this.#parts
    const login = this.#login
    const callback = new Callback()
    const redirectUri = await callback.listen(login.callbackHost, login.callbackPort)
    const late = (): Error =>
      new GatehouseError(
        'timeout',
        msg('The sign-in to `{name}` was not finished within {consentMinutes} minutes.', {
          name: login.name,
          consentMinutes,
        }),
      )

    const outcome = await attempt(async () => {
      const consent = await withDeadline(consentMinutes * 60_000, late, (ended) => {
        const request = { login, authority, scopes, callback, redirectUri, openBrowser, signal: ended }
        return untilAborted(
          Promise.race([askConsent(this.#parts, request), this.#savedElsewhere(before, ended)]),
          signal,
        )
      })
      if (!consent) return
      await clients.keep(login, consent.client)
      await file.update(login, () => consent.credential)
      if (before && before.client_id !== consent.client.client_id) await clients.discard(login, before)
    })
    await callback.close(
      outcome.ok
        ? { ok: true, title: `Signed in to ${login.name}`, text: 'You can close this tab.' }
        : { ok: false, title: 'Sign-in failed', text: describeProblem(outcome.problem) },
    )
    unwrap(outcome)
  }

  /** Resolves when Grok, or another process of ours, has signed in. */
  async #savedElsewhere(before: Credential | undefined, signal: AbortSignal): Promise<undefined> {
    while (!signal.aborted) {
      await pause(diskPollMs, signal)
      const read = await attempt(() => this.#parts.file.read(this.#login))
      const saved = read.ok ? read.value : undefined
      // A mere refresh of a token that lacks a scope is not what the user is being asked for.
      if (saved && (!before || (tokenStamp(saved) !== tokenStamp(before) && (await this.#hasScopes(saved)))))
        break
    }
    return undefined
  }
}

function grokSignInLock(homes: Homes, { name }: Login): string {
  return join(homes.grok, `mcp_auth_${name.replace(/[^\p{L}\p{N}_-]/gu, '_')}.lock`)
}
