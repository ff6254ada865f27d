import type { Input } from '#shared/contract.ts'
import { revisionsOf, rootOf, sweepStore } from '../../marketplace/registry.ts'
import { optionStore } from '../../plugins/options.ts'
import { forgetSwitches, removeGrant } from '../../trust/grants.ts'
import type { Host } from '../host.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { changeInstall, findInstall } from './plugin-lookup.ts'

/** The record goes first, in one step. What follows is tidying: a grant names a folder that is never used again. */
export async function uninstall(host: Host, { plugin: wanted }: Input<'plugins.uninstall'>): Promise<void> {
  const {
    homes,
    services: { keychain },
  } = host
  const { plugin, install } = await findInstall(host, wanted)
  const revisions = await changeInstall(host, install, (record, all) =>
    all.splice(all.indexOf(record), 1).flatMap(revisionsOf),
  )
  await host.refresh()
  for (const revision of revisions) await removeGrant(homes, rootOf(homes, revision))
  await forgetSwitches(homes, plugin)
  await sweepStore(homes)
  await optionStore(homes).update(({ plugins }) => delete plugins[plugin.key])
  for (const owner of Object.keys(await keychain.index())) {
    if (owner.split('/')[0] === pluginOwner(plugin)) await keychain.remove(owner)
  }
  await host.refresh()
}
