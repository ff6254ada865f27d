import { z } from 'zod'
import type { Label } from './i18n/translatable.ts'

export const kinds = [
  'skills',
  'commands',
  'agents',
  'hooks',
  'mcpServers',
  'lspServers',
  'scripts',
  'outputStyles',
  'bin',
  'monitors',
  'workflows',
  'settings',
  'themes',
  'apps',
] as const
export const kindSchema = z.enum(kinds)
export type Kind = z.infer<typeof kindSchema>

export const kindNouns: Record<Kind, Label> = {
  skills: 'skill',
  commands: 'command',
  agents: 'agent',
  hooks: 'hook',
  mcpServers: 'MCP server',
  lspServers: 'language server',
  scripts: 'script',
  outputStyles: 'output style',
  bin: 'program on the PATH',
  monitors: 'monitor',
  workflows: 'workflow',
  settings: 'setting',
  themes: 'theme',
  apps: 'app',
}

export const kindCounts = {
  skills: '{count} [skill|skills]',
  commands: '{count} [command|commands]',
  agents: '{count} [agent|agents]',
  hooks: '{count} [hook|hooks]',
  mcpServers: '{count} MCP [server|servers]',
  lspServers: '{count} language [server|servers]',
  scripts: '{count} [script|scripts]',
  outputStyles: '{count} output [style|styles]',
  bin: '{count} [program|programs] on the PATH',
  monitors: '{count} [monitor|monitors]',
  workflows: '{count} [workflow|workflows]',
  settings: '{count} [setting|settings]',
  themes: '{count} [theme|themes]',
  apps: '{count} [app|apps]',
} as const

export function byKind<T>(valueOf: (kind: Kind) => T): Record<Kind, T> {
  return Object.fromEntries(kinds.map((kind) => [kind, valueOf(kind)])) as Record<Kind, T>
}

export const componentSchema = z.object({
  kind: kindSchema,
  /** What its switch is tied to. It does not depend on its position or on its neighbours. */
  id: z.string(),
  /** Unique among its plugin's components of that kind, for which the second `Stop` hook is `Stop#2`. */
  name: z.string(),
  description: z.string().optional(),
  /** The file that declares it, relative to the plugin's root. */
  file: z.string(),
  /** A document's header, from which the one in the view is written. Its hooks are components of their own. */
  header: z.record(z.string(), z.unknown()).optional(),
  /** The tools that an agent may use without asking while this document is in use. */
  preApproves: z.string().optional(),
  /** The exact command or URL, for a component that acts by itself. */
  runs: z.string().optional(),
  /** Whether it executes on this computer, and so cannot be allowed without the plugin's scripts. */
  needsScripts: z.boolean(),
  /** For a hook in a document's header, the id of that document, without which it cannot be had. */
  within: z.string().optional(),
  variables: z.array(z.string()),
  risks: z.array(z.string()),
})
export type Component = z.infer<typeof componentSchema>

/** A component that is switched off, as a person names it; without a name, every component of that kind. */
export const exceptionSchema = z.object({ kind: kindSchema, name: z.string().optional() })
export type Exception = z.infer<typeof exceptionSchema>

export function spellSwitch({ kind, name }: Exception): string {
  return name === undefined ? kind : `${kind}:${name}`
}

/** Reads `KIND[:NAME]`. The caller checks the kind. */
export function parseSwitch(written: string): Exception {
  const [kind, ...name] = written.split(':')
  return { kind: kind as Kind, name: name.length > 0 ? name.join(':') : undefined }
}

/** Sets the switch of the component with this id; without one, of every component of that kind. */
export const switchChangeSchema = z.object({ kind: kindSchema, id: z.string().optional(), on: z.boolean() })
export type SwitchChange = z.infer<typeof switchChangeSchema>

/** The fields of a header that the rest of a component's description does not already show. */
export function otherHeaderLines({ header = {}, name }: Component): string[] {
  return Object.entries(header)
    .filter(
      ([key, value]) =>
        key !== 'description' && key !== 'allowed-tools' && !(key === 'name' && value === name),
    )
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
}

/** What keeps a component off whatever its own switch says: the plugin's scripts, or the document that holds it. */
export function takenAlong(
  { needsScripts, within }: Component,
  off: ReadonlySet<string>,
  scriptsOff: boolean,
): 'scripts' | 'document' | undefined {
  if (scriptsOff && needsScripts) return 'scripts'
  return within !== undefined && off.has(within) ? 'document' : undefined
}
