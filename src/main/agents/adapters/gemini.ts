import { join, resolve } from 'node:path'
import type { Table } from '../../storage/documents.ts'
import type { Adapter } from '../adapter.ts'
import { tableIn } from '../config-file.ts'
import {
  agentsApproval,
  allowedTools,
  clientId,
  commonFields,
  cwd,
  disabledTools,
  onlyAgentCanUse,
  scopes,
  timeout,
  url,
} from '../import/dialect.ts'
import { shellVariables } from '../import/variable-syntax.ts'

const switchesFile = 'mcp-server-enablement.json'

/** Which of the lists in its `mcp` settings keeps a server from starting. */
export function excludedBy({ allowed, excluded }: Table, name: string): string | undefined {
  if (Array.isArray(excluded) && excluded.includes(name)) return 'mcp.excluded'
  return Array.isArray(allowed) && allowed.length > 0 && !allowed.includes(name) ? 'mcp.allowed' : undefined
}

export const gemini: Adapter = {
  id: 'gemini',
  name: 'Gemini CLI',
  locate: ({ homes, env }) => {
    const folder = resolve(env.GEMINI_CLI_HOME || homes.user, '.gemini')
    return { folder, file: join(folder, 'settings.json') }
  },
  serversKey: 'mcpServers',
  launchKeys: ['httpUrl'],
  dialect: {
    fields: {
      ...commonFields,
      cwd,
      httpUrl: url,
      timeout: timeout('tool_timeout_sec', 'ms'),
      includeTools: allowedTools,
      excludeTools: disabledTools,
      trust: agentsApproval,
      'oauth.clientId': clientId,
      'oauth.scopes': scopes,
      'oauth.clientSecret': onlyAgentCanUse,
      authProviderType: onlyAgentCanUse,
      targetAudience: onlyAgentCanUse,
      targetServiceAccount: onlyAgentCanUse,
    },
    variables: shellVariables,
    prefersUrl: true,
    relativeTo: 'caller',
  },
  async serverLists({ main, site, read }) {
    const lists = await read(main.file, (config) => tableIn(config, 'mcp'))
    // `gemini mcp disable` writes this file, with names in lower case.
    const switches = await read(join(site.folder, switchesFile), (config) => config)
    const switchedOffBy = (name: string): string | undefined =>
      excludedBy(lists, name) ??
      (tableIn(switches, name.trim().toLowerCase()).enabled === false ? switchesFile : undefined)
    return [{ ...main, switchedOffBy }]
  },
  reload: 'Restart Gemini CLI.',
}
