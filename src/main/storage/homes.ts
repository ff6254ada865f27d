import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { canonicalOrResolved } from './files.ts'

export interface Homes {
  user: string
  /** Shared with Grok Build: nothing goes there that Grok would not have written itself. */
  grok: string
  gatehouse: string
}

export async function findHomes(env: NodeJS.ProcessEnv): Promise<Homes> {
  const user = await canonicalOrResolved(env.HOME || homedir())
  return {
    user,
    grok: resolve(env.GROK_HOME || join(user, '.grok')),
    gatehouse: await canonicalOrResolved(env.GATEHOUSE_HOME || join(user, '.gatehouse')),
  }
}

/** Where Claude Code keeps its files unless it is told otherwise, and the only place where Grok looks for them. */
export function claudeFolder(homes: Homes): string {
  return join(homes.user, '.claude')
}

/** The folder that `CLAUDE_CONFIG_DIR` names, if that is another. */
export function claudeConfigFolder(homes: Homes, env: NodeJS.ProcessEnv): string | undefined {
  const chosen = env.CLAUDE_CONFIG_DIR && resolve(env.CLAUDE_CONFIG_DIR)
  return chosen && chosen !== claudeFolder(homes) ? chosen : undefined
}

export function expandTilde(path: string, homes: Homes): string {
  return /^~($|[\\/])/.test(path) ? join(homes.user, path.slice(1)) : path
}

/** Holds the views of our installs, and is the marketplace that agents get them from. */
export function viewsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'views')
}
