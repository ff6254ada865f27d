import type { Input } from '#shared/contract.ts'
import { GatehouseError, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { checkOption, optionEnvironmentName, optionStore, optionVariable } from '../../plugins/options.ts'
import type { NextStep, Uses } from '../call.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { findPluginState, statusAfterChange } from './plugin-lookup.ts'

/** A sensitive value goes to the keychain, or nowhere. */
export async function configure(
  { homes, workspace, keychain }: Uses<'homes' | 'workspace' | 'keychain'>,
  { plugin: wanted, values }: Input<'plugins.configure'>,
): Promise<NextStep<PluginStatus>> {
  const { plugin, status } = await findPluginState(workspace, wanted)
  const changes = Object.entries(values).map(([key, value]) => {
    const option = status.options.find((candidate) => candidate.key === key)
    if (!option)
      throw new GatehouseError(
        'usage',
        msg('`{name}` has no option `{key}`.', { name: plugin.name, key }),
        msg('See `gatehouse plugin show {id}`.', { id: plugin.id }),
      )
    if (value !== null) checkOption(option, value)
    return { ...option, value }
  })

  for (const { key, value } of changes.filter(({ sensitive }) => sensitive)) {
    const problem = value === null ? undefined : await keychain.problem()
    if (problem)
      throw new GatehouseError(
        problem.code,
        messageOf(problem),
        msg('Set {key} in your environment instead.', { key: optionEnvironmentName(key) }),
      )
    await (value === null
      ? keychain.remove(pluginOwner(plugin), optionVariable(key))
      : keychain.set(pluginOwner(plugin), optionVariable(key), value))
  }
  await optionStore(homes).update(({ plugins }) => {
    for (const { key, value } of changes.filter(({ sensitive }) => !sensitive)) {
      if (value === null) delete plugins[plugin.key]?.[key]
      else (plugins[plugin.key] ??= {})[key] = value
    }
  })
  return statusAfterChange(plugin.id)
}
