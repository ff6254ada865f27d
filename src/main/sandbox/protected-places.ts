import { join } from 'node:path'
import { credentialsFile } from '../auth/credential-file.ts'
import { canonicalOrResolved } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'

/** Where git and agents find commands to run, in whichever folder they work. */
export const commandSources = [
  '.git',
  '.claude',
  '.grok',
  '.codex',
  '.agents',
  '.cursor',
  '.gemini',
  '.vscode',
  '.mcp.json',
  'gatehouse.json',
]

const shellFiles =
  `.profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshenv .zprofile .zshrc
  .zlogin .zlogout .cshrc .tcshrc .kshrc`.split(/\s+/)

/** In lower case, the names under which nothing may be changed, in any folder. */
export const protectedNames: ReadonlySet<string> = new Set([
  ...commandSources,
  ...shellFiles,
  ...'.claude.json .claude-plugin .gitconfig .gitmodules .githooks .husky .envrc .idea'.split(' '),
  ...'agents.md claude.md claude.local.md gemini.md'.split(' '),
])

const inHome = [
  ...shellFiles,
  ...'.gitconfig .ssh .claude .claude.json .config/git .config/fish .config/autostart .config/systemd'.split(
    ' ',
  ),
  'Library/LaunchAgents',
]

/** Canonical paths, so that a link cannot give one of them another name. */
export interface ProtectedPlaces {
  /** They hold tokens, and no right opens them at all. */
  secret: string[]
  /** Those, and what an agent, git, a shell or the system obeys. No right opens them for writing. */
  obeyed: string[]
}

export async function findSecretPlaces(homes: Homes): Promise<ProtectedPlaces> {
  const secret = await canonical([homes.gatehouse, credentialsFile(homes)])
  return { secret, obeyed: secret }
}

export async function findProtectedPlaces(
  homes: Homes,
  agentPlaces: readonly string[],
): Promise<ProtectedPlaces> {
  const { secret } = await findSecretPlaces(homes)
  const others = [homes.grok, ...agentPlaces, ...inHome.map((path) => join(homes.user, path)), '/etc']
  return { secret, obeyed: [...secret, ...(await canonical(others))] }
}

/** A place that this user may not enter cannot be opened by a right either. */
function canonical(paths: readonly string[]): Promise<string[]> {
  return Promise.all(paths.map((path) => canonicalOrResolved(path).catch(() => path)))
}
