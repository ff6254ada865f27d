import { rename } from 'node:fs/promises'
import { join } from 'node:path'
import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import { joined, msg, type Translatable } from '#shared/i18n/translatable.ts'
import { handoverStore } from '../../agents/adoptions.ts'
import type { InstallPlace } from '../../agents/installer.ts'
import { installerOf } from '../../agents/own-plugins.ts'
import { copyFiles } from '../../manifest/copy-tree.ts'
import { readPlugin } from '../../manifest/read-plugin.ts'
import type { Adoption, Install } from '../../marketplace/registry.ts'
import { copyData } from '../../plugins/data.ts'
import { grokId, setEnabledInLists } from '../../plugins/enablement.ts'
import { optionStore, optionVariable } from '../../plugins/options.ts'
import type { AgentCopy, Plugin } from '../../plugins/plugin.ts'
import { canonicalOrResolved, isFolder, removeTree } from '../../storage/files.ts'
import { unseenAmong } from '../../trust/switches.ts'
import { placeOf } from '../../trust/views.ts'
import type { Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { dataInAgent } from './hand-over.ts'
import { findInstall, namesakesOf } from './plugin-lookup.ts'

type HandBackParts = Uses<'homes' | 'workspace' | 'keychain' | 'run'>

/** Returns an adopted plugin to the agent that it came from. Ours is deleted only once the agent has it. */
export async function handBack(context: HandBackParts, id: string): Promise<Translatable> {
  const { homes, workspace, run } = context
  const state = await findInstall(workspace, id)
  const { adopted, name, key } = state.install
  if (!adopted) throw new GatehouseError('usage', msg('`{name}` was not adopted from an agent.', { name }))
  const agent = installerOf(adopted).name
  const isWithAgent =
    adopted.stage === 'waiting' || (await handoverStore(homes, key).read()).handover?.settled
  const outcome = isWithAgent
    ? msg('{agent} keeps its own copy of the plugin `{name}`.', { agent, name })
    : await restore(context, state, adopted)
  await run('plugins.uninstall', { plugin: id })
  return outcome
}

async function restore(
  context: HandBackParts,
  state: PluginState & { install: Install },
  adopted: Adoption,
): Promise<Translatable> {
  const { homes, workspace } = context
  const { plugin, install } = state
  const { name: agent, ownPlugins } = installerOf(adopted)
  const store = handoverStore(homes, install.key)
  const { handover } = await store.read()
  if (adopted.stage && !handover)
    throw new GatehouseError(
      'not-found',
      msg('{file}, which held what {agent} had recorded of it, is missing.', { file: store.file, agent }),
      'Restore that file, or install the plugin in the agent again and uninstall it here.',
    )
  const place = { homes, config: workspace.config }
  const records = handover?.records
  const isNewer = install.current.provenance.digest !== adopted.digest
  const kept = records && (await ownPlugins.reclaimFiles(place, adopted, records, !isNewer))
  const isIntact = !isNewer && adopted.root !== undefined && (await isFolder(adopted.root))
  const copy = isIntact ? undefined : await copyOut(place, plugin, install, adopted, isNewer)
  const root = copy?.root ?? adopted.root ?? ''
  const name = copy?.name ?? adopted.name ?? install.name

  await copyData(placeOf(homes, plugin).data, await dataInAgent(homes, plugin, { ...adopted, name }, root))
  const secrets = await returnOptions(context, state, adopted)
  const enabled = await mayRunWhole(state, adopted, handover?.wasOn === true && !isNewer)
  const switchTo = enabled === handover?.wasOn ? undefined : enabled
  // The switch comes before the record, since a name left over in Grok's lists would start it at once.
  if (switchTo !== undefined || (copy && adopted.agent === 'grok'))
    await setEnabledInLists(
      homes,
      { id: grokId('install', root, name), name },
      enabled,
      namesakesOf(workspace, plugin),
    )
  await ownPlugins.restore(place, adopted, { records, copy, switchTo })

  const said = { name: install.name, agent }
  const lines = [
    switchTo === false
      ? msg(
          'Handed the plugin `{name}` back to {agent}, switched off, since not all of it was allowed to run here.',
          said,
        )
      : msg('Handed the plugin `{name}` back to {agent}.', said),
    ...(kept
      ? [msg('The folder that it had there, with any commits of yours, is now {kept}.', { kept })]
      : []),
    ...(secrets ? [msg('Enter these secrets there again: {secrets}.', { secrets })] : []),
  ]
  return joined(lines, ' ')
}

/** An agent runs all of a plugin or nothing. `ranBefore` says that it was running these very files. */
async function mayRunWhole(
  { plugin, gates, off, switches }: PluginState,
  { agent }: Adoption,
  ranBefore: boolean,
): Promise<boolean> {
  if (!plugin.files.ok || !plugin.enabled.open || !gates.trust.open) return false
  // By its own rules, the agent may load more or less of the same files than the plugin's dialect does.
  const { parts } = await readPlugin(plugin.root, {
    declared: plugin.install?.current.declared,
    loadedByGrok: true,
    loadedByClaude: agent === 'claude',
  })
  const runsMore = unseenAmong(parts, plugin.files.value.parts).some(({ component }) => component.runs)
  const isOff = parts.some(({ component: { id, kind } }) => off.has(id) || switches.kindsOff.includes(kind))
  return !isOff && (ranBefore || !runsMore)
}

/** For a plugin that was updated here, or whose files the agent no longer has. */
async function copyOut(
  place: InstallPlace,
  plugin: Plugin,
  { key, current }: Install,
  adopted: Adoption,
  isNewer: boolean,
): Promise<AgentCopy> {
  const { tree, manifest } = unwrap(plugin.files)
  const root = await canonicalOrResolved(installerOf(adopted).ownPlugins.copyFolder(place, adopted, key))
  const { source, ref, commit, subdir } = current.provenance
  // A folder of that name is from an earlier eject, and may have been adopted again or worked in since.
  if (await isFolder(root)) await rename(root, `${root}.before-${Date.now()}`)
  await copyFiles(plugin.root, tree.files, root)
  return {
    root,
    name: manifest?.name ?? plugin.name,
    version: plugin.version,
    source,
    ref,
    commit,
    subdir,
    isNewer,
  }
}

/** Writes the values that were changed here. Returns the titles of the secrets that were, which we cannot write. */
async function returnOptions(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  { plugin, status }: PluginState,
  adopted: Adoption,
): Promise<string> {
  const { options } = installerOf(adopted).ownPlugins
  if (!options) return ''
  const theirs = await options.read(homes, adopted)
  const ours = (await optionStore(homes).read()).plugins[plugin.key] ?? {}
  const changed = status.options.flatMap(({ key, type, sensitive }) => {
    const value = ours[key]
    if (sensitive || value === theirs.values[key]) return []
    const isText = value === undefined || (type !== 'number' && type !== 'boolean')
    return [[key, isText ? value : type === 'number' ? Number(value) : value === 'true']]
  })
  await options.write(homes, adopted, Object.fromEntries(changed))
  // A keychain that is locked must not keep the plugin from its agent.
  const kept = await attempt(() => keychain.read(pluginOwner(plugin)))
  const differs = (key: string): boolean =>
    !kept.ok || (kept.value[optionVariable(key)] ?? theirs.secrets[key]) !== theirs.secrets[key]
  return status.options
    .filter(({ key, sensitive }) => sensitive && differs(key))
    .map(({ title }) => title)
    .join(', ')
}

/**
 * For a handover whose install is no longer on record. The agent gets its records back, switched off, since nothing
 * says any more whether the plugin had been revoked. That is less than it had, and so is thrown.
 */
export async function handBackUnrecorded(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  key: string,
): Promise<void> {
  const store = handoverStore(homes, key)
  const { handover } = await store.read()
  if (!handover || handover.settled) return removeTree(store.file)
  const { adopted, records, name } = handover
  const place = { homes, config: workspace.config }
  const { name: agent, ownPlugins } = installerOf(adopted)
  await ownPlugins.reclaimFiles(place, adopted, records, true)
  await setEnabledInLists(homes, { id: grokId('install', adopted.root ?? '', name), name }, false, [])
  await ownPlugins.restore(place, adopted, { records, switchTo: false })
  await removeTree(store.file)
  throw new GatehouseError(
    'not-found',
    msg(
      'installs.json has lost the plugin `{name}`, so {agent} has it back as it was adopted, and switched off.',
      {
        name,
        agent,
      },
    ),
    msg('Switch it on there. What it has saved since is under {folder}.', {
      folder: join(homes.grok, 'plugin-data'),
    }),
  )
}
