import { because, msg } from '#shared/i18n/translatable.ts'
import type { Gate, Scope } from '#shared/plugins.ts'
import { updateGrokConfig } from '../config/grok-config.ts'
import { type Reach, registry } from '../marketplace/registry.ts'
import { isWithin } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { dropIfEmpty, setListed, tableAt } from '../storage/toml-file.ts'
import type { Plugin } from './plugin.ts'
import type { PluginSources } from './sources.ts'

export function grokId(scope: Scope, root: string, name: string): string {
  return `${scope === 'install' ? 'user' : scope}/${sha256(root).slice(0, 8)}/${name}`
}

type Listed = Pick<Plugin, 'id' | 'name' | 'agentInstall'>

/** Grok's lists name a plugin by the folder that Grok runs it from. */
function idsOf({ id, name, agentInstall }: Listed): string[] {
  return agentInstall?.rootInGrok ? [id, grokId('install', agentInstall.rootInGrok, name)] : [id]
}

/** The switch of the nearest project around this folder that has one. */
function switchHere({ projects }: Reach, project: PluginSources['project']): boolean | undefined {
  const around = Object.keys(projects).filter((folder) => project && isWithin(folder, project.folder))
  return projects[around.toSorted((a, b) => b.length - a.length)[0] ?? '']
}

/** Whether an adoption covers the project at hand, on or off. */
export function isWithinReach(reach: Reach | undefined, project: PluginSources['project']): boolean {
  return !reach || reach.everywhere || switchHere(reach, project) !== undefined
}

/** Why an adopted plugin is off in the project at hand, as its original was. */
export function limitOf(reach: Reach | undefined, project: PluginSources['project']): Gate | undefined {
  if (!reach || (switchHere(reach, project) ?? reach.everywhere)) return undefined
  const folders = Object.keys(reach.projects).filter((folder) => reach.projects[folder])
  const reason = reach.everywhere
    ? msg('Switched off in this project')
    : msg('Switched on only in {folders}', { folders: folders.join(', ') })
  return { open: false, ...because(reason) }
}

/** Our installs have a switch of their own, since in Grok's lists a name covers whichever plugin holds it. */
export function enablementOf(
  {
    id,
    name,
    scope,
    install,
    agentInstall,
  }: Pick<Plugin, 'id' | 'name' | 'scope' | 'install' | 'agentInstall'>,
  { config, claude, project }: Pick<PluginSources, 'config' | 'claude' | 'project'>,
): Gate {
  if (install) return { open: install.enabled, ...because(install.enabled ? 'Switched on' : 'Switched off') }
  const known = [name, ...idsOf({ id, name, agentInstall })]
  const names = (list: readonly string[]): boolean => known.some((each) => list.includes(each))
  if (project?.configs.some(({ plugins }) => names(plugins.disabled)))
    return { open: false, ...because("Switched off in the project's config") }
  if (names(config.plugins.disabled)) return { open: false, ...because("Switched off in Grok's config") }
  if (names(config.plugins.enabled)) return { open: true, ...because("Switched on in Grok's config") }
  const inClaude = agentInstall?.configFolder
    ? [agentInstall.userSwitch ?? []].flat()
    : Object.entries(config.claude_compat.imported ? {} : claude.enabledPlugins)
        .filter(([key]) => key.startsWith(`${name}@`))
        .map(([, value]) => value)
  if (inClaude.length > 0) {
    const open = inClaude.every((value) => value === true)
    return {
      open,
      ...because(open ? "Switched on in Claude Code's settings" : "Switched off in Claude Code's settings"),
    }
  }
  const open = scope === 'cli' || scope === 'config'
  return { open, ...because(open ? 'On by default, as you named its folder' : 'Off until you switch it on') }
}

/** `namesakes` are the other plugins of that name that Grok finds, whose switches must not move with it. */
export async function setEnabledInLists(
  homes: Homes,
  plugin: Listed & Pick<Plugin, 'install'>,
  enabled: boolean,
  namesakes: readonly Plugin[],
): Promise<void> {
  const { id, name, install } = plugin
  if (install) {
    return registry(homes).update(({ installs }) => {
      for (const record of installs) if (record.id === id) record.enabled = enabled
    })
  }
  await updateGrokConfig(homes, (document) => {
    const lists = tableAt(document, 'plugins')
    if (enabled && Array.isArray(lists.disabled) && lists.disabled.includes(name)) {
      for (const other of namesakes) setListed(lists, 'disabled', other.id, true)
    }
    for (const each of idsOf(plugin)) {
      setListed(lists, 'enabled', each, enabled)
      setListed(lists, 'disabled', each, !enabled)
    }
    // The id changes when the folder moves, so the name is listed too where it can mean no other plugin.
    if (enabled || namesakes.length === 0) setListed(lists, 'disabled', name, !enabled)
    dropIfEmpty(document, 'plugins')
  })
}
