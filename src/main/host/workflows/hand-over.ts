import { attempt, GatehouseError, messageOf } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { PluginOption } from '#shared/plugins.ts'
import type { Site } from '../../agents/adapter.ts'
import { handoverStore } from '../../agents/adoptions.ts'
import { installerOf } from '../../agents/own-plugins.ts'
import { updateRecord } from '../../agents/records.ts'
import type { Adoption, Install } from '../../marketplace/registry.ts'
import { copyData, firstWithData } from '../../plugins/data.ts'
import { grokId } from '../../plugins/enablement.ts'
import { optionEnvironmentName, optionStore, optionVariable } from '../../plugins/options.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import type { Homes } from '../../storage/homes.ts'
import { removeGrant } from '../../trust/grants.ts'
import { placeOf } from '../../trust/views.ts'
import type { Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { findAgent } from './connect-agent.ts'
import { changeInstall } from './plugin-lookup.ts'

export type HandoverParts = Uses<'homes' | 'workspace' | 'keychain'>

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
    const unset = await carryOptions(context, state, adopted)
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

/** Copies the values that the agent has and we lack. */
export async function carryOptions(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  { plugin, status }: PluginState,
  adopted: Adoption,
): Promise<LeftBehind[]> {
  const theirs = await installerOf(adopted).ownPlugins.options?.read(homes, adopted)
  const values = { ...theirs?.values, ...theirs?.secrets }
  const kept = (await keychain.index())[pluginOwner(plugin)] ?? {}
  const unset: LeftBehind[] = []
  for (const option of status.options) {
    const { key } = option
    const value = Object.hasOwn(values, key) ? values[key] : undefined
    if (value === undefined || Object.hasOwn(kept, optionVariable(key))) continue
    if (option.sensitive || Object.hasOwn(theirs?.secrets ?? {}, key)) {
      const saved = await attempt(() => keychain.set(pluginOwner(plugin), optionVariable(key), value))
      if (!saved.ok && !option.isSet) unset.push({ option, cause: messageOf(saved.problem) })
    } else await optionStore(homes).update(({ plugins }) => ((plugins[plugin.key] ??= {})[key] ??= value))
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
