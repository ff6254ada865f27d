import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerVariables } from '#shared/servers.ts'
import { route } from '../../config/routed-servers.ts'
import { describeEndpoint } from '../../config/server-definition.ts'
import { variablesIn } from '../../config/variables.ts'
import type { Host } from '../host.ts'

const providedByUs = /^(GROK|CLAUDE)_PLUGIN_(ROOT|DATA)$|\./

export async function variablesOf(
  host: Host,
  { server }: Input<'servers.variables'>,
): Promise<ServerVariables> {
  const { claim, secretOwner } = host.server(server)
  const { keychain } = host.services
  const kept = Object.keys((await keychain.index())[secretOwner] ?? {})
  const env = await host.environment()
  const read = variablesIn(describeEndpoint(unwrap(claim.definition).endpoint)).filter(
    (name) => !providedByUs.test(name),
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
  host: Host,
  { server, name, value }: Input<'servers.setSecret'>,
): Promise<void> {
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw new GatehouseError('usage', 'A variable is named with letters, digits and `_`.')
  if (value === '') throw new GatehouseError('usage', msg('The value for `{name}` is empty.', { name }))
  const { claim, secretOwner } = host.server(server)
  const { keychain } = host.services
  await (value === null ? keychain.remove(secretOwner, name) : keychain.set(secretOwner, name, value))
  // Grok cannot read the keychain.
  if (value !== null && claim.source.kind === 'user') await route(host.homes, claim.name)
  await host.refresh()
}
