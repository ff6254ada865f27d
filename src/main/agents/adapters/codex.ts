import { join, resolve } from 'node:path'
import { gatewayName } from '../../config/launcher.ts'
import { mapValues } from '../../config/variables.ts'
import type { Table } from '../../storage/documents.ts'
import { canonicalOrResolved, listFolder, removeTree } from '../../storage/files.ts'
import { viewsFolder } from '../../storage/homes.ts'
import { setAt } from '../../storage/json-file.ts'
import { tableAt } from '../../storage/toml-file.ts'
import { copyView } from '../../trust/views.ts'
import type { Adapter, PluginDeliverer, DeliveredPlugin, Site } from '../adapter.ts'
import { projectsWhere, readConfig, tableIn } from '../config-file.ts'
import { refuseAllowList, wholeSeconds } from '../dialects.ts'
import { keepOnly, keyOf, nameTaken } from '../view-marketplace.ts'

function copies({ folder }: Site): string {
  return join(folder, 'plugins', 'cache', gatewayName)
}

/** The name that Codex gives a copy. Under any other it would make its own beside ours. */
function versionOf({ permit }: DeliveredPlugin): string {
  return /^\w[\w.+-]*$/.exec(permit.plugin.version ?? '')?.[0] ?? 'local'
}

/** Codex loads a copy in its cache, and follows no link there. */
const deliverer: PluginDeliverer = {
  files: ({ file }) => [file],
  copies,
  dataFolders: ({ folder }) => join(folder, 'plugins', 'data'),

  async loaded(_homes, { file }, plugins) {
    const config = await readConfig(file)
    return plugins.filter((plugin) => tableIn(config, 'plugins', keyOf(plugin)).enabled === true)
  },

  async edits(homes, { file }, plugins) {
    const source = viewsFolder(homes)
    const known = tableIn(await readConfig(file), 'marketplaces', gatewayName)
    if ((known.source ?? source) !== source) {
      if (plugins.length === 0) return []
      throw nameTaken(file)
    }
    const change = (document: Table): void => {
      const marketplace = plugins.length > 0 ? { source_type: 'local', source, ...known } : undefined
      setAt(document, ['marketplaces', gatewayName], marketplace)
      keepOnly(document, 'plugins', plugins)
      // One that the user has switched off in Codex stays off there.
      for (const plugin of plugins) tableAt(tableAt(document, 'plugins'), keyOf(plugin)).enabled ??= true
    }
    return [{ file, change, last: false }]
  },

  async prepare(homes, site, plugins, checks) {
    for (const plugin of plugins) {
      const version = versionOf(plugin)
      const mend = async (): Promise<void> => {
        const folder = await canonicalOrResolved(join(copies(site), plugin.name))
        for (const other of await listFolder(folder))
          if (other !== version) await removeTree(join(folder, other))
        await copyView(homes, plugin.permit, join(folder, version), join(site.folder, 'plugins'))
      }
      // Another version may appear in the folder above.
      await checks.unlessUnchanged(join(copies(site), plugin.name, version), plugin.permit, mend, ['..'])
    }
  },
}

export const codex: Adapter = {
  id: 'codex',
  name: 'Codex',
  locate: ({ homes, env }) => {
    const folder = resolve(env.CODEX_HOME || join(homes.user, '.codex'))
    return { folder, file: join(folder, 'config.toml') }
  },
  serversKey: 'mcp_servers',
  // Its own 10 s may not be enough for a host that must first start the servers.
  entryExtras: { startup_timeout_sec: 60 },
  translate: (written) => {
    refuseAllowList(written, 'enabled_tools')
    return {
      ...written,
      headers: {
        ...tableIn(written, 'http_headers'),
        ...mapValues(tableIn(written, 'env_http_headers'), (variable) => `\${${String(variable)}}`),
      },
      oauth: undefined,
      oauth_client_id: tableIn(written, 'oauth').client_id,
      oauth_scopes: written.scopes,
      startup_timeout_sec:
        wholeSeconds(written.startup_timeout_sec, 1) ?? wholeSeconds(written.startup_timeout_ms, 1000),
      tool_timeout_sec: wholeSeconds(written.tool_timeout_sec, 1),
    }
  },
  clientName: 'codex-mcp-client',
  folderTrust: {
    folders: (config) => projectsWhere(config, ({ trust_level: level }) => level === 'trusted'),
    coversSubfolders: false,
  },
  reload: 'Restart Codex. It asks you to approve new hooks before it runs them.',
  deliverer,
  hookCaller: { prefix: '', usesLoginShell: true },
}
