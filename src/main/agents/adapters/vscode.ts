import { join } from 'node:path'
import { z } from 'zod'
import { msg } from '#shared/i18n/translatable.ts'
import type { Table } from '../../storage/documents.ts'
import type { Adapter, ListSources, ServerList } from '../adapter.ts'
import { appData } from '../app-data.ts'
import { tableIn } from '../config-file.ts'
import { clientId, commonFields, cwd, type Dialect, onlyAgentCanUse } from '../import/dialect.ts'
import { editorVariables } from '../import/variable-syntax.ts'

const dialect: Dialect = {
  fields: {
    ...commonFields,
    cwd,
    'oauth.clientId': clientId,
    envFile: onlyAgentCanUse,
    sandboxEnabled: {
      leftOut: msg('The editor’s sandbox does not come along, so here it runs with all your rights.'),
      essential: true,
    },
  },
  variables: editorVariables,
  tildeInArguments: true,
  relativeTo: 'caller',
}

const profilesSchema = z
  .array(z.object({ name: z.string(), location: z.string() }).optional().catch(undefined))
  .catch([])

/** Each profile has a folder with a file of its own. */
async function serverLists({ main, site, read }: ListSources): Promise<ServerList[]> {
  const profiles = await read(join(site.folder, 'globalStorage', 'storage.json'), (storage) =>
    profilesSchema.parse(storage.userDataProfiles).flatMap((profile) => profile ?? []),
  )
  const others = profiles.map(async ({ name, location }) => {
    const file = join(site.folder, 'profiles', location, 'mcp.json')
    const pick = (config: Table): ServerList => ({
      file,
      profile: name,
      servers: tableIn(config, 'servers'),
      inputs: config.inputs,
    })
    return read(file, pick)
  })
  return [{ ...main, inputs: await read(main.file, ({ inputs }) => inputs) }, ...(await Promise.all(others))]
}

function edition(id: string, name: string, dataFolder: string): Adapter {
  return {
    id,
    name,
    locate: (computer) => {
      const folder = join(appData(computer), dataFolder, 'User')
      return { folder, file: join(folder, 'mcp.json') }
    },
    serversKey: 'servers',
    entryExtras: () => ({ type: 'stdio' }),
    launchKeys: ['envFile', 'dev'],
    dialect,
    serverLists,
    reload: 'Run "Developer: Reload Window" in VS Code.',
  }
}

export const vscode = edition('vscode', 'VS Code', 'Code')
export const vscodeInsiders = edition('vscode-insiders', 'VS Code Insiders', 'Code - Insiders')
