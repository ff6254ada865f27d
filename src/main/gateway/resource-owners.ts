import { remember } from '#shared/collections.ts'

const qualifiedForm = /^gatehouse:\/\/([\w-]+)\/(.+)$/s

/**
 * Which server each resource came from. Its URI does not say, and must not be shown to the other servers. The first
 * server to name a URI keeps it, and for any other the client is given `gatehouse://<server>/<uri>`.
 */
export class ResourceOwners {
  readonly #owners = new Map<string, string>()

  /** Takes a URI or a template as a server gave it, and returns what the client is to call it. */
  note(server: string, uri: string): string {
    if (qualifiedForm.test(uri) || (this.#owners.get(uri) ?? server) !== server)
      return `gatehouse://${server}/${uri}`
    remember(this.#owners, uri, server)
    return uri
  }

  /** The other way round. */
  find(address: string): { server: string | undefined; uri: string } {
    const [, server = this.#owners.get(address), uri = address] = qualifiedForm.exec(address) ?? []
    return { server, uri }
  }
}
