import { grokId } from '../../../plugins/enablement.ts'
import { claudeFolder } from '../../../storage/homes.ts'
import type { OwnPlugins } from '../../installer.ts'
import { ClaudeCatalogs } from '../claude/catalogs.ts'
import { claudeMarketplacePlugins } from '../claude/installs.ts'
import { grokCopyFolder, reclaimClone, recordsInGrok, releaseFromGrok, restoreToGrok } from './adoption.ts'
import { behaviourInGrok } from './behaviour.ts'
import { grokInstalls } from './installs.ts'

export const ownPlugins: OwnPlugins = {
  find: async (sources) => [
    ...(await claudeMarketplacePlugins(
      sources,
      await ClaudeCatalogs.read(claudeFolder(sources.homes), sources.tracker),
    )),
    ...(await grokInstalls(sources.homes, sources.config, sources.tracker)),
  ],
  behaviour: behaviourInGrok,
  viewSwitches: async ({ config }, _adopted, { name, view }) => ({
    everywhere: ![name, grokId('config', view, name)].some((each) => config.plugins.disabled.includes(each)),
    projects: {},
  }),
  records: recordsInGrok,
  release: releaseFromGrok,
  reclaimFiles: reclaimClone,
  copyFolder: (place, _adopted, key) => grokCopyFolder(place, key),
  restore: restoreToGrok,
}
