import { z } from 'zod'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { callbackHosts } from '#shared/servers.ts'
import { withClaudeCallback } from '../../../config/oauth-settings.ts'
import type { Table } from '../../../storage/documents.ts'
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

/** What `.claude.json` holds for one project. */
interface ProjectList {
  project: string
  servers: Table
  /** The servers that are off there, its own or the user's. */
  off: string[]
}

export function projectLists(config: Table): ProjectList[] {
  return Object.keys(tableIn(config, 'projects')).flatMap((project) => {
    const servers = tableIn(config, 'projects', project, 'mcpServers')
    const off = stringsIn(tableIn(config, 'projects', project).disabledMcpServers)
    return Object.keys(servers).length + off.length > 0 ? { project, servers, off } : []
  })
}

export function switchedOffIn({ off }: ProjectList, name: string): string | undefined {
  return off.includes(name) ? 'disabledMcpServers' : undefined
}

/** For a server of the user's. A project with a server of that name has switched off its own. */
export function notesOnSwitches(projects: readonly ProjectList[], name: string): Translatable[] {
  const folders = projects
    .flatMap(({ project, servers, off }) =>
      off.includes(name) && !Object.hasOwn(servers, name) ? project : [],
    )
    .join(', ')
  return folders
    ? [msg('Claude Code has it switched off in {folders}. Here it is on there too.', { folders })]
    : []
}

/** `claude mcp add` puts a server into the list of the project that it is run in, unless told otherwise. */
export async function serverLists({ main, read }: ListSources): Promise<ServerList[]> {
  const projects = await read(main.file, projectLists)
  return [
    { ...main, notesOn: (name) => notesOnSwitches(projects, name) },
    ...projects.map((list) => ({
      file: main.file,
      project: list.project,
      servers: list.servers,
      switchedOffBy: (name: string) => switchedOffIn(list, name),
    })),
  ]
}
