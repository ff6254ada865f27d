import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { inheritedInSandbox } from '../sandbox/confinement.ts'
import type { HookPlan, PlannedHook } from './hook-plan.ts'
import { type Placeholder, quotePlaceholders } from './shell-line.ts'

export interface HookLaunch {
  program: string
  args: string[]
  env: NodeJS.ProcessEnv
}

export type Caller = HookPlan['callers'][number]

export interface HookEvent {
  caller: Caller | undefined
  project: string
  /** The agent's. */
  env: NodeJS.ProcessEnv
  /** By option. */
  secrets: Record<string, string | undefined>
}

const optionPrefix = 'user_config.'
const pluginFolder = /^(?:CLAUDE_|GROK_)?PLUGIN_(ROOT|DATA)$/
const bracedName = /\$\{([\w.-]+)\}/g

/** Every agent names the root as Claude Code does, and the others under a prefix of their own too. */
export function findCaller({ callers }: HookPlan, env: NodeJS.ProcessEnv): Caller | undefined {
  const root = env.CLAUDE_PLUGIN_ROOT
  const matching = callers.filter(({ prefix }) => root && env[`${prefix}PLUGIN_ROOT`] === root)
  return matching.find(({ prefix }) => prefix !== 'CLAUDE_') ?? matching[0]
}

/** What the agent would have started, with the plugin's options and our folders. */
export function launchOf(plan: HookPlan, hook: PlannedHook, event: HookEvent): HookLaunch {
  const { command, args, commandWindows, shell } = hook
  const { caller } = event
  const written = [command, ...(args ?? []), ...Object.values(hook.env ?? {})].join('\n')
  const own = hookVariables(plan, written, event)
  const lookup = (name: string): Placeholder | undefined => {
    // A repository chooses its folder's name, so that is never put where an inner shell would read it as code.
    if (name === 'CLAUDE_PROJECT_DIR') return { variable: name, filledIn: false }
    if (pluginFolder.test(name)) return { variable: name, filledIn: true }
    const option = plan.options.find(({ key }) => optionPrefix + key === name)
    return option && { variable: option.variable, filledIn: true }
  }
  const fill = (text: string, others: NodeJS.ProcessEnv = {}): string =>
    text.replace(bracedName, (whole, name: string) => {
      const placeholder = lookup(name)
      return placeholder ? (own[placeholder.variable] ?? '') : (others[name] ?? whole)
    })

  // It is how we were started. In a hook, it would turn any Electron app into Node.
  const { ELECTRON_RUN_AS_NODE: _ours, ...all } = event.env
  const inherited = plan.sandbox ? inheritedInSandbox(all, hook.variables) : all
  const declared = Object.entries(hook.env ?? {}).map(([name, value]) => [name, fill(value, inherited)])
  const env: NodeJS.ProcessEnv = { ...inherited, ...Object.fromEntries(declared), ...own }

  // An agent fills in any variable of a language server, and only a plugin's own of a hook.
  const others = hook.isService ? inherited : {}
  if (args) return { program: fill(command, others), args: args.map((word) => fill(word, others)), env }
  const inDialect = (line: string, form: (variable: string) => string): string =>
    line.replace(bracedName, (whole, name: string) => {
      const placeholder = lookup(name)
      return placeholder ? form(placeholder.variable) : whole
    })
  const onWindows = process.platform === 'win32'
  if (shell === 'powershell' || (onWindows && caller?.usesLoginShell)) {
    const line = onWindows && typeof commandWindows === 'string' ? commandWindows : command
    const script = inDialect(line, (variable) => `\${env:${variable}}`)
    return { program: onWindows ? 'powershell' : 'pwsh', args: ['-NoProfile', '-Command', script], env }
  }
  const beside = join(plan.root, dirname(hook.file), command)
  if (caller?.runsBesideFile && /^[^\s|&;<>$~/][^\s|&;<>$]*$/.test(command) && existsSync(beside))
    return { program: beside, args: [], env }
  return { program: shellOf(caller, env), args: ['-c', quotePlaceholders(command, lookup)], env }
}

/** Plugins tell the agents apart by these names, so another agent's are set only where the hook names them. */
function hookVariables(
  { plugin, root, data, options }: HookPlan,
  written: string,
  { caller, project, env, secrets }: HookEvent,
): NodeJS.ProcessEnv {
  const variables: NodeJS.ProcessEnv = { CLAUDE_PROJECT_DIR: project }
  const named = [...written.matchAll(/\$\{?(GROK_|)PLUGIN_(?:ROOT|DATA)\b/g)].map(([, prefix]) => prefix)
  for (const prefix of ['CLAUDE_', caller?.prefix ?? 'CLAUDE_', ...named])
    Object.assign(variables, { [`${prefix}PLUGIN_ROOT`]: root, [`${prefix}PLUGIN_DATA`]: data })
  for (const { key, variable, required, chosen, fallback } of options) {
    const value = secrets[key] ?? chosen ?? (env[variable] || fallback)
    if (value !== undefined) variables[variable] = value
    else if (required && written.includes(`\${${optionPrefix}${key}}`))
      throw new Error(`It needs the option \`${key}\`. Set it with \`gatehouse plugin configure ${plugin}\`.`)
  }
  return variables
}

function shellOf(caller: Caller | undefined, env: NodeJS.ProcessEnv): string {
  if (process.platform === 'win32') return env.CLAUDE_CODE_GIT_BASH_PATH ?? 'bash'
  const login = caller?.usesLoginShell ? (env.SHELL ?? accountShell()) : ''
  return /\/(?:ba|z)sh$/.test(login) ? login : '/bin/sh'
}

function accountShell(): string {
  try {
    return process.getBuiltinModule('node:os').userInfo().shell ?? ''
  } catch {
    // A container may run under a user that has no account.
    return ''
  }
}
