import { realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import type { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { readToml } from '../storage/documents.ts'
import { canonicalOrResolved, isFolder, readText, statIfPresent } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { isPlaceholder } from '../storage/placeholders.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { grokConfigSchema } from './grok-config.ts'
import { withinServerLimit } from './server-definition.ts'

export interface Project {
  folder: string
  inode: number
  /** From the folder up to its git root, nearest first. */
  chain: string[]
  /** What folder trust is recorded for: the git root (a worktree's main checkout), or the folder. */
  root: string
  /** Each `.grok/config.toml` along the chain. */
  configs: (z.infer<typeof grokConfigSchema> & { folder: string; file: string })[]
}

export async function findProject(path: string, homes: Homes, tracker: ReadTracker): Promise<Project> {
  const located = await locateProject(path, homes)
  const grokHome = await canonicalOrResolved(homes.grok)
  const configs: Project['configs'] = []
  for (const folder of located.chain) {
    const file = join(folder, '.grok', 'config.toml')
    const config = dirname(file) === grokHome ? undefined : await tracker.read(file, () => readConfig(file))
    if (config) configs.push({ ...config, folder, file })
  }
  return { ...located, inode: (await stat(located.folder)).ino, configs }
}

async function readConfig(file: string): Promise<z.infer<typeof grokConfigSchema>> {
  const config = await readToml(file, grokConfigSchema)
  return { ...config, mcp_servers: withinServerLimit(config.mcp_servers, file) }
}

export async function locateProject(
  path: string,
  homes: Homes,
): Promise<Pick<Project, 'folder' | 'chain' | 'root'>> {
  if (!(await isFolder(path)))
    throw new GatehouseError('not-found', msg('The project folder {path} does not exist.', { path }))
  const folder = await realpath(path)
  const chain: string[] = []
  // A home kept in git does not make one project of everything under it.
  for (let at = folder; at !== homes.user && at !== dirname(at); at = dirname(at)) {
    chain.push(at)
    const git = await statIfPresent(join(at, '.git'))
    if (git && !isPlaceholder(join(at, '.git')))
      return { folder, chain, root: git.isFile() ? await mainCheckout(at) : at }
  }
  return { folder, chain: [folder], root: folder }
}

/** Any folder can claim to be a worktree of a trusted repository, so the repository has to name it too. */
async function mainCheckout(worktree: string): Promise<string> {
  const pointer = /^gitdir: (.+)/.exec((await readText(join(worktree, '.git'))) ?? '')?.[1]
  if (!pointer) return worktree
  const gitDir = resolve(worktree, pointer)
  const named = (await readText(join(gitDir, 'gitdir')))?.trim()
  const confirmed =
    basename(dirname(gitDir)) === 'worktrees' && named && resolve(gitDir, named) === join(worktree, '.git')
  return confirmed ? realpath(resolve(gitDir, '..', '..', '..')) : worktree
}
