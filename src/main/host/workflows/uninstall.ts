import type { Input } from '#shared/contract.ts'
import { attempt } from '#shared/errors.ts'
import { handoverStore, isWithAgent, settleHandover } from '../../agents/adoptions.ts'
import { hookPlanFile } from '../../connect/hook-plan.ts'
import { revisionsOf, rootOf, sweepStore } from '../../marketplace/registry.ts'
import { optionStore } from '../../plugins/options.ts'
import { pluginBundlesFolder } from '../../registry/installs.ts'
import { removeTree } from '../../storage/files.ts'
import { forgetSwitches, removeGrant } from '../../trust/grants.ts'
import { afterEffect, type NextStep } from '../call.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { changeInstall, findInstall } from './plugin-lookup.ts'
import { retireUnused, type TokenContext } from './retire-tokens.ts'
import { forgetPluginSandbox } from './set-rights.ts'

/** The record goes first, in one step. What follows is tidying: a grant names a folder that is never used again. */
export async function uninstall(
  context: TokenContext,
  { plugin: wanted }: Input<'plugins.uninstall'>,
): Promise<NextStep<void>> {
  const { homes, workspace, keychain } = context
  const { plugin, install } = await findInstall(workspace, wanted)
  // Grok reads the same file of tokens, so a plugin that its agent runs again stays signed in.
  const servers = (await isWithAgent(homes, install))
    ? []
    : workspace.servers.filter(({ claim }) => claim.owner?.plugin.key === plugin.key)
  // Or an eject would take the lack of a record for a loss, and give the plugin back to its agent.
  if (install.adopted) await attempt(() => settleHandover(homes, install.key))
  const revisions = await changeInstall(homes, install, (record, all) =>
    all.splice(all.indexOf(record), 1).flatMap(revisionsOf),
  )
  return afterEffect(async () => {
    for (const server of servers) await retireUnused(context, server, 'present')
    for (const revision of revisions) await removeGrant(homes, rootOf(homes, revision))
    await forgetSwitches(homes, plugin)
    await forgetPluginSandbox(homes, plugin)
    await sweepStore(homes)
    await removeTree(pluginBundlesFolder(homes, plugin.key))
    await removeTree(handoverStore(homes, install.key).file)
    await removeTree(hookPlanFile(homes.gatehouse, plugin.key))
    await optionStore(homes).update(({ plugins }) => delete plugins[plugin.key])
    for (const owner of Object.keys(await keychain.index())) {
      if (owner.split('/')[0] === pluginOwner(plugin)) await keychain.remove(owner)
    }
  })
}
