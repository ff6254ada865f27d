import { ownValue } from '#shared/collections.ts'
import type { SetupNeed } from '#shared/setup.ts'
import { describeEndpoint } from '../../config/server-definition.ts'
import { expand } from '../../config/variables.ts'
import type { Uses } from '../call.ts'
import type { Setup } from './format.ts'

/** What a set-up still lacks that no file can hold. A sign-in is only suspected, and only of the servers `added`. */
export async function needsOf(
  { workspace, environment }: Uses<'workspace' | 'environment'>,
  wanted: Setup,
  added: readonly { name: string }[],
): Promise<SetupNeed[]> {
  const needs: SetupNeed[] = []
  for (const { id, options } of workspace.status.plugins) {
    const entry = ownValue(wanted.plugins, id)
    if (!entry || entry.enabled === false) continue
    for (const { key, required, isSet } of options)
      if (!isSet && (required || entry.secrets?.includes(key))) needs.push({ need: 'option', id, key })
  }
  for (const { claim, identity, variables } of workspace.servers) {
    const { id, enabled, package: installed } = identity
    if (!enabled || claim.owner || !claim.definition.ok || !Object.hasOwn(wanted.servers, claim.name))
      continue
    const { endpoint } = claim.definition.value
    const unset = new Set<string>()
    if (variables.length > 0) expand(describeEndpoint(endpoint), await environment(), unset)
    for (const key of variables) if (unset.has(key)) needs.push({ need: 'variable', id, key })
    if (!added.some(({ name }) => name === claim.name)) continue
    if (endpoint.transport === 'http' && variables.length === 0) needs.push({ need: 'sign-in', id })
    if (installed && installed.scripts.length > 0 && !installed.scriptsRan)
      needs.push({ need: 'scripts', id })
  }
  return needs
}
