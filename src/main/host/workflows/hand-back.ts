import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { installerOf, setPluginEnabled } from '../../agents/own-plugins.ts'
import { copyFiles } from '../../manifest/copy-tree.ts'
import { readPlugin } from '../../manifest/read-plugin.ts'
import { copyData } from '../../plugins/data.ts'
import { grokId } from '../../plugins/enablement.ts'
import { canonicalOrResolved, removeTree } from '../../storage/files.ts'
import { unseenAmong } from '../../trust/switches.ts'
import { placeOf } from '../../trust/views.ts'
import type { Uses } from '../call.ts'
import { findInstall, namesakesOf } from './plugin-lookup.ts'

/**
 * Returns an adopted plugin, in the version now in use, to the agent that it came from. That agent runs all of
 * a plugin or nothing, so it arrives switched on only if all of it was allowed here.
 */
export async function handBack(
  { homes, workspace, run }: Uses<'homes' | 'workspace' | 'run'>,
  id: string,
): Promise<string> {
  const { plugin, install, permit, except } = await findInstall(workspace, id)
  const { adopted, name, key } = install
  if (!adopted) throw new GatehouseError('usage', msg('`{name}` was not adopted from an agent.', { name }))
  const place = { homes, config: workspace.config, project: workspace.project }
  const { tree, manifest, parts } = unwrap(plugin.files)
  // By its own rules, the agent may run more of the same files than the plugin's dialect does.
  const asAgentReads = await readPlugin(plugin.root, {
    loadedByGrok: true,
    loadedByClaude: adopted.agent === 'claude',
  })
  const runsMore = unseenAmong(asAgentReads.parts, parts).some(({ component }) => component.runs)
  const enabled = permit !== undefined && except.length === 0 && !runsMore
  const { name: agent, ownPlugins } = installerOf(adopted)
  const root = await canonicalOrResolved(ownPlugins.copyFolder(place, adopted, key))
  await removeTree(root)
  await copyFiles(plugin.root, tree.files, root)

  // The switch comes before the record, since a name left over in Grok's lists would start it at once.
  const known = manifest?.name ?? name
  const agentInstall = { ...adopted, origin: install.current.provenance }
  const returned = { id: grokId('install', root, known), name: known, agentInstall }
  await copyData(
    placeOf(homes, plugin).data,
    placeOf(homes, { ...plugin, ...returned, install: undefined }).data,
  )
  await setPluginEnabled(homes, returned, enabled, namesakesOf(workspace, plugin))
  const copy = { root, name: known, version: plugin.version }
  await ownPlugins.restore(place, agentInstall, copy)
  await run('plugins.uninstall', { plugin: id })
  const state = enabled ? '' : ', switched off, since not all of it was allowed to run here'
  return `Handed the plugin \`${name}\` back to ${agent}${state}.`
}
