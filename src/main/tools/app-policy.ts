import { z } from 'zod'
import { includesRight, type Rights } from '#shared/rights.ts'

const declared = z.array(z.string()).catch([])

/** `_meta.ui.csp` of an MCP App's resource. What cannot be read allows nothing. */
const declarationSchema = z.object({
  connectDomains: declared,
  resourceDomains: declared,
  frameDomains: declared,
  baseUriDomains: declared,
})
type Declaration = z.infer<typeof declarationSchema>

/** Nothing but one origin, or the subdomains of one domain, so that no declaration can add words to the policy. */
const originPattern = /^(http|ws)(s?):\/\/((?:\*\.(?=.+\.))?[a-z\d-]+(?:\.[a-z\d-]+)*)(?::(\d{1,5}))?\/?$/i

export interface AppPolicy {
  contentPolicy: string
  origins: string[]
  /** The same, each as `host:port`. */
  hosts: string[]
  withheld: string[]
}

/**
 * What an interface may load. `rights` are those of its server's sandbox: the server writes the page, so a host that
 * the page could reach would be a way out for the server too.
 */
export function appPolicy(csp: unknown, rights: Rights | undefined): AppPolicy {
  const declaration = declarationSchema.safeParse(csp).data ?? declarationSchema.parse({})
  const asked = [...new Set(Object.values(declaration).flat())]
  const hosts = new Map<string, string>()
  for (const origin of asked) {
    const host = hostOf(origin)
    if (host && includesRight(rights, { access: 'hosts', target: host })) hosts.set(origin, host)
  }
  const allowed = (kind: keyof Declaration): string[] => declaration[kind].filter((each) => hosts.has(each))
  const resources = ['data:', 'blob:', ...allowed('resourceDomains')]
  const directives = {
    'default-src': [],
    'script-src': ["'unsafe-inline'", "'unsafe-eval'", ...resources],
    'style-src': ["'unsafe-inline'", ...resources],
    'img-src': resources,
    'font-src': resources,
    'media-src': resources,
    'connect-src': ['data:', 'blob:', ...allowed('connectDomains')],
    'frame-src': allowed('frameDomains'),
    'base-uri': allowed('baseUriDomains'),
    'form-action': [],
  }
  return {
    contentPolicy: Object.entries(directives)
      .map(([name, sources]) => `${name} ${sources.join(' ') || "'none'"}`)
      .join('; '),
    origins: [...hosts.keys()],
    hosts: [...new Set(hosts.values())],
    withheld: asked.filter((origin) => !hosts.has(origin)),
  }
}

function hostOf(origin: string): string | undefined {
  const [, , secure, name, port] = originPattern.exec(origin) ?? []
  return name && `${name.toLowerCase()}:${port ?? (secure ? 443 : 80)}`
}
