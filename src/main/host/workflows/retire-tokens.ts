import { attempt } from '#shared/errors.ts'
import { entriesNamed } from '../../config/namesake-entries.ts'
import { endpointIn } from '../../config/server-definition.ts'
import { expand, variablesIn } from '../../config/variables.ts'
import type { Uses } from '../call.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'

export type TokenContext = Uses<'homes' | 'workspace' | 'authorizer' | 'keychain' | 'environment'>

/**
 * For a server that has been removed, or given another URL. Tokens go by name and URL, so those that a server of
 * the same name still uses, in any folder, stay. With `all` and no such server, nothing of that name's sign-ins is left.
 */
export async function retireUnused(
  context: TokenContext,
  server: ConfiguredServer,
  which: 'present' | 'all',
): Promise<void> {
  const { homes, workspace, authorizer } = context
  const { name } = server.claim
  const listed = workspace.servers.filter(({ key, claim }) => claim.name === name && key !== server.key)
  const urls = [...listed.map(({ claim }) => claim.written), ...(await entriesNamed(homes, name))].flatMap(
    (written) => {
      const endpoint = endpointIn(written)
      return endpoint?.transport === 'http' ? endpoint.url : []
    },
  )
  await retireTokens(context, server, which, (url) => urls.some((written) => mayMean(written, url)))
  if (which === 'all' && urls.length === 0) await (await authorizer()).forget(name)
}

/** Each caller may fill in a variable of a URL in its own way. */
function mayMean(written: string, url: string): boolean {
  if (variablesIn(written).length > 0) return url.startsWith(written.slice(0, written.indexOf('$')))
  return URL.parse(expand(written, {}))?.href === url
}

/**
 * Revokes and deletes the tokens of a server that need not be running: those for its present URL, or with `all`
 * those for every URL that its name has had. A server that policy or a gate keeps shut is not contacted.
 */
export async function retireTokens(
  { authorizer, keychain, environment }: TokenContext,
  { claim: { name, definition }, key, plan }: ConfiguredServer,
  which: 'present' | 'all',
  spares?: (url: string) => boolean,
): Promise<{ revoked: boolean }> {
  const endpoint =
    definition.ok && definition.value.endpoint.transport === 'http' ? definition.value.endpoint : undefined
  if (!endpoint && which === 'present') return { revoked: false }
  // Each caller may have filled in a variable of the URL in its own way.
  const fixed = which === 'present' && endpoint && variablesIn(endpoint.url).length === 0
  const url = fixed ? expand(endpoint.url, {}) : undefined
  const { clientId, clientSecretVariable } = endpoint?.oauth ?? {}
  // A locked keychain costs at most the client's secret, and the tokens go all the same.
  const kept = clientId ? await attempt(() => keychain.read(key)) : undefined
  const variables = clientId ? { ...(await environment()), ...(kept?.ok && kept.value) } : {}
  const client = {
    name,
    clientId: clientId && expand(clientId, variables),
    clientSecret: clientSecretVariable && variables[clientSecretVariable],
  }
  const revoke = plan.kind !== 'held' || ['off', 'folder', 'unconfigured'].includes(plan.hold.kind)
  return (await authorizer()).retire(client, { url, revoke, spares })
}
