import { z } from 'zod'
import { msg, type Translatable } from './i18n/translatable.ts'

/** In a list of paths, it stands for the caller's trusted folder. */
export const projectWord = 'project'

/** What sandboxed code may do, beyond using its own files. Code that has none of these has full rights. */
export const rightsSchema = z.object({
  read: z.array(z.string()),
  write: z.array(z.string()),
  hosts: z.array(z.string()),
  /** Whether a plugin's hooks may approve and rewrite the agent's calls. */
  steer: z.boolean(),
})
export type Rights = z.infer<typeof rightsSchema>

export const noRights: Rights = { read: [], write: [], hosts: [], steer: false }

/** One item of `Rights`. Steering has no target. */
const rightSchema = z.object({ access: z.enum(['read', 'write', 'hosts', 'steer']), target: z.string() })
export type Right = z.infer<typeof rightSchema>

/** Whose rights they are. A plugin's servers and hooks all have the plugin's. */
export const rightsHolderSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('plugin'), id: z.string() }),
  z.object({ kind: z.literal('server'), id: z.string(), key: z.string() }),
])
export type RightsHolder = z.infer<typeof rightsHolderSchema>

/** A right that sandboxed code has turned out to lack. */
export const refusalSchema = rightSchema.extend({ holder: rightsHolderSchema })
export type Refusal = z.infer<typeof refusalSchema>

/** What a hook's runner knows of the sandbox that it needs. */
export const hookSandboxSchema = z.object({
  plugin: z.string(),
  rights: rightsSchema,
  own: z.object({ home: z.string(), read: z.array(z.string()), write: z.array(z.string()) }),
  program: z.string(),
  cwd: z.string(),
  /** The agent's project, which may not be trusted. */
  folder: z.string(),
  agent: z.object({ id: z.string().optional(), name: z.string() }),
  /** Those of the agent's variables that say where programs and its own records are. */
  env: z.record(z.string(), z.string()),
})
export type HookSandboxRequest = z.infer<typeof hookSandboxSchema>

/** How to enter a sandbox that has been prepared. */
export const sandboxEntrySchema = z.object({
  /** A shell line that starts it, and evaluates a script that it is given in a variable. */
  line: z.string(),
  /** The PATH on which that line finds the sandbox's own programs. */
  path: z.string(),
  /** Shell commands to run inside, before the program. */
  prelude: z.string(),
  env: z.record(z.string(), z.string()),
})
export type SandboxEntry = z.infer<typeof sandboxEntrySchema>

export function listRights({ read, write, hosts, steer }: Rights): Right[] {
  return [
    ...read.map((target): Right => ({ access: 'read', target })),
    ...write.map((target): Right => ({ access: 'write', target })),
    ...hosts.map((target): Right => ({ access: 'hosts', target })),
    ...(steer ? [{ access: 'steer', target: '' } as const] : []),
  ]
}

export function withRight(rights: Rights, { access, target }: Right): Rights {
  return access === 'steer'
    ? { ...rights, steer: true }
    : { ...rights, [access]: [...new Set([...rights[access], target])] }
}

export function withoutRight(rights: Rights, { access, target }: Right): Rights {
  return access === 'steer'
    ? { ...rights, steer: false }
    : { ...rights, [access]: rights[access].filter((each) => each !== target) }
}

/** Whether `rights` already give this one. Writing includes reading. */
export function includesRight(rights: Rights | undefined, { access, target }: Right): boolean {
  if (!rights) return true
  if (access === 'steer') return rights.steer
  if (access === 'hosts') return rights.hosts.some((host) => includesHost(host, target))
  const folders = access === 'read' ? [...rights.read, ...rights.write] : rights.write
  return folders.some((folder) => target === folder || target.startsWith(`${folder}/`))
}

export function usesProject({ read, write }: Rights): boolean {
  return read.includes(projectWord) || write.includes(projectWord)
}

/** Whether `after` allows anything that `before` does not. */
export function widensRights(before: Rights | undefined, after: Rights | undefined): boolean {
  return after ? listRights(after).some((right) => !includesRight(before, right)) : before !== undefined
}

export function splitPort(host: string): [name: string, port: string | undefined] {
  const port = /:(\d+)$/.exec(host)
  return port ? [host.slice(0, port.index), port[1]] : [host, undefined]
}

function includesHost(given: string, wanted: string): boolean {
  const [[name, port], [wantedName, wantedPort]] = [splitPort(given), splitPort(wanted)]
  const matches = name.startsWith('*.') ? wantedName.endsWith(name.slice(1)) : name === wantedName
  return matches && (port === undefined || port === wantedPort)
}

export function describeRight({ access, target }: Right): Translatable {
  if (access === 'steer') return msg("Approve and rewrite the agent's calls")
  if (access === 'hosts') return msg('Reach {target}', { target })
  if (target === projectWord) return access === 'read' ? msg('Read the project') : msg('Change the project')
  return access === 'read' ? msg('Read {target}', { target }) : msg('Change {target}', { target })
}
