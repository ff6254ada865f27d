import type { OAuthTokens } from '@modelcontextprotocol/client'
import { z } from 'zod'
import type { Account } from '#shared/servers.ts'
import { fingerprint } from '../storage/hash.ts'
import { splitScopes } from './scopes.ts'

/** A token that a header cannot hold would be quoted in the error that `Headers` throws. */
export const headerSafe = /^[\x20-\x7E]*$/

const seconds = z.int().nonnegative().nullish()

/** An entry of Grok's file. One value of another type makes Grok drop every entry. */
export const credentialSchema = z.object({
  client_id: z.string(),
  token_response: z
    .looseObject({
      access_token: z.string().regex(headerSafe, 'holds characters that no token has'),
      token_type: z.string(),
      expires_in: seconds,
      refresh_token: z.string().nullish(),
      scope: z.string().nullish(),
    })
    .nullish(),
  granted_scopes: z.array(z.string()).default([]),
  token_received_at: seconds,
  issuer: z.string().nullish(),
})
type Entry = z.infer<typeof credentialSchema>

/** An entry that holds a token. Grok also writes ones that only name a client. */
export type Credential = Entry & { token_response: NonNullable<Entry['token_response']> }

export interface Grant {
  clientId: string
  issuer: string | undefined
  /** What was asked for, which is what was granted unless the response says otherwise. */
  scopes: string[]
}

const marginShare = 0.2
/** Twice the margin at which Grok refreshes, which it does without a lock. */
const leastMarginMs = 60_000

export function toCredential(tokens: OAuthTokens, grant: Grant, now: number): Credential {
  const lifetime = Math.floor(tokens.expires_in ?? 0)
  return {
    client_id: grant.clientId,
    token_response: {
      access_token: tokens.access_token,
      token_type: tokens.token_type.toLowerCase(),
      expires_in: lifetime > 0 && Number.isSafeInteger(lifetime) ? lifetime : undefined,
      refresh_token: tokens.refresh_token,
      scope: tokens.scope,
    },
    granted_scopes: tokens.scope ? splitScopes(tokens.scope) : grant.scopes,
    token_received_at: Math.floor(now / 1000),
    issuer: grant.issuer,
  }
}

export function withoutRefreshToken(credential: Credential): Credential {
  return { ...credential, token_response: { ...credential.token_response, refresh_token: undefined } }
}

/** Tells one issue of a token from the next without giving either away. */
export function tokenStamp({ token_response, token_received_at }: Credential): string {
  return fingerprint([token_response.access_token, token_received_at ?? null]).slice(0, 16)
}

export function hasExpired(credential: Credential, now: number): boolean {
  return now >= (lifeOf(credential)?.end ?? Infinity)
}

/** When to refresh: with a fifth of the token's life left, or a minute if that is more, but not before half. */
export function refreshTime(credential: Credential): number {
  const life = lifeOf(credential)
  if (!life || !credential.token_response.refresh_token) return Infinity
  return life.end - Math.min(Math.max(life.length * marginShare, leastMarginMs), life.length / 2)
}

export function toAccount(credential: Credential): Account {
  return {
    scopes: credential.granted_scopes,
    expiresAt: lifeOf(credential)?.end,
    renews: Boolean(credential.token_response.refresh_token),
  }
}

function lifeOf(credential: Credential): { length: number; end: number } | undefined {
  const start = credential.token_received_at
  const length = credential.token_response.expires_in
  if (typeof start !== 'number' || typeof length !== 'number') return undefined
  return { length: length * 1000, end: (start + length) * 1000 }
}
