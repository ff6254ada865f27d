import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { installerOf } from '../../agents/own-plugins.ts'
import type { Adoption, Install } from '../../marketplace/registry.ts'
import { addressOf } from '../../marketplace/source.ts'
import { optionStore } from '../../plugins/options.ts'
import { type AgentInstall, isSameAgentInstall, type Plugin } from '../../plugins/plugin.ts'
import { listFolder } from '../../storage/files.ts'
import { ReadTracker } from '../../storage/read-tracker.ts'
import type { Task } from '../../storage/task.ts'
import { checkChanges } from '../../trust/exceptions.ts'
import { evaluateGates } from '../../trust/gates.ts'
import {
  changeRights,
  changeSwitches,
  readTrustRecords,
  saveGrant,
  trustRecordOf,
} from '../../trust/grants.ts'
import { allOn, decide, withhold } from '../../trust/switches.ts'
import { afterEffect, type NextStep, type Uses } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import { pluginOwner } from '../workspace/secret-owners.ts'
import { carryOptions, dataInAgent, handOver, type HandoverParts, noteCopy, siteFor } from './hand-over.ts'
import { addToStore } from './install.ts'
import { changeInstall, findInstall, findPluginState, statusAfterChange } from './plugin-lookup.ts'

type AdoptionParts = HandoverParts & Uses<'run'>

/**
 * Copies another agent's install into our store. An agent that is running it goes on with its own until the copy is
 * trusted, which `digest` does at once. Adopting again finishes an adoption that was cut short.
 */
export async function adopt(
  context: AdoptionParts,
  { plugin: wanted, digest, switches = [], rights }: Input<'plugins.adopt'>,
  task: Task,
): Promise<NextStep<PluginStatus>> {
  const found = await findPluginState(context.workspace, wanted)
  const { id } = unfinished(found.plugin) ?? (await takeIn(context, found, digest, task))
  return afterEffect(async (workspace) => {
    const { homes } = context
    const copy = await findInstall(workspace, id)
    const { adopted } = copy.install
    const { parts } = unwrap(copy.plugin.files)
    if (adopted?.stage === 'waiting') {
      await carryDecisions(context, copy.plugin)
      await noteCopy(context, copy.install, adopted)
      await carryOptions(homes, copy, copy.install, adopted)
    }
    const shown = unwrap(found.plugin.files).parts
    checkChanges(
      found.plugin.name,
      shown.map(({ component }) => component),
      switches,
    )
    if (digest !== undefined) {
      // Read by its own dialect, the copy may load more than the review showed.
      await changeSwitches(homes, copy.plugin, (now) => withhold(decide(now, shown, switches), parts, shown))
      await context.run('plugins.trust', { plugin: id, digest, rights })
    }
    return afterEffect(async (after) => {
      const state = await findInstall(after, id)
      if (!isAwaitingReview(state)) await handOver(context, state, state.install)
      return statusAfterChange(id)
    })
  })
}

function unfinished({ install }: Plugin): Install | undefined {
  const stage = install?.adopted?.stage
  return stage === 'waiting' || stage === 'leaving' ? install : undefined
}

/** Whether taking it from its agent now would stop it. */
function isAwaitingReview({ plugin, gates, status }: PluginState): boolean {
  const isRunning = plugin.install ? plugin.install.enabled : status.outlook.some(({ loads }) => loads)
  return isRunning && !gates.trust.open && plugin.install?.adopted?.stage !== 'leaving'
}

function agentInstallOf({ name, root, install, agentInstall }: Plugin): AgentInstall {
  if (agentInstall) return agentInstall
  throw new GatehouseError(
    'usage',
    msg('`{name}` was not installed by another agent.', { name }),
    install ? undefined : msg('To copy it, run `gatehouse plugin install {root}`.', { root }),
  )
}

async function adoptionOf(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  plugin: Plugin,
): Promise<Adoption> {
  const agentInstall = agentInstallOf(plugin)
  const { agent, key, member, configFolder } = agentInstall
  const { name, root } = plugin
  const reach = await installerOf(agentInstall).ownPlugins.reach?.(homes, agentInstall, workspace.project)
  const digest = unwrap(plugin.files).contentDigest?.digest
  return { agent, key, member, configFolder, name, root, digest, reach, stage: 'waiting' }
}

async function takeIn(
  context: AdoptionParts,
  { plugin, status }: PluginState,
  digest: string | undefined,
  task: Task,
): Promise<{ id: string }> {
  const { workspace } = context
  const { name, root } = plugin
  const agentInstall = agentInstallOf(plugin)
  const adopted = await adoptionOf(context, plugin)
  siteFor(context, adopted)
  const earlier = adoptedElsewhere(context, agentInstall)
  if (earlier?.plugin.install) return addProjects(context, earlier, earlier.plugin.install, adopted)

  const { origin } = agentInstall
  const market = workspace.marketplaces.find((each) =>
    [each.name, each.subscription.label].includes(agentInstall.marketplace ?? ''),
  )
  const upstream = market
    ? { source: addressOf(market.subscription.source) }
    : { source: origin.source, ref: origin.ref, subdir: origin.subdir }
  const supply = { kind: 'here', root, origin, declared: agentInstall.declared ?? {} } as const
  const enabled = status.enabled || status.outlook.some(({ loads }) => loads)
  const order = { name, fallbackName: name, supply, marketplace: market?.name, upstream, adopted, enabled }
  return addToStore(context, { ...order, digest: digest ?? adopted.digest }, task)
}

/** Our copy of the same plugin, as it was adopted in other projects. */
function adoptedElsewhere(
  { workspace }: Uses<'workspace'>,
  agentInstall: AgentInstall,
): PluginState | undefined {
  return workspace.plugins.find(
    ({ plugin: { install } }) => install?.adopted?.reach && isSameAgentInstall(install.adopted, agentInstall),
  )
}

/** One copy serves them all, so it has to be the same files, and able to run. */
async function addProjects(
  { homes }: Uses<'homes'>,
  { viewPermit, status }: PluginState,
  install: Install,
  { reach, digest }: Adoption,
): Promise<Install> {
  const { id, adopted } = install
  if (!reach || !adopted?.reach || adopted.stage === 'waiting' || !viewPermit || status.digest !== digest)
    throw new GatehouseError(
      'conflict',
      msg('`{id}` was adopted in another project, and is another version or may not run.', { id }),
      'Bring both to one version, enable and trust ours, and adopt again.',
    )
  const both = {
    everywhere: adopted.reach.everywhere || reach.everywhere,
    projects: { ...adopted.reach.projects, ...reach.projects },
  }
  await changeInstall(
    homes,
    install,
    (record) => (record.adopted = { ...adopted, reach: both, stage: 'leaving' }),
  )
  return install
}

/** What the user has decided here about the original holds for the copy: its options, switches, rights and trust. */
async function carryDecisions({ homes, keychain }: Uses<'homes' | 'keychain'>, copy: Plugin): Promise<void> {
  const { original } = copy
  if (!original?.files.ok) return
  await optionStore(homes).update(({ plugins }) => {
    if (plugins[original.key]) plugins[copy.key] = { ...plugins[original.key], ...plugins[copy.key] }
  })
  for (const owner of Object.keys(await keychain.index())) {
    if (owner.split('/')[0] !== pluginOwner(original)) continue
    for (const [name, value] of Object.entries(await keychain.read(owner)))
      await keychain.set(owner.replace(pluginOwner(original), pluginOwner(copy)), name, value)
  }

  const records = unwrap(await readTrustRecords(homes, new ReadTracker(), [original]))
  const { gates, switches, rights } = evaluateGates(original, {
    ok: true,
    value: trustRecordOf(original, records),
  })
  const { contentDigest, parts: shown } = original.files.value
  const carried = gates.trust.open ? withhold(switches, unwrap(copy.files).parts, shown) : switches
  await changeSwitches(homes, copy, (own) => (own === allOn ? carried : own))
  await changeRights(homes, copy, (own) => own ?? rights)
  // The grant is for the digest, so it holds only if the copy is what was approved.
  if (contentDigest && gates.trust.open) await saveGrant(homes, copy.root, contentDigest)
}

/** What adopting a plugin would do, to be read before its review. */
export async function previewAdoption(
  context: HandoverParts,
  { plugin: wanted }: Input<'adoption.preview'>,
): Promise<Output<'adoption.preview'>> {
  const { homes, workspace, keychain } = context
  const state = await findPluginState(workspace, wanted)
  const { plugin, status } = state
  const adopted = unfinished(plugin)?.adopted ?? (await adoptionOf(context, plugin))
  siteFor(context, adopted)
  const { name: agent, ownPlugins } = installerOf(adopted)
  const { everywhere = true, projects = {} } = adopted.reach ?? {}
  const folders = (on: boolean): string =>
    Object.keys(projects)
      .filter((folder) => projects[folder] === on)
      .join(', ')
  const theirs = await ownPlugins.options?.read(homes, adopted)
  const titles = (values: object = {}): string =>
    status.options.flatMap(({ key, title }) => (Object.hasOwn(values, key) ? title : [])).join(', ')
  const [options, secrets] = [titles(theirs?.values), titles(theirs?.secrets)]
  const data = await dataInAgent(homes, plugin, adopted)
  const notes: (Translatable | false | '')[] = [
    !everywhere && msg('It stays with {folders}, in {agent} alone.', { folders: folders(true), agent }),
    everywhere &&
      folders(false) &&
      msg('{agent} keeps it off in {folders}.', { folders: folders(false), agent }),
    options && msg('Its options come along: {options}.', { options }),
    secrets &&
      ((await keychain.problem())
        ? msg('There is no keychain here, so these secrets stay behind: {secrets}.', { secrets })
        : msg('Its secrets go into the keychain: {secrets}.', { secrets })),
    (await listFolder(data)).length > 0 && msg('Its data is copied from {data}.', { data }),
    msg('Ejecting gives it back to {agent}, switched off if any of it is off, blocked or untrusted here.', {
      agent,
    }),
  ]
  const isTakenIn = plugin.agentInstall && adoptedElsewhere(context, plugin.agentInstall)
  return {
    plugin: status,
    agent,
    needsReview: !isTakenIn && isAwaitingReview(state),
    notes: notes.flatMap((note) => note || []),
  }
}
