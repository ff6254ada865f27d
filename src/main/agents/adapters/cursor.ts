import { join } from 'node:path'
import { withinServerLimit } from '../../config/server-definition.ts'
import type { Adapter } from '../adapter.ts'
import { tableIn } from '../config-file.ts'
import { clientId, commonFields, cwd, onlyAgentCanUse, scopes } from '../import/dialect.ts'
import { editorVariables } from '../import/variable-syntax.ts'

export const cursor: Adapter = {
  id: 'cursor',
  name: 'Cursor',
  locate: ({ homes }) => ({
    folder: join(homes.user, '.cursor'),
    file: join(homes.user, '.cursor', 'mcp.json'),
  }),
  serversKey: 'mcpServers',
  entryExtras: () => ({ type: 'stdio' }),
  launchKeys: ['auth', 'envFile'],
  dialect: {
    fields: {
      ...commonFields,
      cwd,
      'auth.CLIENT_ID': clientId,
      'auth.CLIENT_SECRET': onlyAgentCanUse,
      'auth.scopes': scopes,
      envFile: onlyAgentCanUse,
    },
    variables: editorVariables,
    splitsCommand: true,
    relativeTo: 'project',
  },
  async serverLists({ main, project, read }) {
    const file = project && join(project.folder, '.cursor', 'mcp.json')
    if (!file || file === main.file) return [main]
    const servers = await read(file, (config) => withinServerLimit(tableIn(config, 'mcpServers'), file))
    return [main, { file, project: project.folder, servers }]
  },
  reload: 'Restart Cursor.',
}
