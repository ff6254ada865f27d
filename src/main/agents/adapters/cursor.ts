import { join } from 'node:path'
import type { Adapter } from '../adapter.ts'
import { tableIn } from '../config-file.ts'
import { fromEditor } from '../dialects.ts'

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
  translate: (written, homes) => {
    const { CLIENT_ID: clientId, scopes } = tableIn(written, 'auth')
    return fromEditor({ ...written, oauth_client_id: clientId, oauth_scopes: scopes }, homes)
  },
  reload: 'Restart Cursor.',
}
