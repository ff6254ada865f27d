import {
  Bot,
  Folder,
  type LucideIcon,
  Plus,
  Puzzle,
  Server,
  Settings,
  ShieldCheck,
  Store,
  Wrench,
} from 'lucide-react'
import { groupBy } from '#shared/collections.ts'
import type { Snapshot } from '#shared/contract.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { t } from '../i18n/translate.ts'
import { originOf } from '../plugins/provenance.tsx'
import { goTo, type ScreenId, screens } from './navigation.ts'
import {
  type Actions,
  agentActions,
  generalActions,
  marketplaceActions,
  pluginActions,
  projectActions,
  serverActions,
  settingActions,
  toolActions,
} from './palette-actions.ts'
import type { PaletteEntry } from './palette-search.ts'

const screenKeywords: Record<ScreenId, string> = {
  servers: 'mcp status logs',
  tools: 'playground call run test',
  marketplace: 'store catalog browse search install',
  plugins: 'extensions installed',
  trust: 'permissions grants allow',
  agents: 'clients',
  activity: 'history log audit calls',
  settings: 'preferences options shortcuts keyboard',
}

/** Among equally good matches, the earlier one is shown first. */
export function paletteEntries({ servers, tools, workspace }: Snapshot): PaletteEntry[] {
  const plugins = toldApart(workspace.plugins)
  const { agents, marketplaces, project, settings } = workspace
  const actions = (icon: LucideIcon, list: Actions): PaletteEntry[] =>
    list.flatMap((action) => (action ? { icon, group: t('Action'), ...action } : []))
  return [
    ...screens.map(({ id, title, icon }) => ({
      label: t(title),
      keywords: `${title} ${screenKeywords[id]}`,
      group: t('Screen'),
      icon,
      run: () => goTo(id),
    })),
    ...actions(Plus, generalActions(workspace)),
    ...actions(Folder, projectActions(project)),
    ...actions(Settings, settingActions(settings)),
    ...rowsOf('servers', t('Server'), Server, servers),
    ...rowsOf('plugins', t('Plugin'), Puzzle, plugins),
    ...rowsOf('trust', t('Trust'), ShieldCheck, plugins),
    ...rowsOf('agents', t('Agent'), Bot, agents),
    ...actions(Bot, agents.flatMap(agentActions)),
    ...actions(Server, servers.flatMap(serverActions)),
    ...actions(Puzzle, plugins.flatMap(pluginActions)),
    ...actions(Store, marketplaces.flatMap(marketplaceActions)),
    ...rowsOf(
      'tools',
      t('Tool'),
      Wrench,
      tools.map(({ id }) => ({ id, name: id })),
    ),
    ...actions(Wrench, tools.flatMap(toolActions)),
  ]
}

/** Plugins from different places can share a name. */
function toldApart(plugins: readonly PluginStatus[]): PluginStatus[] {
  const byName = groupBy(plugins, ({ name }) => name)
  return plugins.map((plugin) =>
    byName.get(plugin.name)?.length === 1
      ? plugin
      : { ...plugin, name: `${plugin.name} (${originOf(plugin)})` },
  )
}

function rowsOf(
  screen: ScreenId,
  group: string,
  icon: LucideIcon,
  rows: readonly { id: string; name: string }[],
): PaletteEntry[] {
  return rows.map(({ id, name }) => ({ label: name, group, icon, run: () => goTo(screen, id) }))
}
