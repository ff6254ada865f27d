import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type OAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Challenge } from './challenge.ts'
import { isIssuerAt } from './issuer.ts'
import type { Fetch, Login } from './login.ts'
import { quote } from './quote.ts'
import { bounded, isOutage, unreachable } from './requests.ts'

/** Who issues a server's tokens. */
export interface Authority {
  url: string
  /** Absent for the oldest servers, which have `/authorize`, `/token` and `/register` at their own origin. */
  metadata: AuthorizationServerMetadata | undefined
  revocationEndpoint: string | undefined
  /** What tokens are to be issued for, spelled as the server spells it. */
  resource: string
  resourceScopes: string[] | undefined
}

// The SDK drops this field from OpenID metadata.
const revocationSchema = z.object({ revocation_endpoint: z.url().optional().catch(undefined) })

/** Never cached: a server may move to another authorization server at any time. */
export async function discover(fetch: Fetch, login: Login, challenge?: Challenge): Promise<Authority> {
  const described = await describeResource(fetch, login, challenge)
  const url = described?.authorization_servers?.[0] ?? new URL('/', login.url).href
  const found = await search(fetch, (fetchFn) =>
    discoverAuthorizationServerMetadata(url, { fetchFn, skipIssuerValidation: true }).catch(
      (error: unknown) => {
        throw metadataError(login, error)
      },
    ),
  )
  if (found && !isIssuerAt(url, found.value.issuer)) {
    throw new GatehouseError(
      'refused',
      msg('The authorization server of `{name}` claims to be another one.', { name: login.name }),
    )
  }
  return {
    url,
    metadata: found?.value,
    revocationEndpoint: found && revocationSchema.parse(await found.response.json()).revocation_endpoint,
    resource: described?.resource ?? ownResource(login),
    resourceScopes: described?.scopes_supported,
  }
}

async function describeResource(
  fetch: Fetch,
  login: Login,
  challenge: Challenge | undefined,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  const lookUp = (
    fetchFn: Fetch,
    resourceMetadataUrl?: URL,
  ): Promise<OAuthProtectedResourceMetadata | undefined> =>
    discoverOAuthProtectedResourceMetadata(login.url, { resourceMetadataUrl }, fetchFn).catch(unlessOurs)
  const pointer = challenge?.resourceMetadataUrl
  const found = await search(
    fetch,
    async (fetchFn) => (pointer && (await lookUp(fetchFn, pointer))) ?? lookUp(fetchFn),
  )
  const resource = found?.value.resource
  if (resource && !checkResourceAllowed({ requestedResource: login.url, configuredResource: resource })) {
    throw new GatehouseError(
      'refused',
      msg('`{name}` asks for a token that is meant for another server, {resource}.', {
        name: login.name,
        resource: quote(resource),
      }),
      'If that is its real address, use it as the URL.',
    )
  }
  return found?.value
}

/** Runs one of the SDK's searches, which take an outage for "nothing here" and would fall back to a guess. */
async function search<T>(
  fetch: Fetch,
  find: (fetchFn: Fetch) => Promise<T | undefined>,
): Promise<{ value: T; response: Response } | undefined> {
  let outage: GatehouseError | undefined
  let last: Response | undefined
  const value = await find(async (url, init) => {
    const response = await bounded(fetch)(url, init)
    last = response.clone()
    if (!isOutage(response)) return response
    // Some gateways answer 502 for any path they do not know, so the search goes on.
    outage = unreachable(url, msg('answered {status}', { status: response.status }))
    return new Response(null, { status: 404 })
  })
  if (value !== undefined && last) return { value, response: last }
  if (outage) throw outage
  return undefined
}

/** The SDK throws when a server has no resource metadata, which older ones are free to lack. */
function unlessOurs(error: unknown): undefined {
  if (error instanceof GatehouseError) throw error
  return undefined
}

function metadataError({ name }: Login, error: unknown): GatehouseError {
  if (error instanceof GatehouseError) return error
  return new GatehouseError(
    'protocol',
    msg('The authorization server of `{name}` has metadata that is not valid.', { name }),
  )
}

/** Leaves out the query, which may hold a key that the authorization server has no business seeing. */
function ownResource(login: Login): string {
  const { origin, pathname } = new URL(login.url)
  return pathname === '/' ? origin : origin + pathname
}
