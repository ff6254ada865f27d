import { basename, join, resolve } from 'node:path'
import { attempt, unwrap } from '#shared/errors.ts'
import { gatewayName } from '../../config/launcher.ts'
import { withClaudeCallback } from '../../config/oauth-settings.ts'
import type { Table } from '../../storage/documents.ts'
import { viewsFolder } from '../../storage/homes.ts'
import { setAt } from '../../storage/json-file.ts'
import { withLock } from '../../storage/lock.ts'
import { tableAt } from '../../storage/toml-file.ts'
import type { Adapter, PluginDeliverer, Site } from '../adapter.ts'
import { projectsWhere, readConfig, tableIn } from '../config-file.ts'
import { keepOnly, keyOf, nameTaken } from '../view-marketplace.ts'

function filesOf({ folder }: Site): { settings: string; known: string; installed: string } {
  return {
    settings: join(folder, 'settings.json'),
    known: join(folder, 'plugins', 'known_marketplaces.json'),
    installed: join(folder, 'plugins', 'installed_plugins.json'),
  }
}

/** Claude Code loads an enabled plugin of a folder marketplace from that folder, and records the install by itself. */
const deliverer: PluginDeliverer = {
  files: (site) => [filesOf(site).settings],
  copies: ({ folder }) => join(folder, 'plugins', 'cache', gatewayName),

  async loaded(_homes, site, plugins) {
    const switches = tableIn(await readConfig(filesOf(site).settings), 'enabledPlugins')
    return plugins.filter((plugin) => switches[keyOf(plugin)] === true)
  },

  async edits(homes, site, plugins) {
    const { settings, known, installed } = filesOf(site)
    const path = viewsFolder(homes)
    const last = plugins.length === 0
    const inSettings = tableIn(await readConfig(settings), 'extraKnownMarketplaces', gatewayName, 'source')
    const listed = await attempt(() => readConfig(known))
    // Where the settings show the marketplace to be ours, a damaged list must not keep a plugin switched on in them.
    const inList =
      !listed.ok && inSettings.path === path ? {} : tableIn(unwrap(listed), gatewayName, 'source')
    for (const [file, source] of Object.entries({ [settings]: inSettings, [known]: inList })) {
      if (Object.keys(source).length === 0 || source.path === path) continue
      if (last) return []
      throw nameTaken(file)
    }

    const source = { source: 'directory', path }
    const changeKnown = (document: Table): void => {
      if (last) delete document[gatewayName]
      else document[gatewayName] ??= { source, installLocation: path, lastUpdated: new Date().toISOString() }
    }
    const changeSettings = (document: Table): void => {
      setAt(
        document,
        ['extraKnownMarketplaces', gatewayName, ...(last ? [] : ['source'])],
        last ? undefined : source,
      )
      keepOnly(document, 'enabledPlugins', plugins)
      // One that the user has switched off in Claude Code stays off there.
      for (const plugin of plugins) tableAt(document, 'enabledPlugins')[keyOf(plugin)] ??= true
    }
    return [
      { file: installed, change: (document) => keepOnly(document, 'plugins', plugins), last: true },
      { file: known, change: changeKnown, last },
      { file: settings, change: changeSettings, last },
    ]
  },
}

export const claude: Adapter = {
  id: 'claude',
  name: 'Claude Code',
  locate: ({ homes, env: { CLAUDE_CONFIG_DIR: chosen } }) => ({
    folder: resolve(chosen || join(homes.user, '.claude')),
    file: resolve(chosen || homes.user, '.claude.json'),
  }),
  serversKey: 'mcpServers',
  entryExtras: { type: 'stdio' },
  // It saves this file all the time, under a lock folder named as ours are.
  lock: () => withLock,
  translate: withClaudeCallback,
  reads: ({ kind, file }) => kind === 'project' && basename(file) === '.mcp.json',
  clientName: 'claude-code',
  folderTrust: {
    folders: (config) =>
      projectsWhere(config, ({ hasTrustDialogAccepted }) => hasTrustDialogAccepted === true),
    coversSubfolders: true,
  },
  reload: 'Restart Claude Code.',
  deliverer,
}
