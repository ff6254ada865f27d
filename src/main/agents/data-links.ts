import { lstat, readlink, rm, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { gatewayName } from '../config/launcher.ts'
import { slug } from '../manifest/manifest.ts'
import { mergeData } from '../plugins/data.ts'
import { ifMissing, makeFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { placeOf } from '../trust/views.ts'
import type { DeliveredPlugin } from './adapter.ts'

/**
 * An agent names a data folder of its own to what it starts by itself, such as a skill's command or a language server.
 * For each of `names` that is still delivered, that folder becomes a link to the one that its hooks and servers get.
 */
export async function linkDataFolders(
  homes: Homes,
  agentsFolder: string,
  names: readonly string[],
  plugins: readonly DeliveredPlugin[],
): Promise<void> {
  for (const name of names) {
    const link = join(agentsFolder, `${slug(name)}-${gatewayName}`)
    const plugin = plugins.find((each) => each.name === name)?.permit.plugin
    const data = plugin && placeOf(homes, plugin).data
    const found = await lstat(link).catch(ifMissing)
    if (found?.isSymbolicLink()) {
      if ((await readlink(link)) === data) continue
      await rm(link)
    } else if (found && data) await mergeData(link, data)
    if (!data) continue
    await Promise.all([makeFolder(data), makeFolder(dirname(link))])
    await symlink(data, link, 'junction')
  }
}
