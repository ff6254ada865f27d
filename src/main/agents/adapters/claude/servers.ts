import { z } from 'zod'
import { callbackHosts } from '#shared/servers.ts'
import { withClaudeCallback } from '../../../config/oauth-settings.ts'
import type { ListSources, ServerList } from '../../adapter.ts'
import { tableIn } from '../../config-file.ts'
import {
  commonFields,
  type Dialect,
  field,
  noWorkingFolder,
  onlyAgentCanUse,
  scopeList,
  timeout,
} from '../../import/dialect.ts'
import { bracedVariables } from '../../import/variable-syntax.ts'
import { stringsIn } from '../../rules.ts'

export const dialect: Dialect = {
  fields: {
    ...commonFields,
    cwd: noWorkingFolder,
    timeout: timeout('tool_timeout_sec', 'ms'),
    'oauth.clientId': field(z.string(), (id, { text }) => ({ oauth: { clientId: text(id) } })),
    'oauth.scopes': field(scopeList, (scopes) => ({ oauth: { scopes } })),
    'oauth.callbackPort': field(z.int(), (callbackPort) => ({ oauth: { callbackPort } })),
    'oauth.callbackHost': field(z.enum(callbackHosts), (callbackHost) => ({ oauth: { callbackHost } })),
    headersHelper: onlyAgentCanUse,
  },
  variables: bracedVariables,
  relativeTo: 'caller',
  complete: withClaudeCallback,
}

/** `claude mcp add` puts a server into the list of the project that it is run in, unless told otherwise. */
export async function serverLists({ main, read }: ListSources): Promise<ServerList[]> {
  const projects = await read(main.file, (config) =>
    Object.keys(tableIn(config, 'projects')).flatMap((project) => {
      const servers = tableIn(config, 'projects', project, 'mcpServers')
      const off = stringsIn(tableIn(config, 'projects', project).disabledMcpServers)
      return Object.keys(servers).length > 0 ? { project, servers, off } : []
    }),
  )
  return [
    main,
    ...projects.map(({ project, servers, off }) => ({
      file: main.file,
      project,
      servers,
      switchedOffBy: (name: string) => (off.includes(name) ? 'disabledMcpServers' : undefined),
    })),
  ]
}
