import { join } from 'node:path'
import type { Adapter } from '../adapter.ts'
import { appData } from '../app-data.ts'
import { fromEditor } from '../dialects.ts'

export const vscode: Adapter = {
  id: 'vscode',
  name: 'VS Code',
  locate: (computer) => {
    const folder = join(appData(computer), 'Code', 'User')
    return { folder, file: join(folder, 'mcp.json') }
  },
  serversKey: 'servers',
  entryExtras: () => ({ type: 'stdio' }),
  launchKeys: ['envFile', 'dev'],
  translate: fromEditor,
  reload: 'Run "Developer: Reload Window" in VS Code.',
}
