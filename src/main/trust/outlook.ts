import { because, msg, reasonOf } from '#shared/i18n/translatable.ts'
import type { Outlook } from '#shared/plugins.ts'
import type { Plugin } from '../plugins/plugin.ts'
import type { PluginSources } from '../plugins/sources.ts'
import { isWithin } from '../storage/files.ts'

type Surroundings = Pick<PluginSources, 'homes' | 'claude' | 'project'> & {
  /** The plugins of its name, highest first. */
  namesakes: readonly Plugin[]
  trustedRoots: ReadonlySet<string>
}

export function isFoundByGrok({ install, scope, files }: Plugin): boolean {
  return !install && scope !== 'cli' && files.ok
}

/** What the agents that find a plugin by themselves will do with it. They know nothing of digests or our switches. */
export function outlookOf(plugin: Plugin, surroundings: Surroundings): Outlook[] {
  if (plugin.install || plugin.scope === 'cli') return []
  const outlook = [{ agent: 'Grok Build', ...inGrok(plugin, surroundings) }]
  if (plugin.agentInstall?.agent !== 'claude') return outlook
  const { key, projectSwitch } = plugin.agentInstall
  const loads = projectSwitch?.enabled ?? surroundings.claude.enabledPlugins[key] === true
  const settings = projectSwitch ? msg("the project's settings") : msg('its user settings')
  const reason = loads
    ? msg('Runs all of it: it is switched on in {settings}', { settings })
    : msg('Not switched on in {settings}', { settings })
  return [...outlook, { agent: 'Claude Code', loads, ...because(reason) }]
}

function inGrok(
  plugin: Plugin,
  { homes, project, namesakes, trustedRoots }: Surroundings,
): Omit<Outlook, 'agent'> {
  const { root, scope, enabled } = plugin
  const holder = namesakes.find(isFoundByGrok)
  if (holder && holder.root !== root)
    return { loads: false, ...because(msg('Loads {id} under this name instead', { id: holder.id })) }
  if (!enabled.open) return { loads: false, ...because(reasonOf(enabled)) }
  if (scope === 'project' && !project?.trusted)
    return { loads: false, ...because('The project folder is not trusted') }
  if (scope === 'config' && !isWithin(homes.user, root) && !trustedRoots.has(root)) {
    return { loads: false, ...because('It is outside your home, and not in trusted-plugins') }
  }
  const reasons = {
    project: msg('Runs all of it: the project folder is trusted'),
    install: msg('Runs all of it: it trusts whatever is installed'),
  }
  if (!plugin.files.ok)
    return { loads: true, ...because('May run it: it does not make the check that failed here') }
  return {
    loads: true,
    ...because(
      scope === 'project' || scope === 'install' ? reasons[scope] : 'Runs all of it: it trusts this folder',
    ),
  }
}
