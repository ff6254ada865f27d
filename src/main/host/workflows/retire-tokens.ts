import { attempt } from '#shared/errors.ts'
import { expand, variablesIn } from '../../config/variables.ts'
import type { Uses } from '../call.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'

export type TokenContext = Uses<'authorizer' | 'keychain' | 'environment'>

/**
 * Revokes and deletes the tokens of a server that need not be running: those for its present URL, or with `all`
 * those for every URL that its name has had. A server that policy or a gate keeps shut is not contacted.
 */
export async function retireTokens(
  { authorizer, keychain, environment }: TokenContext,
  { claim: { name, definition }, key, plan }: ConfiguredServer,
  which: 'present' | 'all',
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
  return (await authorizer()).retire(client, { url, revoke })
}
