import { join } from 'node:path'
import { because, msg } from '#shared/i18n/translatable.ts'
import type { OwnPlugins } from '../../installer.ts'
import {
  claudeCopyFolder,
  claudeDataFolder,
  optionsInClaude,
  reachInClaude,
  reclaimCache,
  recordsInClaude,
  releaseFromClaude,
  restoreToClaude,
  setOptionsInClaude,
  viewSwitchesInClaude,
} from './adoption.ts'
import { claudeInstalls, folderOf, setInstallEnabled } from './installs.ts'

export const ownPlugins: OwnPlugins = {
  find: claudeInstalls,
  behaviour({ agentInstall }) {
    if (agentInstall?.agent !== 'claude') return undefined
    const { userSwitch, projectSwitch } = agentInstall
    const loads = projectSwitch?.enabled ?? userSwitch === true
    const where = { settings: projectSwitch ? msg("the project's settings") : msg('its user settings') }
    const reason = loads
      ? msg('Runs all of it: it is switched on in {settings}', where)
      : msg('Not switched on in {settings}', where)
    return { loads, ...because(reason) }
  },
  setEnabled: setInstallEnabled,
  reach: reachInClaude,
  site: (homes, adopted) => ({
    folder: folderOf(homes, adopted),
    file: join(adopted.configFolder ?? homes.user, '.claude.json'),
  }),
  dataFolder: claudeDataFolder,
  options: { read: optionsInClaude, write: setOptionsInClaude },
  viewSwitches: ({ homes }, adopted, { name }) => viewSwitchesInClaude(homes, adopted, name),
  records: ({ homes }, adopted) => recordsInClaude(homes, adopted),
  release: ({ homes }, adopted, records) => releaseFromClaude(homes, adopted, records),
  reclaimFiles: ({ homes }, adopted) => reclaimCache(homes, adopted),
  copyFolder: ({ homes }, adopted, key) => claudeCopyFolder(homes, adopted, key),
  restore: ({ homes }, adopted, restoration) => restoreToClaude(homes, adopted, restoration),
}
