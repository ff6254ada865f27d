import { ownValue } from '#shared/collections.ts'
import { attempt, GatehouseError, messageOf, unwrap } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { PluginOption } from '#shared/plugins.ts'
import type { Site } from '../../agents/adapter.ts'
import { handoverStore, isRecorded } from '../../agents/adoptions.ts'
import { installerOf } from '../../agents/own-plugins.ts'
import { updateRecord } from '../../agents/records.ts'
import { type Adoption, type Install, rootOf, sweepStore } from '../../marketplace/registry.ts'
import { copyData, firstWithData } from '../../plugins/data.ts'
import { grokId } from '../../plugins/enablement.ts'
import { optionEnvironmentName, optionStore, optionVariable } from '../../plugins/options.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import { removeTree } from '../../storage/files.ts'
import { isSameData } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import { removeGrant } from '../../trust/grants.ts'
import { placeOf } from '../../trust/views.ts'
import type { Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { findAgent } from './connect-agent.ts'
import { stage, type StagingParts } from './install.ts'
import { changeInstall } from './plugin-lookup.ts'

export type HandoverParts = StagingParts & Uses<'keychain'>

/** An option whose secret the keychain would not take. */
interface LeftBehind {
  option: PluginOption
  cause: Translatable
}

/**
 * Has the agent run our view of an adopted plugin in place of its own install. What the agent's files said is saved
 * before any of it is changed, and each step can be repeated, so a handover that was cut short is simply run again.
 */
export async function handOver(context: HandoverParts, state: PluginState, install: Install): Promise<void> {
  const { homes, workspace } = context
  const { plugin, status } = state
  const { adopted, name, key } = install
  if (adopted?.stage !== 'waiting' && adopted?.stage !== 'leaving') return
  const place = { homes, config: workspace.config }
  const { ownPlugins } = installerOf(adopted)
  const isNew = adopted.stage === 'waiting'
  const wasOn = plugin.original ? status.outlook.some(({ loads }) => loads) : install.enabled
  const site = siteFor(context, adopted)
  if (isNew) {
    if (await isGoneFromAgent(context, plugin, adopted)) return endAdoption(homes, install)
    await refuseOutdated(context, plugin, install, adopted)
    await carryOptions(homes, state, install, adopted)
    const unset = await carrySecrets(context, state, adopted)
    if (wasOn) refuseWithout(unset, install, adopted)
    await copyData(await dataInAgent(homes, plugin, adopted), placeOf(homes, plugin).data)
  }

  const found = await ownPlugins.records(place, adopted)
  const { records } = await handoverStore(homes, key).update((data) => {
    const saved = isNew ? undefined : data.handover
    return (data.handover = {
      name: saved?.name ?? name,
      adopted,
      wasOn: saved?.wasOn ?? wasOn,
      records: {
        entries: { ...found.entries, ...saved?.records.entries },
        switches: { ...found.switches, ...saved?.records.switches },
      },
    })
  })
  await updateRecord(homes, adopted.agent, (record) => (record.site ??= site))
  const setStage = (stage: Adoption['stage']): Promise<unknown> =>
    changeInstall(homes, install, (record) => record.adopted && (record.adopted.stage = stage))
  await setStage('leaving')
  await ownPlugins.release(place, adopted, records)
  if (adopted.root) await removeGrant(homes, adopted.root)
  await setStage('handed-over')
}

/** Whether the agent has uninstalled a plugin whose review was waiting. */
export async function isGoneFromAgent(
  { homes, workspace: { config } }: Uses<'homes' | 'workspace'>,
  { original }: Plugin,
  adopted: Adoption,
): Promise<boolean> {
  return !original && !isRecorded(await installerOf(adopted).ownPlugins.records({ homes, config }, adopted))
}

/** Makes our copy an install like any other. Such a one is for every folder, so one for a few is switched off. */
export async function endAdoption(homes: Homes, install: Install): Promise<void> {
  await changeInstall(homes, install, (record) => {
    record.enabled &&= record.adopted?.reach?.everywhere ?? true
    delete record.adopted
  })
  await removeTree(handoverStore(homes, install.key).file)
}

/** Remembers what the agent's registry says of the files that have just been copied. */
export async function noteCopy(
  { homes, workspace: { config } }: Uses<'homes' | 'workspace'>,
  { key }: Install,
  adopted: Adoption,
): Promise<void> {
  const { entries } = await installerOf(adopted).ownPlugins.records({ homes, config }, adopted)
  await handoverStore(homes, key).update((data) => (data.copiedAt ??= entries))
}

/** The agent may have updated its copy, or the user worked in it, while the review waited. Ours would undo that. */
async function refuseOutdated(
  context: HandoverParts,
  { original }: Plugin,
  install: Install,
  adopted: Adoption,
): Promise<void> {
  const { homes, workspace } = context
  const { name: agent, ownPlugins } = installerOf(adopted)
  const said = { name: install.name, agent }
  if (original) {
    if (unwrap(original.files).contentDigest?.digest === adopted.digest) return
    await copyAgain(context, original, install)
    throw new GatehouseError(
      'refused',
      msg('`{name}` changed in {agent} while its review waited, so Gatehouse has copied it again.', said),
      'Review it again.',
    )
  }
  // Outside its projects the agent's files are not read, but its registry shows an update.
  const { entries } = await ownPlugins.records({ homes, config: workspace.config }, adopted)
  const { copiedAt = entries } = await handoverStore(homes, install.key).read()
  if (isSameData(entries, copiedAt)) return
  throw new GatehouseError(
    'refused',
    msg('`{name}` changed in {agent} while its review waited.', said),
    msg('Review it again in {folders}.', { folders: Object.keys(adopted.reach?.projects ?? {}).join(', ') }),
  )
}

/** The new files get a folder of their own, and so no grant. The options and switches that were chosen here stay. */
async function copyAgain(context: HandoverParts, original: Plugin, install: Install): Promise<void> {
  const { homes } = context
  const { name, root, agentInstall } = original
  if (!agentInstall) return
  const supply = {
    kind: 'here',
    root,
    origin: agentInstall.origin,
    declared: agentInstall.declared ?? {},
  } as const
  const order = { name, fallbackName: name, supply, upstream: install.upstream }
  // It is a copy on this disk, in the middle of a step that cannot be cancelled.
  const task: Task = { signal: new AbortController().signal, progress: () => {} }
  await stage(context, order, task, ({ revision, moveIntoStore }) =>
    changeInstall(homes, install, async (record) => {
      await moveIntoStore()
      record.current = revision
      record.adopted &&= { ...record.adopted, root, digest: revision.provenance.digest }
    }),
  )
  await handoverStore(homes, install.key).update((data) => delete data.copiedAt)
  await removeGrant(homes, rootOf(homes, install.current))
  await sweepStore(homes)
}

/** An agent is given views in one folder only, which has to be the one that the plugin leaves. */
export function siteFor({ homes, workspace }: Uses<'homes' | 'workspace'>, adopted: Adoption): Site {
  const { adapter, site, record } = findAgent(workspace, adopted.agent)
  const own = installerOf(adopted).ownPlugins.site?.(homes, adopted) ?? site
  if (!record?.site || record.site.folder === own.folder) return own
  throw new GatehouseError(
    'conflict',
    msg('{agent} gets its plugins from Gatehouse in {connected}, but this one is installed in {folder}.', {
      agent: adapter.name,
      connected: record.site.folder,
      folder: own.folder,
    }),
    'Disconnect that agent first.',
  )
}

/** The data folder that the plugin has as the agent's own install, at `root`. Grok runs Claude Code's plugins too. */
export function dataInAgent(
  homes: Homes,
  plugin: Plugin,
  adopted: Adoption,
  root = adopted.root ?? '',
): Promise<string> {
  const id = grokId('install', root, adopted.name ?? plugin.name)
  const inGrok = placeOf(homes, { ...plugin, id, install: undefined }).data
  const own = installerOf(adopted).ownPlugins.dataFolder?.(homes, adopted)
  return firstWithData(own ?? inGrok, inGrok)
}

/** Follows the agent's plain values, but for those that were changed here since they were last taken over. */
export async function carryOptions(
  homes: Homes,
  { plugin, status }: PluginState,
  { key: installKey }: Install,
  adopted: Adoption,
): Promise<void> {
  const theirs = await installerOf(adopted).ownPlugins.options?.read(homes, adopted)
  if (!theirs) return
  const plain = status.options.filter(
    ({ key, sensitive }) => !sensitive && !Object.hasOwn(theirs.secrets, key),
  )
  const values = Object.fromEntries(
    Object.entries(theirs.values).filter(([key]) => plain.some((option) => option.key === key)),
  )
  const store = handoverStore(homes, installKey)
  const { options: carried = {} } = await store.read()
  await optionStore(homes).update(({ plugins }) => {
    const changedHere = Object.entries(plugins[plugin.key] ?? {}).filter(
      ([key, value]) => value !== carried[key],
    )
    const merged = { ...values, ...Object.fromEntries(changedHere) }
    if (Object.keys(merged).length > 0) plugins[plugin.key] = merged
    else delete plugins[plugin.key]
  })
  await store.update((data) => (data.options = values))
}

/**
 * Copies the secrets that the agent has and we lack. This waits for the handover, since no record may hold what
 * would tell a secret that we copied earlier from one that was entered here.
 */
async function carrySecrets(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  { plugin, status }: PluginState,
  adopted: Adoption,
): Promise<LeftBehind[]> {
  const theirs = await installerOf(adopted).ownPlugins.options?.read(homes, adopted)
  const kept = (await keychain.index())[pluginOwner(plugin)] ?? {}
  const unset: LeftBehind[] = []
  for (const option of status.options) {
    const { key, sensitive } = option
    const values = { ...(sensitive && theirs?.values), ...theirs?.secrets }
    const value = ownValue(values, key)
    if (value === undefined || Object.hasOwn(kept, optionVariable(key))) continue
    const saved = await attempt(() => keychain.set(pluginOwner(plugin), optionVariable(key), value))
    if (!saved.ok && !option.isSet) unset.push({ option, cause: messageOf(saved.problem) })
  }
  return unset
}

function refuseWithout(unset: readonly LeftBehind[], { id }: Install, adopted: Adoption): void {
  const needed = unset.find(({ option }) => option.required)
  if (!needed) return
  throw new GatehouseError(
    'refused',
    msg(
      '{agent} goes on running its own copy of `{id}`, since its secret {title} cannot be kept here. {cause}',
      {
        agent: installerOf(adopted).name,
        id,
        title: needed.option.title,
        cause: needed.cause,
      },
    ),
    msg('Set {variable} in your environment, and adopt it again.', {
      variable: optionEnvironmentName(needed.option.key),
    }),
  )
}
