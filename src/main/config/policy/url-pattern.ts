const defaultPorts: Record<string, string> = { http: '80', https: '443' }

export interface UrlPattern {
  scheme: string | undefined
  host: string
  port: string | undefined
  /** Absent where every path matches. */
  path: string | undefined
}

/** `*` stands for any text. Taking each piece at its first place is enough, so nothing is tried twice. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*')
  const last = middle.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let at = first.length
  for (const piece of middle) {
    const found = text.indexOf(piece, at)
    if (found < 0) return false
    at = found + piece.length
  }
  return text.length - last.length >= at && text.endsWith(last)
}

/** Yields nothing for a pattern that no URL could match. */
export function parseUrlPattern(written: string): UrlPattern | undefined {
  const [before, after] = splitAt(written.trim(), '://')
  const [authority, path] = splitAt(after ?? before, '/')
  const address = authority.slice(authority.lastIndexOf('@') + 1)
  const colon = address.indexOf(':', address.indexOf(']') + 1)
  const name = colon < 0 ? address : address.slice(0, colon)
  const host = name.includes('*') ? name.toLowerCase() : URL.parse(`http://${name}`)?.hostname
  if (!host) return undefined
  return {
    scheme: after === undefined ? undefined : before.toLowerCase(),
    host: withoutFinalDot(host),
    port: colon < 0 ? undefined : address.slice(colon + 1),
    path: path ? new URL(`http://host/${path}`).pathname : undefined,
  }
}

/** A denial covers its host on every scheme and port, and every spelling of its path. */
export function deniesUrl({ host, path }: UrlPattern, url: URL): boolean {
  if (!matchesWildcard(host, withoutFinalDot(url.hostname))) return false
  return path === undefined || matchesWildcard(plainPath(path), plainPath(url.pathname))
}

/** Grok takes no wildcard in a port or within a scheme. Claude Code takes both, and lets one in the host cover the port. */
export function allowsUrl(
  { scheme, host, port, path }: UrlPattern,
  url: URL,
  agent: 'grok' | 'claude',
): boolean {
  if (scheme === undefined) return false
  const protocol = url.protocol.slice(0, -1)
  const usual = defaultPorts[protocol] ?? ''
  const fits = (pattern: string, text: string): boolean =>
    agent === 'claude' ? matchesWildcard(pattern, text) : pattern === text
  return (
    (scheme === '*' || fits(scheme, protocol)) &&
    matchesWildcard(host, withoutFinalDot(url.hostname)) &&
    fits(port ?? (agent === 'claude' && host.includes('*') ? '*' : usual), url.port || usual) &&
    (path === undefined || matchesWildcard(path, url.pathname))
  )
}

export function withoutFinalDot(host: string): string {
  return host.endsWith('.') ? host.slice(0, -1) : host
}

function plainPath(path: string): string {
  return path
    .replace(/%[0-7][\da-f]/gi, (escape) => String.fromCodePoint(Number.parseInt(escape.slice(1), 16)))
    .toLowerCase()
}

function splitAt(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator)
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)]
}
