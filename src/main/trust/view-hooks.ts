import { launcherCommand, launcherFile } from '../config/launcher.ts'
import type { Hook } from '../manifest/hooks.ts'
import type { Part } from '../manifest/part.ts'
import type { Table } from '../storage/documents.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'

/** The keys of a handler that say what is started. The others say when and for how long, and stay with the agent. */
export interface HookCommand {
  command: string
  /** Present in the exec form, which no shell reads. */
  args?: string[]
  env?: Record<string, string>
  shell?: unknown
  commandWindows?: unknown
}

interface CommandHook {
  event: string
  group: Table
  started: HookCommand
  schedule: Table
}

/** Nothing for a hook that the agent carries out by itself, such as a prompt or a request. */
export function commandHookOf({ component, definition }: Part): CommandHook | undefined {
  const hook = definition as Hook
  if (component.kind !== 'hooks' || !('event' in hook)) return undefined
  const [handler] = hook.group.hooks as [Table & Partial<HookCommand>]
  const { command, args, env, shell, command_windows: alias, commandWindows = alias, ...schedule } = handler
  if ((handler.type ?? 'command') !== 'command' || command === undefined) return undefined
  return { ...hook, started: { command, args, env, shell, commandWindows }, schedule }
}

/**
 * The hooks as a view has them: each command is replaced by `gatehouse hook KEY/ID`. That is a shell line, the one
 * form that every agent reads, and names neither a version nor a file of the plugin. So it is the same after an update
 * that leaves the hook alone, and still answers once the view is gone.
 */
export function hooksInView(homes: Homes, { plugin }: Permit, parts: readonly Part[]): Hook[] {
  return parts.map((part) => {
    // Only installs are delivered. The view of any other plugin is just where its servers run.
    const hook = plugin.install && commandHookOf(part)
    if (!hook) return part.definition as Hook
    const command = launcherCommand(homes, 'hook', `${plugin.key}/${part.component.id}`)
    return { event: hook.event, group: { ...hook.group, hooks: [{ ...hook.schedule, command }] } }
  })
}

/** What a language server or a monitor starts. Unlike a hook, it runs for as long as the agent does. */
export function serviceOf({ component, definition }: Part): HookCommand | undefined {
  if (component.kind !== 'lspServers' && component.kind !== 'monitors') return undefined
  const { command, args = [], env } = definition as HookCommand
  return component.kind === 'monitors' ? { command } : { command, args, env }
}

/** An entry of a config file as a view has it. What a sandboxed plugin starts goes through `gatehouse hook` too. */
export function entryInView(homes: Homes, { plugin, rights }: Permit, part: Part): unknown {
  const service = plugin.install && rights && serviceOf(part)
  if (!service) return part.definition
  const args = ['hook', `${plugin.key}/${part.component.id}`]
  // The plugin's variables are for its own program. Given to ours, `NODE_OPTIONS` would be a way out.
  const { command: _command, args: _args, env: _env, ...rest } = part.definition as Table
  return service.args
    ? { ...rest, command: launcherFile(homes), args }
    : { ...rest, command: launcherCommand(homes, ...args) }
}

/** Those of `some` that are among `others` too, though in another document's name. */
export function commonHooks(some: readonly Part[], others: readonly Part[]): Part[] {
  const kept = new Set(others.map(({ definition }) => fingerprint(definition)))
  return some.filter(({ definition }) => kept.has(fingerprint(definition)))
}
