import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { route, unroute } from '../../config/routed-servers.ts'
import type { Uses } from '../call.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'

/** Moves a server's definition from Grok's config into our home, or back. */
export async function setRouted(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  { claim, identity, key }: ConfiguredServer,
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
    await route(homes, name)
  } else {
    if (identity.rights)
      throw new GatehouseError(
        'refused',
        msg('`{name}` is sandboxed, and Grok would run it outside.', { name }),
        'Give it full rights first.',
      )
    const endpoint = definition.ok ? definition.value.endpoint : undefined
    if (identity.package?.folder || (endpoint?.transport === 'stdio' && endpoint.listens))
      throw new GatehouseError(
        'refused',
        msg('`{name}` was installed by Gatehouse, which alone can check and start it.', { name }),
      )
    const secrets = Object.keys((await keychain.index())[key] ?? {})
    if (secrets.length > 0) {
      throw new GatehouseError(
        'refused',
        msg('`{name}` reads {list} from the keychain, which Grok cannot do.', {
          name,
          list: secrets.join(', '),
        }),
        msg("Export the value in your shell's profile, and remove it with `{command}`.", {
          command: `gatehouse mcp secret remove ${name} ${secrets[0]}`,
        }),
      )
    }
    if (definition.ok && definition.value.allowedTools)
      throw new GatehouseError(
        'refused',
        msg('`{name}` is limited to its `enabled_tools`, and Grok would offer all of its tools.', { name }),
        'Clear that list in its settings first.',
      )
    await unroute(homes, name)
  }
}
