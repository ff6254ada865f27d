import { posix } from 'node:path'
import { because, msg, reasonOf } from '#shared/i18n/translatable.ts'
import type { AgentBehaviour } from '#shared/plugins.ts'
import { isForeignHook } from '../../../manifest/hooks.ts'
import { rootSkill } from '../../../manifest/load-table.ts'
import { namedCommandOf } from '../../../manifest/named-commands.ts'
import type { Part } from '../../../manifest/part.ts'
import type { PluginContent } from '../../../manifest/read-plugin.ts'
import { isAtOrUnder } from '../../../manifest/relative-path.ts'
import type { Plugin } from '../../../plugins/plugin.ts'
import { isWithin } from '../../../storage/files.ts'
import type { PluginSurroundings } from '../../installer.ts'

/** Of Claude Code's installs, it knows only those in `~/.claude`. */
function isWhereGrokLooks({ install, scope, agentInstall }: Plugin): boolean {
  return !install && scope !== 'cli' && !agentInstall?.configFolder
}

export function isFoundByGrok(plugin: Plugin): boolean {
  return isWhereGrokLooks(plugin) && plugin.files.ok
}

export function behaviourInGrok(
  plugin: Plugin,
  { homes, project, namesakes, trustedRoots }: PluginSurroundings,
): Omit<AgentBehaviour, 'agent'> | undefined {
  if (!isWhereGrokLooks(plugin)) return undefined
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
  const folder = plugin.agentInstall?.rootInGrok
  if (folder)
    return {
      loads: true,
      ...because(msg('Runs all of the copy in {folder}, which may be another version', { folder })),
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

const events = new Set(
  `PreToolUse PostToolUse PostToolUseFailure PermissionDenied SessionStart SessionEnd PreCompact PostCompact Stop
  StopCancelled StopFailure UserPromptSubmit SubagentStart SubagentStop SubagentEnd Notification`
    .toLowerCase()
    .split(/\s+/),
)
const knownHooks = {
  // It also takes these names in snake case and camel case.
  events: (event: string) => events.has(event.replaceAll('_', '').toLowerCase()),
  types: ['command', 'http'],
}

/** Grok takes commands and agents only from the top of a folder, and no skill from a plugin's root unasked. */
export function skippedByGrok(parts: readonly Part[], { folders }: PluginContent): Part[] {
  return parts.filter((part) => {
    const { kind, file } = part.component
    if (kind === 'skills') return file === rootSkill && !folders.skills.some((folder) => folder === '')
    if (kind !== 'commands' && kind !== 'agents') return isForeignHook(part, knownHooks)
    const named = namedCommandOf(part)
    if (named) return named.path.includes('/')
    const holders = folders[kind].filter((folder) => isAtOrUnder(file, folder))
    return holders.length > 0 && !holders.some((folder) => posix.join(folder, posix.basename(file)) === file)
  })
}
