import { isHttpsUrl, registerClient, RegistrationRejectedError } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Credential } from './credential.ts'
import type { Authority } from './discovery.ts'
import type { Keychain } from './keychain.ts'
import { type Fetch, keyOf, type Login } from './login.ts'
import { bounded } from './requests.ts'
import type { Client } from './token-endpoint.ts'

const issuedSecretSchema = z.object({
  client_secret: z.string(),
  token_endpoint_auth_method: z.string().optional(),
})

const registerByHand =
  'Register an OAuth client with its provider and set `oauth_client_id`, or give the server an API key in a header.'

/** Who we are to an authorization server. */
export class Clients {
  readonly #fetch: Fetch
  readonly #keychain: Keychain
  readonly #metadataUrl: string | undefined
  /** Secrets from registration that no keychain would take. Grok's file has no place for them. */
  readonly #unkept = new Map<string, string>()

  constructor(parts: { fetch: Fetch; keychain: Keychain; clientMetadataUrl?: string }) {
    this.#fetch = bounded(parts.fetch)
    this.#keychain = parts.keychain
    this.#metadataUrl = parts.clientMetadataUrl
  }

  /** The client for a new sign-in. A registration names its callback port, so none is used twice. */
  async obtain(login: Login, authority: Authority, redirectUri: string, scope?: string): Promise<Client> {
    if (login.clientId) return configured(login, login.clientId)
    if (this.#metadataUrl && authority.metadata?.client_id_metadata_document_supported) {
      if (isHttpsUrl(this.#metadataUrl)) return { client_id: this.#metadataUrl }
      throw new GatehouseError(
        'usage',
        'The address of a client metadata document must be an https URL with a path.',
      )
    }
    return this.#register(login, authority, redirectUri, scope)
  }

  /** The client that a token was issued to, which may have been Grok's. */
  async of(login: Login, { client_id }: Credential): Promise<Client> {
    if (client_id === login.clientId) return configured(login, client_id)
    const slot = slotOf(login, client_id)
    const kept = this.#unkept.get(slot) ?? (await this.#keychain.read(ownerOf(login.name)))[slot]
    return kept ? { client_id, ...issuedSecretSchema.parse(JSON.parse(kept)) } : { client_id }
  }

  async keep(login: Login, client: Client): Promise<void> {
    const { data: issued } = issuedSecretSchema.safeParse(client)
    if (!issued || login.clientId || issued.token_endpoint_auth_method === 'none') return
    const slot = slotOf(login, client.client_id)
    const secret = JSON.stringify(issued)
    const kept = await attempt(() => this.#keychain.set(ownerOf(login.name), slot, secret))
    if (!kept.ok) this.#unkept.set(slot, secret)
  }

  /** A secret opens nothing without its tokens, so a locked keychain does not fail a sign-out. */
  async discard(login: Login, { client_id }: Credential): Promise<void> {
    const slot = slotOf(login, client_id)
    this.#unkept.delete(slot)
    await attempt(() => this.#keychain.remove(ownerOf(login.name), slot))
  }

  async discardAll(name: string): Promise<void> {
    await attempt(() => this.#keychain.remove(ownerOf(name)))
  }

  async #register(
    login: Login,
    { url, metadata }: Authority,
    redirectUri: string,
    scope?: string,
  ): Promise<Client> {
    const failure = (cause: Translatable): GatehouseError =>
      new GatehouseError(
        'refused',
        msg('The authorization server of `{name}` {cause}.', { name: login.name, cause }),
        registerByHand,
      )
    if (metadata && !metadata.registration_endpoint) throw failure(msg('does not register new clients'))
    const clientMetadata = {
      client_name: 'Gatehouse',
      application_type: 'native',
      redirect_uris: [redirectUri],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: preferredMethod(metadata?.token_endpoint_auth_methods_supported),
    }
    try {
      return await registerClient(url, { metadata, clientMetadata, scope, fetchFn: this.#fetch })
    } catch (error) {
      if (error instanceof GatehouseError) throw error
      throw error instanceof RegistrationRejectedError
        ? failure(msg('answered {status} when asked to register Gatehouse', { status: error.status }))
        : failure(msg('gave a registration that is not valid'))
    }
  }
}

function configured({ clientSecret }: Login, client_id: string): Client {
  return { client_id, client_secret: clientSecret || undefined }
}

/** Grok can refresh only the tokens of a client that has no secret. */
function preferredMethod(supported: string[] = []): string {
  return (
    ['none', 'client_secret_basic', 'client_secret_post'].find((method) => supported.includes(method)) ??
    'none'
  )
}

function ownerOf(name: string): string {
  return `oauth-client:${name}`
}

function slotOf(login: Login, clientId: string): string {
  return fingerprint([keyOf(login), clientId]).slice(0, 16)
}
