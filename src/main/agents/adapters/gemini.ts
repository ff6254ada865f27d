import { join, resolve } from 'node:path'
import type { Adapter } from '../adapter.ts'
import { tableIn } from '../config-file.ts'
import { refuseAllowList, wholeSeconds } from '../dialects.ts'

export const gemini: Adapter = {
  id: 'gemini',
  name: 'Gemini CLI',
  locate: ({ homes, env }) => {
    const folder = resolve(env.GEMINI_CLI_HOME || homes.user, '.gemini')
    return { folder, file: join(folder, 'settings.json') }
  },
  serversKey: 'mcpServers',
  launchKeys: ['httpUrl'],
  unmovableKeys: ['authProviderType', 'targetAudience', 'targetServiceAccount'],
  translate: (written) => {
    refuseAllowList(written, 'includeTools')
    const { clientId, scopes } = tableIn(written, 'oauth')
    return {
      ...written,
      url: written.httpUrl ?? written.url,
      oauth: undefined,
      oauth_client_id: clientId,
      oauth_scopes: scopes,
      tool_timeout_sec: wholeSeconds(written.timeout, 1000),
      disabled_tools: written.excludeTools,
    }
  },
  reload: 'Restart Gemini CLI.',
}
