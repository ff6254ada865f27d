import { attempt, type Problem } from '#shared/errors.ts'
import { deliver, isDue } from '../agents/delivery.ts'
import { writeViewCatalog } from '../agents/view-marketplace.ts'
import { FileCache } from '../storage/file-cache.ts'
import { listFolder } from '../storage/files.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import type { Permit } from '../trust/gates.ts'
import { prepareForRevoking } from '../trust/revocations.ts'
import { ViewChecks } from '../trust/view-checks.ts'
import { planId } from '../trust/view-plan.ts'
import { emptyView, isBuiltFor, openView, removeView, viewOf, viewsToWithdraw } from '../trust/views.ts'
import type { PluginState } from './workspace/plugin-state.ts'
import type { Workspace } from './workspace/workspace.ts'

/** Keeps a view for each plugin that passes the gates and for no other, here and in each connected agent. */
export class ViewKeeper {
  readonly #homes: Homes
  readonly #checks: ViewChecks

  /** With `onDrift` the views are watched, and it is called when one needs an update. */
  constructor(homes: Homes, onDrift?: () => void) {
    this.#homes = homes
    this.#checks = new ViewChecks(homes, onDrift)
  }

  /** Returns whether a grant or an agent's state has changed, which the workspace then no longer shows. */
  async update(workspace: Workspace): Promise<boolean> {
    try {
      const suspended = await workspace.saveFindings()
      return (await this.#deliver(workspace)) || suspended
    } finally {
      await withdrawViews(this.#homes, workspace, (view) => this.#checks.forget(view))
      await this.#checks.save()
    }
  }

  close(): void {
    this.#checks.close()
  }

  #remove(view: string): Promise<void> {
    this.#checks.forget(view)
    return removeView(view)
  }

  async #deliver({ plugins: verdicts, agents }: Workspace): Promise<boolean> {
    const failures = await this.#build(verdicts)
    const rounds = agents
      .filter(({ record, status }) => status.connected || record?.site)
      .map(({ adapter, site, plugins, entries }) => ({
        adapter,
        site,
        entries,
        checks: this.#checks,
        plugins: plugins.filter(({ permit }) => !failures.has(permit)),
        unbuilt: plugins.map(({ permit }) => failures.get(permit)).find(Boolean),
      }))
    const offered = new Map(rounds.flatMap(({ plugins }) => plugins.map((plugin) => [plugin.name, plugin])))
    // Agents lose what they may no longer have even if the catalog cannot be written.
    const listed = await attempt(
      async () =>
        rounds.some(({ adapter }) => adapter.deliverer) &&
        writeViewCatalog(this.#homes, [...offered.values()]),
    )
    let changed = agents.some(({ lacksViews }) => lacksViews)
    for (const { unbuilt, ...round } of rounds) {
      changed =
        (await deliver(this.#homes, round, unbuilt ?? (listed.ok ? undefined : listed.problem))) || changed
    }
    return changed
  }

  /** A view that cannot be mended is removed, since it may hold what has been switched off. */
  async #build(verdicts: readonly PluginState[]): Promise<Map<Permit, Problem>> {
    const failures = new Map<Permit, Problem>()
    if (verdicts.some(({ viewPermit }) => viewPermit)) await attempt(() => prepareForRevoking(this.#homes))
    for (const { delivered, plugin } of verdicts) {
      if (!delivered || plugin.ownWork) continue
      const { permit, view } = delivered
      const built = await attempt(() =>
        this.#checks.unlessUnchanged(view, permit, () => openView(this.#homes, permit)),
      )
      if (built.ok) continue
      failures.set(permit, built.problem)
      await this.#remove(view)
    }
    return failures
  }
}

/** Takes away the view of each plugin that has no permit. Its folder stays for as long as a running agent needs it. */
export async function withdrawViews(
  homes: Homes,
  { plugins, agents }: Workspace,
  before?: (view: string) => void,
): Promise<void> {
  const views = await viewsToWithdraw(homes, plugins)
  if (views.length === 0) return
  const needs = await attempt(() =>
    Promise.all(agents.map(async ({ adapter, site }) => adapter.deliverer?.needsViewFolders?.(site))),
  )
  for (const view of views) {
    before?.(view)
    await (needs.ok && needs.value.includes(true) ? emptyView(view) : removeView(view))
  }
}

/** Whether some agent has a view that it may no longer have, or lacks a view or an entry that it should have. */
export function isBehind({ agents }: Workspace): boolean {
  return agents.some(({ adapter, record, plugins, lacksViews, lacksEntries, status }) => {
    const plans = new Map(plugins.map(({ name, plan }) => [name, plan]))
    const delivered = record?.delivered ?? {}
    return (
      lacksViews ||
      lacksEntries ||
      plugins.some(
        (plugin) =>
          isDue(plugin, adapter, status.connected, record) && !Object.hasOwn(delivered, plugin.name),
      ) ||
      Object.entries(delivered).some(([name, plan]) => plans.get(name) !== plan)
    )
  })
}

/** Whether a view was built for other switches, or by an earlier release. No agent need be connected to have it. */
export async function hasOutdatedView(homes: Homes, { plugins }: Workspace): Promise<boolean> {
  const built = new Set(await listFolder(viewsFolder(homes)))
  for (const { plugin, viewPermit } of plugins) {
    if (!viewPermit || !built.has(plugin.key)) continue
    if (!(await isBuiltFor(viewOf(homes, plugin), planId(viewPermit), new FileCache()))) return true
  }
  return false
}
