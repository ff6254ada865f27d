import { basename, dirname } from 'node:path'
import { attempt } from '#shared/errors.ts'
import { gatewayName } from '../../../config/launcher.ts'
import type { Reach } from '../../../marketplace/registry.ts'
import type { Table } from '../../../storage/documents.ts'
import { isFolder, readText } from '../../../storage/files.ts'
import type { Homes } from '../../../storage/homes.ts'
import { setAt } from '../../../storage/json-file.ts'
import { tableAt } from '../../../storage/toml-file.ts'
import type { DeliveredPlugin, ProjectSwitches } from '../../adapter.ts'
import { backupIndex } from '../../backups.ts'
import { type Edit, tableIn } from '../../config-file.ts'
import { keepOnly, keyOf } from '../../view-marketplace.ts'
import { localSettingsFile } from './installs.ts'

function reachOf({ permit }: DeliveredPlugin): Reach {
  return permit.plugin.install?.adopted?.reach ?? { everywhere: true, projects: {} }
}

/** Whether its switch belongs in the user's settings. */
export function isForEveryProject(plugin: DeliveredPlugin): boolean {
  return reachOf(plugin).everywhere && (plugin.profiled?.everywhere ?? true)
}

export const projectSwitches: ProjectSwitches = {
  file: localSettingsFile,
  switchesOn: true,
  keyOf,
  read: (document, key) => tableIn(document, 'enabledPlugins')[key],
  write: (document, key, on) => setAt(document, ['enabledPlugins', key], on),
}

/**
 * An adopted plugin is switched on or off in the projects where its original was, in their personal settings.
 * The projects that have had such a switch are known from the backups, so that it goes when its plugin does.
 */
export async function projectSwitchEdits(homes: Homes, plugins: readonly DeliveredPlugin[]): Promise<Edit[]> {
  const index = await attempt(() => backupIndex(homes).read())
  const edited = Object.keys(index.ok ? index.value.files : {}).filter(
    (file) => basename(file) === basename(localSettingsFile('')),
  )
  const folders = new Set([
    ...edited.map((file) => dirname(dirname(file))),
    ...plugins.flatMap((plugin) => Object.keys(reachOf(plugin).projects)),
  ])
  const edits: Edit[] = []
  for (const folder of folders) {
    const here = plugins.filter((plugin) => Object.hasOwn(reachOf(plugin).projects, folder))
    const change = (document: Table): void => {
      keepOnly(document, 'enabledPlugins', plugins)
      for (const plugin of here)
        tableAt(document, 'enabledPlugins')[keyOf(plugin)] ??= reachOf(plugin).projects[folder]
    }
    const file = localSettingsFile(folder)
    const isDue = here.length > 0 ? await isFolder(folder) : await hasOurSwitch(file)
    if (isDue) edits.push({ file, change, last: false })
  }
  return edits
}

async function hasOurSwitch(file: string): Promise<boolean> {
  const text = await attempt(() => readText(file))
  return text.ok && text.value?.includes(`@${gatewayName}"`) === true
}
