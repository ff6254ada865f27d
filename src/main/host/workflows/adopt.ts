import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { installerOf, setPluginEnabled } from '../../agents/own-plugins.ts'
import { addressOf } from '../../marketplace/source.ts'
import { copyData } from '../../plugins/data.ts'
import { optionStore } from '../../plugins/options.ts'
import type { Task } from '../../storage/task.ts'
import { changeSwitches, removeGrant, saveGrant } from '../../trust/grants.ts'
import { withhold } from '../../trust/switches.ts'
import { placeOf } from '../../trust/views.ts'
import { afterEffect, type NextStep } from '../call.ts'
import { addToStore, type StagingParts } from './install.ts'
import { findPluginState, statusAfterChange } from './plugin-lookup.ts'

/** Moves another agent's install into our store. The original goes only once the copy is recorded. */
export async function adopt(
  context: StagingParts,
  { plugin: wanted }: Input<'plugins.adopt'>,
  task: Task,
): Promise<NextStep<PluginStatus>> {
  const { homes, workspace } = context
  const { plugin, gates, switches } = await findPluginState(workspace, wanted)
  const { name, root, agentInstall } = plugin
  if (!agentInstall) {
    throw new GatehouseError(
      'usage',
      msg('`{name}` was not installed by another agent.', { name }),
      plugin.install ? undefined : msg('To copy it, run `gatehouse plugin install {root}`.', { root }),
    )
  }
  const { contentDigest, parts: shown } = unwrap(plugin.files)
  const { origin } = agentInstall
  const market = workspace.marketplaces.find((each) =>
    [each.name, each.subscription.label].includes(agentInstall.marketplace ?? ''),
  )
  const upstream = market
    ? { source: addressOf(market.subscription.source) }
    : { source: origin.source, ref: origin.ref, subdir: origin.subdir }
  const supply = { kind: 'here', root, origin, declared: agentInstall.declared ?? {} } as const
  const adopted = {
    agent: agentInstall.agent,
    key: agentInstall.key,
    configFolder: agentInstall.configFolder,
  }
  const { id } = await addToStore(
    context,
    { name, fallbackName: name, supply, marketplace: market?.name, upstream, adopted },
    task,
  )

  return afterEffect(async (withCopy) => {
    const copy = (await findPluginState(withCopy, id)).plugin
    await copyData(placeOf(homes, plugin).data, placeOf(homes, copy).data)
    await optionStore(homes).update(({ plugins }) => {
      const values = plugins[plugin.key]
      if (values) plugins[copy.key] = values
    })
    await changeSwitches(homes, copy, () =>
      // Read by its own dialect, the copy may load more than that agent did.
      gates.trust.open ? withhold(switches, unwrap(copy.files).parts, shown) : switches,
    )
    // The grant is for the digest, so it holds only if the copy is what was approved.
    if (contentDigest && gates.trust.open) await saveGrant(homes, copy.root, contentDigest)
    await setPluginEnabled(homes, copy, gates.enabled.open, [])
    const { config, project } = workspace
    await installerOf(agentInstall).ownPlugins.release({ homes, config, project }, agentInstall)
    await removeGrant(homes, root)
    return statusAfterChange(id)
  })
}
