import { basename, join, resolve } from 'node:path'
import { attempt, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { gatewayName } from '../../../config/launcher.ts'
import { settingsFile } from '../../../plugins/claude-settings.ts'
import { describePlugin } from '../../../plugins/plugin.ts'
import type { Table } from '../../../storage/documents.ts'
import { listFolder } from '../../../storage/files.ts'
import { viewsFolder } from '../../../storage/homes.ts'
import { setAt } from '../../../storage/json-file.ts'
import { withLock } from '../../../storage/lock.ts'
import { tableAt } from '../../../storage/toml-file.ts'
import { isRunning } from '../../../storage/work-files.ts'
import type { Adapter, PluginDeliverer, Site } from '../../adapter.ts'
import { projectsWhere, readConfig, tableIn } from '../../config-file.ts'
import { hookMatchers, stringsIn } from '../../rules.ts'
import { keepOnly, keyOf, nameTaken } from '../../view-marketplace.ts'
import { installedFile } from './installs.ts'
import { ownPlugins } from './own-plugins.ts'
import { isForEveryProject, projectSwitchEdits, projectSwitches } from './project-switches.ts'
import { dialect, serverLists } from './servers.ts'

function filesOf({ folder }: Site): { settings: string; known: string; installed: string } {
  return {
    settings: settingsFile(folder),
    known: join(folder, 'plugins', 'known_marketplaces.json'),
    installed: installedFile(folder),
  }
}

/** Claude Code loads an enabled plugin of a folder marketplace from that folder, and records the install by itself. */
const deliverer: PluginDeliverer = {
  files: (site) => [filesOf(site).settings],
  copies: ({ folder }) => join(folder, 'plugins', 'cache', gatewayName),
  projectSwitches,
  dataFolders: ({ folder }) => join(folder, 'plugins', 'data'),

  /** Each open session has a file that is named for its process. */
  needsViewFolders: async ({ folder }) =>
    (await listFolder(join(folder, 'sessions'))).some(
      (name) => /^\d+\.json$/.test(name) && isRunning(Number.parseInt(name)),
    ),

  async loaded(_homes, site, plugins) {
    const switches = tableIn(await readConfig(filesOf(site).settings), 'enabledPlugins')
    return plugins.filter((plugin) => switches[keyOf(plugin)] === true || !isForEveryProject(plugin))
  },

  /** Grok takes a plugin that is on in Claude Code's settings as leave for whichever plugin holds that name. */
  clash(plugin, namesakes, { config, project }) {
    const dormant = namesakes.find(
      ({ id, name, scope, enabled }) =>
        (scope !== 'project' || project?.trusted) &&
        !enabled.open &&
        !config.plugins.disabled.some((off) => off === id || off === name),
    )
    if (!dormant) return undefined
    const warning = msg(
      '`{id}` is not delivered: Grok would take that as switching on {dormant}. Run `gatehouse plugin disable {dormantId}`.',
      { id: plugin.id, dormant: describePlugin(dormant), dormantId: dormant.id },
    )
    return { effect: 'withheld', warning }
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
    const everywhere = plugins.filter(isForEveryProject)
    const changeSettings = (document: Table): void => {
      setAt(
        document,
        ['extraKnownMarketplaces', gatewayName, ...(last ? [] : ['source'])],
        last ? undefined : source,
      )
      keepOnly(document, 'enabledPlugins', everywhere)
      // One that the user has switched off in Claude Code stays off there.
      for (const plugin of everywhere) tableAt(document, 'enabledPlugins')[keyOf(plugin)] ??= true
    }
    return [
      { file: installed, change: (document) => keepOnly(document, 'plugins', plugins), last: true },
      { file: known, change: changeKnown, last },
      { file: settings, change: changeSettings, last },
      ...(await projectSwitchEdits(homes, plugins)),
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
  entryExtras: () => ({ type: 'stdio' }),
  rules: {
    files: (site, project) => [
      filesOf(site).settings,
      ...(project?.chain ?? []).flatMap((folder) =>
        ['settings.json', 'settings.local.json'].map((file) => join(folder, '.claude', file)),
      ),
    ],
    texts: (config) => [...stringsIn(config.permissions), ...hookMatchers(config)],
  },
  // It saves this file all the time, under a lock folder named as ours are.
  lock: () => withLock,
  dialect,
  serverLists,
  reads: ({ kind, file }) => kind === 'project' && basename(file) === '.mcp.json',
  clientName: 'claude-code',
  folderTrust: {
    folders: (config) =>
      projectsWhere(config, ({ hasTrustDialogAccepted }) => hasTrustDialogAccepted === true),
    coversSubfolders: true,
  },
  reload: 'Restart Claude Code.',
  deliverer,
  hookCaller: { prefix: 'CLAUDE_' },
  ownPlugins,
}
