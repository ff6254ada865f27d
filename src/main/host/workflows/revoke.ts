import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError, hintOf, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { setPluginEnabled } from '../../agents/own-plugins.ts'
import { revisionsOf, rootOf } from '../../marketplace/registry.ts'
import { clearRevocation, removeGrant, repairTrustRecords } from '../../trust/grants.ts'
import { markRevoked } from '../../trust/revocations.ts'
import type { NextStep, Uses } from '../call.ts'
import { findPluginState, namesakesOf, statusAfterChange } from './plugin-lookup.ts'

/** Answers once the plugin's servers have ended and its view is gone. Each step is tried whatever became of the others. */
export async function revoke(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { plugin: wanted }: Input<'plugins.revoke'>,
): Promise<NextStep<PluginStatus>> {
  const { plugin, status } = await findPluginState(workspace, wanted)
  const roots = plugin.install
    ? revisionsOf(plugin.install).map((revision) => rootOf(homes, revision))
    : [plugin.root]
  const marked = await attempt(() => Promise.all(roots.map((root) => markRevoked(homes, root))))
  const removed = await attempt(async () => {
    for (const root of roots) {
      await removeGrant(homes, root)
      await (plugin.ownWork ? repairTrustRecords(homes) : clearRevocation(homes, root))
    }
  })
  // An agent that finds the plugin by itself knows nothing of our grants, only of its own switch.
  const disabled = await attempt(
    async () =>
      status.outlook.length > 0 && setPluginEnabled(homes, plugin, false, namesakesOf(workspace, plugin)),
  )

  if (!marked.ok && (plugin.ownWork || !removed.ok))
    throw new GatehouseError(
      marked.problem.code,
      msg('`{name}` could not be revoked. {cause}', { name: plugin.name, cause: messageOf(marked.problem) }),
      hintOf(marked.problem),
    )
  if (!disabled.ok)
    throw new GatehouseError(
      disabled.problem.code,
      msg('`{name}` is revoked here, but an agent that finds it by itself may still load it. {cause}', {
        name: plugin.name,
        cause: messageOf(disabled.problem),
      }),
      'Mend that, and revoke it again.',
    )
  return statusAfterChange(plugin.id)
}
