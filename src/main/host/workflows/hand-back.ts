import { rename } from 'node:fs/promises'
import { join } from 'node:path'
import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import { joined, msg, type Translatable } from '#shared/i18n/translatable.ts'
import { handoverStore } from '../../agents/adoptions.ts'
import { type HandBackFacts, type HandBackPlan, planHandBack } from '../../agents/hand-back-plan.ts'
import type { InstallPlace } from '../../agents/installer.ts'
import { installerOf } from '../../agents/own-plugins.ts'
import { gatewayName } from '../../config/launcher.ts'
import { mapValues } from '../../config/variables.ts'
import { copyFiles } from '../../manifest/copy-tree.ts'
import { slug } from '../../manifest/manifest.ts'
import type { Part } from '../../manifest/part.ts'
import { readPlugin } from '../../manifest/read-plugin.ts'
import type { Adoption, Install } from '../../marketplace/registry.ts'
import { copyData } from '../../plugins/data.ts'
import { grokId, setEnabledInLists } from '../../plugins/enablement.ts'
import { optionStore, optionVariable } from '../../plugins/options.ts'
import type { AgentCopy, Plugin } from '../../plugins/plugin.ts'
import type { Table } from '../../storage/documents.ts'
import { canonicalOrResolved, isFolder, listFolder, removeTree } from '../../storage/files.ts'
import { isUnconfinable } from '../../trust/confinable.ts'
import { unseenAmong } from '../../trust/switches.ts'
import { placeOf, viewOf } from '../../trust/views.ts'
import type { Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { dataInAgent, endAdoption, isGoneFromAgent } from './hand-over.ts'
import { findInstall, namesakesOf } from './plugin-lookup.ts'

type HandBackParts = Uses<'homes' | 'workspace' | 'keychain' | 'run'>

type Adopted = PluginState & { install: Install }

export interface HandedBack {
  done: Translatable
  /** What of ours could not be taken out of the agent's files. */
  left?: Translatable
}

/** Returns an adopted plugin to the agent that it came from. Ours is deleted only once the agent has it. */
export async function handBack(context: HandBackParts, id: string): Promise<HandedBack> {
  const { homes, workspace, run } = context
  const state = await findInstall(workspace, id)
  const { adopted, name, key } = state.install
  if (!adopted) throw new GatehouseError('usage', msg('`{name}` was not adopted from an agent.', { name }))
  const agent = installerOf(adopted).name
  if (adopted.stage === 'waiting' && (await isGoneFromAgent(context, state.plugin, adopted))) {
    await endAdoption(homes, state.install)
    return {
      done: msg('{agent} has uninstalled the plugin `{name}`, so it stays in Gatehouse alone.', {
        agent,
        name,
      }),
    }
  }
  const store = handoverStore(homes, key)
  const { handover, returned } = await store.read()
  const outcome =
    adopted.stage === 'waiting' || returned || handover?.settled
      ? { done: msg('{agent} keeps its own copy of the plugin `{name}`.', { agent, name }) }
      : await restore(context, state, adopted)
  await store.update((data) => (data.returned = true))
  await run('plugins.uninstall', { plugin: id })
  return outcome
}

async function restore(context: HandBackParts, state: Adopted, adopted: Adoption): Promise<HandedBack> {
  const { homes, workspace } = context
  const { plugin, install } = state
  const { name: agent, ownPlugins } = installerOf(adopted)
  const place = { homes, config: workspace.config }
  const facts = await readFacts(place, state, adopted)
  const plan = planHandBack(facts)
  const { isReinstalled, needsFiles, switchTo, offIn } = plan
  const { isNewer, handover: { records } = {} } = facts

  const kept = records && (await ownPlugins.reclaimFiles(place, adopted, records, needsFiles && !isNewer))
  const isIntact = !isNewer && adopted.root !== undefined && (await isFolder(adopted.root))
  const copy = needsFiles && !isIntact ? await copyOut(place, plugin, install, adopted, isNewer) : undefined
  const root = copy?.root ?? adopted.root ?? ''
  const name = copy?.name ?? adopted.name ?? install.name
  const { data } = placeOf(homes, plugin)
  if (!isReinstalled) {
    await copyData(data, await dataInAgent(homes, plugin, { ...adopted, name }, root))
    await ownPlugins.options?.write(homes, adopted, typed(plan.changedOptions, state))
    // The switch comes before the record, since a name left over in Grok's lists would start it at once.
    if (switchTo !== undefined || (copy && adopted.agent === 'grok'))
      await setEnabledInLists(
        homes,
        { id: grokId('install', root, name), name },
        plan.enabled,
        namesakesOf(workspace, plugin),
      )
  }
  if (needsFiles) await ownPlugins.restore(place, adopted, { records, copy, switchTo, offIn })

  const ours = {
    kept,
    data: (await listFolder(data)).length > 0 ? data : undefined,
    secrets: await changedSecrets(context, state, adopted),
    wasSandboxed: state.rights !== undefined,
  }
  return { done: describe(plan, install.name, agent, ours), left: await lostProjects(install, adopted) }
}

/** Every file is read before the first is written, so that a broken one leaves no plugin half returned. */
async function readFacts(place: InstallPlace, state: Adopted, adopted: Adoption): Promise<HandBackFacts> {
  const { homes } = place
  const { plugin, install, status } = state
  const { name: agent, ownPlugins } = installerOf(adopted)
  const store = handoverStore(homes, install.key)
  const { handover, options: carried } = await store.read()
  if (adopted.stage && !handover)
    throw new GatehouseError(
      'not-found',
      msg('{file}, which held what {agent} had recorded of it, is missing.', { file: store.file, agent }),
      'Restore that file, or install the plugin in the agent again and uninstall it here.',
    )
  const theirs = await ownPlugins.options?.read(homes, adopted)
  const ours = theirs && (await optionStore(homes).read()).plugins[plugin.key]
  const plain = (values: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values).filter(([key]) =>
        status.options.some((each) => each.key === key && !each.sensitive),
      ),
    )
  const view = { name: slug(plugin.name), view: viewOf(homes, plugin) }
  return {
    adopted,
    handover,
    present: (await ownPlugins.records(place, adopted)).entries,
    isNewer: install.current.provenance.digest !== adopted.digest,
    ...(await asAgentLoadsIt(state, adopted)),
    viewSwitches: await ownPlugins.viewSwitches(place, adopted, view),
    options: { ours: plain(ours), carried: plain(carried ?? theirs?.values) },
  }
}

/** By its own rules, the agent may load more or less of the same files than the plugin's dialect does. */
async function asAgentLoadsIt(
  { plugin, gates, off, switches, rights }: PluginState,
  { agent }: Adoption,
): Promise<Pick<HandBackFacts, 'isAllowed' | 'runsMore'>> {
  if (!plugin.files.ok || !plugin.enabled.open || !gates.trust.open)
    return { isAllowed: false, runsMore: false }
  const { parts } = await readPlugin(plugin.root, {
    declared: plugin.install?.current.declared,
    loadedByGrok: true,
    loadedByClaude: agent === 'claude',
  })
  const isOff = ({ component: { id, kind } }: Part): boolean =>
    off.has(id) || switches.kindsOff.includes(kind)
  return {
    isAllowed: !parts.some(isOff) && !(rights && parts.some(isUnconfinable)),
    runsMore: unseenAmong(parts, plugin.files.value.parts).some(({ component }) => component.runs),
  }
}

function describe(
  { isReinstalled, enabled, whyOff, changedOptions, absentOptions }: HandBackPlan,
  name: string,
  agent: string,
  {
    kept,
    data,
    secrets,
    wasSandboxed,
  }: { kept?: string; data?: string; secrets: string; wasSandboxed: boolean },
): Translatable {
  const said = { name, agent }
  const returned = {
    'not-allowed': msg(
      'Handed the plugin `{name}` back to {agent}, switched off, since not all of it was allowed to run here.',
      said,
    ),
    'off-in-agent': msg(
      'Handed the plugin `{name}` back to {agent}, switched off, as you had it there.',
      said,
    ),
    on: msg('Handed the plugin `{name}` back to {agent}.', said),
  }
  const changed = Object.entries(changedOptions)
    .map(([key, value]) => `${key}=${value}`)
    .join(', ')
  const absent = absentOptions.join(', ')
  const lines = [
    ...(isReinstalled
      ? [
          msg('{agent} has installed the plugin `{name}` again, and keeps that as it is.', said),
          data && msg('What it saved here stays in {data}.', { data }),
          changed && msg('Here you had set {changed}.', { changed }),
        ]
      : [
          returned[whyOff ?? 'on'],
          wasSandboxed &&
            enabled &&
            msg('{agent} loads this plugin by itself, and runs it outside the sandbox.', { agent }),
          absent && msg('It keeps its own values for {absent}, since there are none here.', { absent }),
        ]),
    kept && msg('The folder that it had there, with any commits of yours, is now {kept}.', { kept }),
    secrets && msg('Enter these secrets there again: {secrets}.', { secrets }),
  ]
  return joined(
    lines.flatMap((line) => line || []),
    ' ',
  )
}

/** A project that was renamed has taken our switches along, and nothing says where to. */
async function lostProjects({ name }: Install, { reach, key }: Adoption): Promise<Translatable | undefined> {
  const lost: string[] = []
  for (const folder of Object.keys(reach?.projects ?? {})) if (!(await isFolder(folder))) lost.push(folder)
  if (lost.length === 0) return undefined
  return msg(
    'The plugin `{name}` had switches in {folders}, which is gone. If you moved it, take `{ours}` and `{key}` out of its .claude/settings.local.json.',
    { name, folders: lost.join(', '), ours: `${slug(name)}@${gatewayName}`, key },
  )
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

/** We keep every value as text, and the agent keeps each in its own type. */
function typed(values: HandBackPlan['changedOptions'], { status }: PluginState): Table {
  return mapValues(values, (value, key) => {
    const type = status.options.find((option) => option.key === key)?.type
    return type === 'number' ? Number(value) : type === 'boolean' ? value === 'true' : value
  })
}

/** The titles of the secrets that were changed here, which we cannot write into the agent. */
async function changedSecrets(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  { plugin, status }: PluginState,
  adopted: Adoption,
): Promise<string> {
  const theirs = await installerOf(adopted).ownPlugins.options?.read(homes, adopted)
  if (!theirs) return ''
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
  const { handover, returned } = await store.read()
  if (!handover || handover.settled || returned) return removeTree(store.file)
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
