import { claudeFolder } from '../../../storage/homes.ts'
import type { OwnPlugins } from '../../installer.ts'
import { ClaudeCatalogs } from '../claude/catalogs.ts'
import { claudeMarketplacePlugins } from '../claude/installs.ts'
import { behaviourInGrok } from './behaviour.ts'
import { grokCopyFolder, grokInstalls, releaseFromGrok, restoreToGrok } from './installs.ts'

export const ownPlugins: OwnPlugins = {
  find: async (sources) => [
    ...(await claudeMarketplacePlugins(
      sources,
      await ClaudeCatalogs.read(claudeFolder(sources.homes), sources.tracker),
    )),
    ...(await grokInstalls(sources.homes, sources.config, sources.tracker)),
  ],
  behaviour: behaviourInGrok,
  release: ({ homes, config }, install) => releaseFromGrok(homes, config, install),
  copyFolder: ({ homes, config }, _adopted, key) => grokCopyFolder(homes, config, key),
  restore: ({ homes, config }, { origin }, copy) => restoreToGrok(homes, config, origin, copy),
}
