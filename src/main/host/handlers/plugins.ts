import { unwrap } from '#shared/errors.ts'
import { setPluginEnabled } from '../../agents/own-plugins.ts'
import { toPluginFile } from '../../manifest/file-view.ts'
import type { Handlers } from '../call.ts'
import { adopt } from '../workflows/adopt.ts'
import { configure } from '../workflows/configure.ts'
import { diffFile, readPluginFile } from '../workflows/file-review.ts'
import { grant, setSwitch } from '../workflows/grant.ts'
import { install } from '../workflows/install.ts'
import { findPluginState, namesakesOf, statusAfterChange } from '../workflows/plugin-lookup.ts'
import { readiness } from '../workflows/readiness.ts'
import { revoke } from '../workflows/revoke.ts'
import { checkUpdate, hasNewer, skipUpdate } from '../workflows/stage-update.ts'
import { acceptUpdate, rollback } from '../workflows/switch-revision.ts'
import { uninstall } from '../workflows/uninstall.ts'

export const pluginHandlers: Handlers<'plugins.'> = {
  'plugins.show': async ({ workspace }, { plugin }) => (await findPluginState(workspace, plugin)).status,
  'plugins.readiness': readiness,
  'plugins.install': install,
  'plugins.uninstall': uninstall,
  'plugins.adopt': adopt,
  'plugins.setEnabled': async ({ homes, workspace }, { plugin: wanted, enabled }) => {
    const { plugin } = await findPluginState(workspace, wanted)
    await setPluginEnabled(homes, plugin, enabled, namesakesOf(workspace, plugin))
    return statusAfterChange(plugin.id)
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
  'plugins.files': async ({ workspace }, { plugin }) => {
    const { tree } = unwrap((await findPluginState(workspace, plugin)).plugin.files)
    return tree.files.map(toPluginFile)
  },
  'plugins.readFile': readPluginFile,
  'plugins.diff': diffFile,
}
