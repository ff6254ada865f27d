import type { CallbackHost } from '#shared/servers.ts'

/** One HTTP server as sign-in sees it, with its variables already expanded. */
export interface Login {
  name: string
  url: string
  clientId?: string
  clientSecret?: string
  scopes?: string[]
  callbackHost?: CallbackHost
  callbackPort?: number
}

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>

/** Grok's key for a server's tokens. It holds the URL, so a name that is pointed elsewhere has none. */
export function keyOf({ name, url }: Login): string {
  return `${name}:${new URL(url).href}`
}

export function isKeyOf(name: string, key: string): boolean {
  // The scheme tells `a` from a server called `a:b`.
  return key.startsWith(`${name}:http://`) || key.startsWith(`${name}:https://`)
}
