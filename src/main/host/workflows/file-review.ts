import { createTwoFilesPatch } from 'diff'
import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { FileView } from '#shared/plugins.ts'
import { viewFile } from '../../manifest/file-view.ts'
import type { Tree, TreeFile } from '../../manifest/tree.ts'
import { rootOf } from '../../marketplace/registry.ts'
import { readPluginFiles } from '../../plugins/plugin-files.ts'
import type { Uses } from '../call.ts'
import { findPluginState } from './plugin-lookup.ts'
import { updateChanged } from './switch-revision.ts'

const diffTimeoutMs = 2000

export async function readPluginFile(
  { workspace }: Uses<'workspace'>,
  { plugin, path }: Input<'plugins.readFile'>,
): Promise<FileView> {
  const { tree } = unwrap((await findPluginState(workspace, plugin)).plugin.files)
  const file = find(tree, path)
  if (!file) throw new GatehouseError('not-found', msg('The plugin has no file {path}.', { path }))
  return viewFile(tree, file)
}

export async function diffFile(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { plugin: wanted, digest, path }: Input<'plugins.diff'>,
): Promise<string> {
  const { install, files, name } = (await findPluginState(workspace, wanted)).plugin
  if (!install?.pending)
    throw new GatehouseError('not-found', msg('No update of `{name}` is staged.', { name }))
  if (install.pending.provenance.digest !== digest) throw updateChanged(name)
  const staged = await readPluginFiles(rootOf(homes, install.pending), install.pending)
  const sides = [files.ok ? files.value.tree : undefined, staged.tree].map((tree) => ({
    tree,
    file: tree && find(tree, path),
  }))
  const [was, is] = sides.map(({ file }) => file && (file.executable ? 'executable' : 'not executable'))
  const mode = was && is && was !== is ? `${path} was ${was}, and is now ${is}.\n` : ''
  const [before, after] = await Promise.all(
    sides.map(async ({ tree, file }) => (tree && file ? textOf(await viewFile(tree, file)) : '')),
  )
  if (before === undefined || after === undefined)
    return `${mode}${path} differs, and is too large or not text.\n`
  if (before === after) return mode || `${path} is empty.\n`
  const patch = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, {
    context: 3,
    timeout: diffTimeoutMs,
  })
  return mode + (patch?.replace(/^=+\n/, '') ?? `${path} differs too much to be compared.\n`)
}

/** Only a path that the scan listed is ever opened. */
function find({ files }: Tree, path: string): TreeFile | undefined {
  return files.find((file) => file.path === path)
}

function textOf(view: FileView): string | undefined {
  if (view.kind === 'link') return `A link to ${view.target}\n`
  return view.kind === 'text' ? view.text : undefined
}
