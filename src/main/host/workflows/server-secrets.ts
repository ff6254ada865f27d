import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerVariables } from '#shared/servers.ts'
import { route } from '../../config/routed-servers.ts'
import { describeEndpoint } from '../../config/server-definition.ts'
import { variablesIn } from '../../config/variables.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { isPluginVariable } from '../../trust/plugin-variables.ts'
import type { Uses } from '../call.ts'

export async function variablesOf(
  { workspace, keychain, environment }: Uses<'workspace' | 'keychain' | 'environment'>,
  { server }: Input<'servers.variables'>,
): Promise<ServerVariables> {
  const { claim, key } = findServer(workspace.servers, server)
  const kept = Object.keys((await keychain.index())[key] ?? {})
  const env = await environment()
  const read = variablesIn(describeEndpoint(unwrap(claim.definition).endpoint)).filter(
    (name) => !isPluginVariable(name),
  )
  return {
    keychainProblem: await keychain.problem(),
    variables: [...new Set([...read, ...kept])].map((name) => ({
      name,
      source: kept.includes(name) ? 'keychain' : env[name] === undefined ? 'unset' : 'environment',
    })),
  }
}

export async function setServerSecret(
  { homes, workspace, keychain }: Uses<'homes' | 'workspace' | 'keychain'>,
  { server, name, value }: Input<'servers.setSecret'>,
): Promise<void> {
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw new GatehouseError('usage', 'A variable is named with letters, digits and `_`.')
  if (value === '') throw new GatehouseError('usage', msg('The value for `{name}` is empty.', { name }))
  const { claim, key } = findServer(workspace.servers, server)
  await (value === null ? keychain.remove(key, name) : keychain.set(key, name, value))
  // Grok cannot read the keychain.
  if (value !== null && claim.source.kind === 'user') await route(homes, claim.name)
}
