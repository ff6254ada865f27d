import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { readRouted, route, unroute } from '../../config/routed-servers.ts'
import { describeEndpoint, endpointIn } from '../../config/server-definition.ts'
import { modeStore } from '../../config/server-modes.ts'
import { folderVariable, variablesIn } from '../../config/variables.ts'
import type { Uses } from '../call.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'

/** Moves a server's definition from Grok's config into our home, or back. */
export async function setRouted(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  { claim, identity }: ConfiguredServer,
  routed: boolean,
): Promise<void> {
  const { name, source, definition } = claim
  if (identity.mode.routed === routed) return
  if (source.kind !== 'user') {
    throw new GatehouseError(
      'refused',
      claim.owner
        ? msg('`{name}` comes from a plugin, whose servers always run through Gatehouse.', { name })
        : msg('`{name}` comes from {file}, and only a server in your own config can be routed.', {
            name,
            file: source.file,
          }),
      claim.owner ? undefined : 'Add it with `gatehouse mcp add` first.',
    )
  }
  if (routed) {
    unwrap(definition)
    return route(homes, name)
  }
  const refusal = await whyStaysRouted({ homes, keychain }, name)
  if (refusal) throw refusal
  await unroute(homes, name)
}

/**
 * Why Grok could not run a routed server by itself as it is meant to run. It reads the files, since the workspace
 * omits a server whose name the present project has taken.
 */
export async function whyStaysRouted(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  name: string,
): Promise<GatehouseError | undefined> {
  const key = serverOwner(name)
  const entry = await readRouted(homes, name)
  const endpoint = endpointIn(entry)
  if (endpoint?.transport !== 'http' && Object.hasOwn((await modeStore(homes).read()).sandboxes, key))
    return new GatehouseError(
      'refused',
      msg('`{name}` is sandboxed, and Grok would run it outside.', { name }),
      'Give it full rights first.',
    )
  if (
    endpoint?.transport === 'stdio' &&
    (endpoint.listens || variablesIn(describeEndpoint(endpoint)).includes(folderVariable))
  )
    return new GatehouseError(
      'refused',
      msg('`{name}` was installed by Gatehouse, which alone can check and start it.', { name }),
    )
  const secrets = Object.keys((await keychain.index())[key] ?? {})
  if (secrets.length > 0)
    return new GatehouseError(
      'refused',
      msg('`{name}` reads {list} from the keychain, which Grok cannot do.', {
        name,
        list: secrets.join(', '),
      }),
      msg("Export the value in your shell's profile, and remove it with `{command}`.", {
        command: `gatehouse mcp secret remove ${name} ${secrets[0]}`,
      }),
    )
  if (entry?.enabled_tools)
    return new GatehouseError(
      'refused',
      msg('`{name}` is limited to its `enabled_tools`, and Grok would offer all of its tools.', { name }),
      'Clear that list in its settings first.',
    )
  return undefined
}
