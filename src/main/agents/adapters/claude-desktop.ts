import { join } from 'node:path'
import { isFolder } from '../../storage/files.ts'
import type { Adapter, Computer } from '../adapter.ts'
import { appData } from '../app-data.ts'
import { commonFields, noWorkingFolder } from '../import/dialect.ts'
import { noVariables } from '../import/variable-syntax.ts'

/** Windows gives an app that came as an MSIX package a roaming folder of its own. */
async function packagedFolder({ homes, env, platform }: Computer): Promise<string | undefined> {
  const local = env.LOCALAPPDATA || join(homes.user, 'AppData', 'Local')
  const folder = join(local, 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming', 'Claude')
  return platform === 'win32' && (await isFolder(folder)) ? folder : undefined
}

export const claudeDesktop: Adapter = {
  id: 'claude-desktop',
  name: 'Claude Desktop',
  async locate(computer) {
    const folder = (await packagedFolder(computer)) ?? join(appData(computer), 'Claude')
    return { folder, file: join(folder, 'claude_desktop_config.json') }
  },
  serversKey: 'mcpServers',
  dialect: {
    fields: { ...commonFields, cwd: noWorkingFolder },
    variables: noVariables,
    relativeTo: 'nothing',
  },
  reload: 'Quit Claude Desktop and open it again.',
}
