import { because, msg, reasonOf } from '#shared/i18n/translatable.ts'
import type { Outlook } from '#shared/plugins.ts'
import type { Plugin } from '../../../plugins/plugin.ts'
import { isWithin } from '../../../storage/files.ts'
import type { PluginSurroundings } from '../../adapter.ts'

export function isFoundByGrok({ install, scope, files }: Plugin): boolean {
  return !install && scope !== 'cli' && files.ok
}

export function behaviourInGrok(
  plugin: Plugin,
  { homes, project, namesakes, trustedRoots }: PluginSurroundings,
): Omit<Outlook, 'agent'> | undefined {
  if (plugin.install || plugin.scope === 'cli') return undefined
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
