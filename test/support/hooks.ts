import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { cliScript } from '#main/storage/installation.ts'
import { builtCli, type Sandbox } from './sandbox.ts'

/** The lines that an agent would run for a hooks file or a header. */
export function hookLines(events: object = {}): string[] {
  return Object.values<any>(events)
    .flat()
    .flatMap((group) => group.hooks.map(({ command }: any) => command))
}

export function hookLinesIn(sandbox: Sandbox, view: string) {
  return hookLines(JSON.parse(sandbox.read(join(view, 'hooks/hooks.json')) || '{}').hooks)
}

/** The view of the install of this name. */
export function viewNamed(sandbox: Sandbox, name: string) {
  const views = join(sandbox.gatehouse, 'views')
  return join(
    views,
    readdirSync(views).find((folder) => folder.startsWith(`${name}-`))!,
  )
}

/** Starts a hook's line as an agent does. With `exec`, the process is the one that the line names. */
export function startHook(
  sandbox: Sandbox,
  line: string,
  options: { input?: string | Uint8Array; env?: object } = {},
) {
  // A host inside the test runs from the sources, and so looks for the built command in the wrong place.
  const launcher = join(sandbox.gatehouse, 'bin', 'gatehouse')
  const script = sandbox.read(launcher)
  if (script.includes(cliScript)) writeFileSync(launcher, script.replace(cliScript, builtCli))
  return execa('/bin/sh', ['-c', `exec ${line}`], {
    cwd: sandbox.project,
    input: options.input ?? '',
    env: { ...sandbox.env, ...options.env },
    extendEnv: false,
    reject: false,
    stripFinalNewline: false,
  })
}

/**
 * A view's text, with the command that each `gatehouse hook` stands for in its place. Without this, a search for a
 * command that must not be there would always pass.
 */
export function withHookCommands(text: string, components: readonly { id: string; runs?: string }[]) {
  return text.replace(/[^\s"']*\/bin\/gatehouse hook [\w-]+\/(\w+)/g, (line, id) => {
    const runs = components.find((component) => component.id === id)?.runs
    if (runs === undefined) throw new Error(`The plugin has no hook for ${line}`)
    return JSON.stringify(runs).slice(1, -1)
  })
}
