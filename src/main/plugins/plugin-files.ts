import { realpath } from 'node:fs/promises'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { digestOf, Hasher } from '../manifest/digest.ts'
import { readPlugin, type ReadOptions } from '../manifest/read-plugin.ts'
import { unsafePath } from '../manifest/relative-path.ts'
import { ifMissing, isFolder } from '../storage/files.ts'
import type { Plugin, PluginFiles } from './plugin.ts'

/** What tools leave in a working folder. The user's own work is not hashed, so these need not be read. */
export const workingClutter = ['.git', 'node_modules', '.venv', 'venv', '__pycache__', 'target']

export type PluginFileOptions = Omit<ReadOptions, 'skipped'> & { ownWork?: boolean }

export function fileOptionsOf({
  install,
  agentInstall,
  ownWork,
  scope,
}: Pick<Plugin, 'install' | 'agentInstall' | 'ownWork' | 'scope'>): PluginFileOptions {
  const declared = install?.current.declared ?? agentInstall?.declared
  return {
    declared,
    loadedByClaude: agentInstall?.agent === 'claude',
    loadedByGrok: !install && scope !== 'cli',
    ownWork,
  }
}

/** Reads the plugin that should be at the canonical path `root`. Without a `hasher`, every byte is read afresh. */
export async function readPluginFiles(
  root: string,
  { declared, loadedByClaude, loadedByGrok, ownWork }: PluginFileOptions,
  hasher = new Hasher(),
): Promise<PluginFiles> {
  if (/\p{Cc}/u.test(root)) throw unsafePath(root, msg('holds a newline or another control character'))
  const canonical = await realpath(root).catch(ifMissing)
  if (canonical === undefined || !(await isFolder(canonical)))
    throw new GatehouseError('not-found', msg('Its folder {root} is missing.', { root }))
  if (canonical !== root)
    throw new GatehouseError(
      'unsafe-path',
      msg('Its folder {root} has been replaced by a link to {canonical}.', { root, canonical }),
    )
  if (ownWork) return readPlugin(root, { loadedByGrok, skipped: workingClutter })
  const content = await readPlugin(root, { declared, loadedByClaude, loadedByGrok })
  const contents = await hasher.contentsOf(content.tree)
  return { ...content, contentDigest: { contents, digest: digestOf(contents, declared) } }
}
