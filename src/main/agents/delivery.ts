import { join } from 'node:path'
import { attempt, type Problem, unwrap } from '#shared/errors.ts'
import type { Label } from '#shared/i18n/translatable.ts'
import { writeLauncher } from '../config/launcher.ts'
import { slug } from '../manifest/manifest.ts'
import type { Table } from '../storage/documents.ts'
import { removeTree } from '../storage/files.ts'
import { isLockLost } from '../storage/folder-lock.ts'
import { isSameData } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from '../trust/gates.ts'
import type { ViewChecks } from '../trust/view-checks.ts'
import { planId } from '../trust/view-plan.ts'
import { viewOf } from '../trust/views.ts'
import type { Adapter, PluginDeliverer, DeliveredPlugin, Site } from './adapter.ts'
import { holdsPluginOf, isOwedTo } from './adoptions.ts'
import { linkDataFolders } from './data-links.ts'
import { applyEdit } from './edits.ts'
import { entriesEdit, type EntryPlan, plannedEntries } from './entry-plan.ts'
import { modeOf, readServers } from './entry.ts'
import { switchInProjects } from './profile-switches.ts'
import { type AgentRecord, agentStore, updateRecord } from './records.ts'

export function deliveredPluginOf(homes: Homes, permit: Permit): DeliveredPlugin {
  const { plugin } = permit
  return { permit, name: slug(plugin.name), view: viewOf(homes, plugin), plan: planId(permit) }
}

/** What the agent's entries are planned from, besides its record. */
export type Entries = Pick<EntryPlan, 'servers' | 'prune'>

export interface Round {
  adapter: Adapter
  site: Site
  /** All that the agent may have. */
  plugins: readonly DeliveredPlugin[]
  checks: ViewChecks
}

/**
 * Gives a connected agent exactly these plugins and entries, and takes all from one that is no longer connected. Its status
 * shows a failure here, or else `earlier`: a failure to build one of its views. Returns whether anything about
 * the agent is different now.
 */
export async function deliver(
  homes: Homes,
  round: Round & { entries: Entries },
  earlier?: Problem,
): Promise<boolean> {
  const work = async (record: AgentRecord): Promise<boolean> => {
    const before = JSON.stringify(record)
    const site = record.site ?? round.site
    const servers = await attempt(() => readServers(round.adapter, site))
    // While its file cannot be read, an agent gets nothing new, but still loses what it may no longer have.
    const connected = servers.ok && modeOf(homes, servers.value, record) !== undefined
    const plugins = round.plugins.filter((plugin) =>
      servers.ok
        ? isDue(plugin, round.adapter, connected, record)
        : Object.hasOwn(record.delivered, plugin.name),
    )
    const outcome = await attempt(() => exchange(homes, record, { ...round, site, plugins }))
    const listed = await attempt(
      async () => servers.ok && updateEntries(homes, record, { ...round, site }, servers.value),
    )
    const isUnused = servers.ok && outcome.ok && !connected && !record.moved && plugins.length === 0
    const left = isUnused && !(await holdsPluginOf(homes, round.adapter.id))
    Object.assign(record, {
      site: left ? undefined : site,
      problem: outcome.ok ? (listed.ok ? earlier : listed.problem) : outcome.problem,
    })
    return JSON.stringify(record) !== before
  }
  const recorded = await attempt(() => updateRecord(homes, round.adapter.id, work))
  if (recorded.ok) return recorded.value
  // Whoever took over the lock may have read newer files, so this round is not finished, and another is asked for.
  if (isLockLost(recorded.problem)) return true
  // A record that cannot be read or written must not keep a revoked plugin loaded.
  const read = await attempt(() => agentStore(homes).read())
  await work((read.ok && read.value.agents[round.adapter.id]) || { delivered: {} })
  return false
}

/** An agent that is not connected still gets what was adopted from it, until it is disconnected by name. */
export function isDue(
  { permit }: DeliveredPlugin,
  { id }: Adapter,
  connected: boolean,
  record: AgentRecord | undefined,
): boolean {
  return connected || (record?.site !== undefined && isOwedTo(id, permit.plugin.install?.adopted))
}

export function entryPlanOf(
  homes: Homes,
  current: Table,
  record: AgentRecord | undefined,
  { servers, prune }: Entries,
): EntryPlan {
  // An entry that looks like ours is taken for the user's, unless we are on record as writing such.
  const writesEntries = Boolean(record?.each || record?.moved)
  return {
    mode: modeOf(homes, current, record),
    servers,
    moved: record?.moved ?? {},
    prune: prune && writesEntries,
  }
}

async function updateEntries(
  homes: Homes,
  record: AgentRecord,
  { adapter, site, entries }: Round & { entries: Entries },
  seen: Table,
): Promise<void> {
  const plan = (current: Table): Table =>
    plannedEntries(homes, adapter, current, entryPlanOf(homes, current, record, entries))
  if (isSameData(plan(seen), seen)) return
  await writeLauncher(homes)
  await applyEdit(homes, entriesEdit(homes, adapter, site, plan))
  Object.assign(record, { changed: 'Its servers have changed.' satisfies Label, changedAt: Date.now() })
}

/** Each step is tried whatever became of the others, since any one of them may be what withdraws a plugin. */
export async function exchange(homes: Homes, record: AgentRecord, round: Round): Promise<void> {
  const { adapter, site, plugins, checks } = round
  const { deliverer } = adapter
  if (!deliverer) return
  const wanted = new Map(plugins.map(({ name, plan }) => [name, plan]))
  const had = new Map(Object.entries(record.delivered))
  const outdated = [...had.keys()].filter((name) => had.get(name) !== wanted.get(name))
  const added = [...wanted.keys()].filter((name) => !had.has(name))
  if (outdated.length + added.length > 0) record.changed = 'Its plugins have changed.' satisfies Label

  const discarded = await attempt(() => discardCopies(deliverer, round, outdated))
  const edits = await deliverer.edits(homes, site, plugins)
  const outcomes = [
    discarded,
    await attempt(async () => {
      if (plugins.length > 0) await writeLauncher(homes)
      await deliverer.prepare?.(homes, site, plugins, checks)
    }),
    await attempt(() => switchInProjects(homes, record, deliverer.projectSwitches, plugins)),
  ]
  for (const edit of edits) outcomes.push(await attempt(() => applyEdit(homes, edit)))
  const data = deliverer.dataFolders?.(site)
  if (data) outcomes.push(await attempt(() => linkDataFolders(homes, data, [...outdated, ...added], plugins)))
  if (discarded.ok) record.delivered = Object.fromEntries(wanted)
  outcomes.forEach(unwrap)
}

/** A copy outlives the view that it was made from, with whatever has since been switched off. */
async function discardCopies(
  { copies }: PluginDeliverer,
  { site, checks }: Round,
  outdated: readonly string[],
): Promise<void> {
  if (!copies) return
  for (const name of outdated) {
    const copy = join(copies(site), slug(name))
    checks.forget(copy)
    await removeTree(copy)
  }
}
