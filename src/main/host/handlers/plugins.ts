import { unwrap } from '#shared/errors.ts'
import { setPluginEnabled } from '../../plugins/enablement.ts'
import type { Handlers } from '../call.ts'
import { adopt } from '../workflows/adopt.ts'
import { configure } from '../workflows/configure.ts'
import { diffFile, readPluginFile } from '../workflows/file-review.ts'
import { grant, setSwitch } from '../workflows/grant.ts'
import { install } from '../workflows/install.ts'
import { namesakesOf, statusAfterChange } from '../workflows/plugin-lookup.ts'
import { revoke } from '../workflows/revoke.ts'
import { checkUpdate, hasNewer, skipUpdate } from '../workflows/stage-update.ts'
import { acceptUpdate, rollback } from '../workflows/switch-revision.ts'
import { uninstall } from '../workflows/uninstall.ts'

export const pluginHandlers: Handlers<'plugins.'> = {
  'plugins.show': async (host, { plugin }) => (await host.plugin(plugin)).status,
  'plugins.install': install,
  'plugins.uninstall': uninstall,
  'plugins.adopt': adopt,
  'plugins.setEnabled': async (host, { plugin: wanted, enabled }) => {
    const { plugin } = await host.plugin(wanted)
    await setPluginEnabled(host.homes, plugin, enabled, namesakesOf(host, plugin))
    return statusAfterChange(host, plugin.id)
  },
  'plugins.trust': grant,
  'plugins.switch': setSwitch,
  'plugins.revoke': revoke,
  'plugins.configure': configure,
  'plugins.hasNewer': hasNewer,
  'plugins.checkUpdate': checkUpdate,
  'plugins.skipUpdate': skipUpdate,
  'plugins.acceptUpdate': acceptUpdate,
  'plugins.rollback': rollback,
  'plugins.files': async (host, { plugin }) => {
    const { tree } = unwrap((await host.plugin(plugin)).plugin.files)
    return tree.files.map(({ path, size, executable, target }) => ({ path, size, executable, target }))
  },
  'plugins.readFile': readPluginFile,
  'plugins.diff': diffFile,
}
