import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { mask, secretValues, writtenSecretsOf } from '../../config/masking.ts'
import { expand, variablesIn } from '../../config/variables.ts'
import type { PluginEntry, Setup } from './format.ts'

export function refuseSecrets({ marketplaces, plugins, servers }: Setup): void {
  for (const [name, entry] of Object.entries(servers)) {
    // A command can have headers too, for the address at which it listens.
    const { command = '', args = [], env = {}, url = '', listen_url: listens = '', headers = {} } = entry
    const secrets = [
      ...writtenSecretsOf({ transport: 'stdio', command, args: [...command.split(' '), ...args], env }),
      ...writtenSecretsOf({ transport: 'http', url: `${url} ${listens}`, headers, oauth: {} }),
    ]
    if (secrets.some(isLiteral))
      throw new GatehouseError(
        'refused',
        msg('The server `{name}` has a value that looks like a secret, so nothing was saved.', { name }),
        'Put a variable in its place, and keep the value in the keychain or your environment.',
      )
  }
  for (const [name, entry] of [...Object.entries(marketplaces), ...Object.entries(plugins)]) {
    const { options = {} } = entry as Pick<PluginEntry, 'options'>
    if (
      secretValues(options).length > 0 ||
      [entry.source, ...Object.values(options)].some((text) => mask(text) !== text)
    )
      throw new GatehouseError(
        'refused',
        msg('`{name}` has a source or an option that looks like a secret, so nothing was saved.', { name }),
      )
  }
}

/** `${USER}:${TOKEN}` is none, and the fallback in `${TOKEN:-abcd}` is one. */
function isLiteral(secret: string): boolean {
  const blank = Object.fromEntries(variablesIn(secret).map((name) => [name, '']))
  return Object.keys(blank).length === 0 || /\w{4}/.test(expand(secret, blank))
}
