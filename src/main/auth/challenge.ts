import { extractWWWAuthenticateParams } from '@modelcontextprotocol/client'
import type { Fetch, Login } from './login.ts'
import { request } from './requests.ts'
import { splitScopes } from './scopes.ts'

/** A server's refusal, and what it says about getting in. */
export interface Challenge {
  kind: 'unauthorized' | 'insufficient-scope'
  resourceMetadataUrl: URL | undefined
  scopes: string[]
}

export function challengeOf(response: Response): Challenge | undefined {
  if (response.status !== 401 && response.status !== 403) return undefined
  const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response)
  const details = { resourceMetadataUrl, scopes: splitScopes(scope) }
  if (error === 'insufficient_scope') return { kind: 'insufficient-scope', ...details }
  return response.status === 401 ? { kind: 'unauthorized', ...details } : undefined
}

/** A name that no server has a tool of, so that asking runs nothing. */
const absentTool = 'gatehouse-sign-in-check'

/** Asks with requests that open no session: a POST, then the GET that servers of the older SSE kind expect. */
export async function probeList(fetch: Fetch, login: Login, token?: string): Promise<Challenge | undefined> {
  const response = await post(fetch, login, token, { method: 'tools/list' })
  if (response.status !== 404 && response.status !== 405) return challengeOf(response)
  return request(fetch, login.url, { headers: headersFor(token) }, challengeOf)
}

/** For servers that list their tools to anyone. The scopes that an absent tool lacks mean nothing. */
export async function probeCall(fetch: Fetch, login: Login, token?: string): Promise<Challenge | undefined> {
  const call = { method: 'tools/call', params: { name: absentTool, arguments: {} } }
  const challenge = challengeOf(await post(fetch, login, token, call))
  return challenge?.kind === 'unauthorized' ? challenge : undefined
}

function post(fetch: Fetch, login: Login, token: string | undefined, message: object): Promise<Response> {
  const init = {
    method: 'POST',
    headers: { ...headersFor(token), 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, ...message }),
  }
  return request(fetch, login.url, init, (answer) => answer)
}

function headersFor(token: string | undefined): Record<string, string> {
  return { accept: 'application/json, text/event-stream', ...(token && { authorization: `Bearer ${token}` }) }
}
