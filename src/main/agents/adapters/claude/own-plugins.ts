import { because, msg } from '#shared/i18n/translatable.ts'
import type { OwnPlugins } from '../../installer.ts'
import {
  claudeCopyFolder,
  claudeInstalls,
  releaseFromClaude,
  restoreToClaude,
  setInstallEnabled,
} from './installs.ts'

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
  release: ({ homes, project }, install) => releaseFromClaude(homes, install, project),
  copyFolder: ({ homes }, adopted, key) => claudeCopyFolder(homes, adopted, key),
  restore: ({ homes }, install, copy) => restoreToClaude(homes, install, copy),
}
