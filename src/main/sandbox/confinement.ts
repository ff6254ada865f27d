// A hook's runner loads this at every event, so nothing here may import a library.
import { join } from 'node:path'
import type { Rights, RightsHolder, SandboxEntry } from '#shared/rights.ts'
import { quoteForShell } from '#shared/shell.ts'

/** What one process is to be let do. */
export interface Confinement {
  holder: RightsHolder
  rights: Rights
  /** The caller's folder, if it is trusted. */
  project?: string
  /** Its folder, trusted or not, which has to be hidden even among the system's. */
  folder?: string
  /** Its own files, which need no right. */
  own: { home: string; read: string[]; write: string[] }
  /** The program, and the user's PATH, which together say where its runtime lies. */
  program: string
  path: string
  cwd: string
}

/** A prepared sandbox, for one process. */
export interface Lease {
  entry: SandboxEntry
  /** Resolves if the sandbox stops protecting, with the reason. The process must then be ended. */
  lost: Promise<string>
  /** Looks in an error of the process for a path that the sandbox has refused. */
  noteError: (text: string) => void
  noteSteering: () => void
  /** For when the process has ended. */
  release: () => Promise<void>
}

export interface Command {
  command: string
  args: string[]
  env: Readonly<Record<string, string | undefined>>
  cwd: string
}

export const launchVariable = 'GATEHOUSE_LAUNCH'

/** How programs word a file that is missing or closed to them. */
export const fileErrors =
  /\bE(?:NOENT|ACCES|ROFS|PERM)\b|No such file|Permission denied|Read-only file system|Operation not permitted|Cannot find module/i

const neutral = new Set(
  `PATH LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES TZ TERM NO_COLOR USER LOGNAME SHELL SSL_CERT_FILE SSL_CERT_DIR
  NODE_EXTRA_CA_CERTS CLAUDECODE GROK_HOOK_EVENT GROK_SESSION_ID GROK_WORKSPACE_ROOT`.split(/\s+/),
)
/** The sandbox has its own, even for a definition that names these. */
const replaced = new Set(['HOME', 'TMPDIR', 'PWD'])

/** Of the caller's variables, the neutral ones and those that a definition names. */
export function inheritedInSandbox(env: Command['env'], named: readonly string[]): Command['env'] {
  const kept = [...neutral, ...named].filter((name) => Object.hasOwn(env, name) && !replaced.has(name))
  return Object.fromEntries(kept.map((name) => [name, env[name]]))
}

/** What a sandboxed plugin or server, known by its key, has for a home folder. It lasts, so that caches do. */
export function privateHomeOf(gatehouseHome: string, key: string): string {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256').update(key).digest('hex')
  return join(gatehouseHome, 'sandbox-homes', hash.slice(0, 16))
}

/**
 * The command that runs `inside` in the sandbox. Its variables are set only once it is there: outside, one such as
 * `LD_PRELOAD` would run a plugin's code in the programs that build the sandbox.
 */
export function enter({ line, path, prelude, env }: SandboxEntry, inside: Command): Command {
  const nodeOptions = [env.NODE_OPTIONS, inside.env.NODE_OPTIONS].filter(Boolean).join(' ')
  const variables = Object.entries({ ...env, ...inside.env, NODE_OPTIONS: nodeOptions })
    .filter(([name, value]) => value !== undefined && /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => quoteForShell(`${name}=${value}`))
  const script = [
    prelude,
    // The sandbox has a loopback of its own, so the user's is reached through the proxy like any other host.
    `unset ${launchVariable} NO_PROXY no_proxy`,
    `cd ${quoteForShell(inside.cwd)} || exit`,
    `export ${variables.join(' ')}`,
    `exec ${[inside.command, ...inside.args].map(quoteForShell).join(' ')}`,
  ]
  return {
    command: '/bin/sh',
    args: ['-c', `exec ${line}`],
    // Where `sh` is bash, a first shell whose input is a socket takes itself for a remote login, and reads the user's start-up file.
    env: { PATH: path, SHLVL: '1', [launchVariable]: script.join('\n') },
    cwd: inside.cwd,
  }
}
