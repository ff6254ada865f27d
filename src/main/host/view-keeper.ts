import { attempt, type Problem } from '#shared/errors.ts'
import { deliver } from '../agents/delivery.ts'
import { writeViewCatalog } from '../agents/view-marketplace.ts'
import { listFolder } from '../storage/files.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import type { Permit, Verdict } from '../trust/gates.ts'
import { prepareForRevoking } from '../trust/revocations.ts'
import { hasView, openView, placeOf, removeView, ViewChecks, withdrawViews } from '../trust/views.ts'
import type { Workspace } from './workspace/workspace.ts'

/** Keeps a view for each plugin that passes the gates and for no other, here and in each connected agent. */
export class ViewKeeper {
  readonly #homes: Homes
  readonly #checks = new ViewChecks()

  constructor(homes: Homes) {
    this.#homes = homes
  }

  /** Returns whether an agent's state has changed, which the workspace then no longer shows. */
  async update(workspace: Workspace): Promise<boolean> {
    try {
      return await this.#deliver(workspace)
    } finally {
      await withdrawViews(this.#homes, workspace.plugins)
    }
  }

  async #deliver({ plugins, agents }: Workspace): Promise<boolean> {
    const failures = await this.#build(plugins)
    const rounds = agents
      .filter(({ record, status }) => status.connected || record?.site)
      .map(({ adapter, site, parcels }) => ({
        adapter,
        site,
        checks: this.#checks,
        parcels: parcels.filter(({ permit }) => !failures.has(permit)),
        unbuilt: parcels.map(({ permit }) => failures.get(permit)).find(Boolean),
      }))
    const offered = new Map(rounds.flatMap(({ parcels }) => parcels.map((parcel) => [parcel.name, parcel])))
    // Agents lose what they may no longer have even if the catalog cannot be written.
    const listed = await attempt(
      async () =>
        rounds.some(({ adapter }) => adapter.courier) && writeViewCatalog(this.#homes, [...offered.values()]),
    )
    let changed = agents.some(({ lacksViews }) => lacksViews)
    for (const { unbuilt, ...round } of rounds) {
      changed =
        (await deliver(this.#homes, round, unbuilt ?? (listed.ok ? undefined : listed.problem))) || changed
    }
    return changed
  }

  /** A view that cannot be mended is removed, since it may hold what has been switched off. */
  async #build(verdicts: readonly Verdict[]): Promise<Map<Permit, Problem>> {
    const failures = new Map<Permit, Problem>()
    if (verdicts.some(({ viewPermit }) => viewPermit)) await attempt(() => prepareForRevoking(this.#homes))
    for (const { viewPermit: permit, plugin } of verdicts) {
      if (!permit || plugin.ownWork) continue
      const { root } = placeOf(this.#homes, plugin)
      const built = await attempt(() =>
        this.#checks.unlessUnchanged(root, permit, () => openView(this.#homes, permit)),
      )
      if (built.ok) continue
      failures.set(permit, built.problem)
      await removeView(root)
    }
    return failures
  }
}

/** Whether some agent has a view that it may no longer have, or lacks one that it should have. */
export function isBehind({ agents }: Workspace): boolean {
  return agents.some(
    ({ record, parcels, lacksViews, status }) =>
      lacksViews ||
      (status.connected && parcels.some(({ name }) => !Object.hasOwn(record?.delivered ?? {}, name))) ||
      Object.entries(record?.delivered ?? {}).some(
        ([name, plan]) => !parcels.some((parcel) => parcel.name === name && parcel.plan === plan),
      ),
  )
}

/** Whether a view was built for other switches, or by an earlier release. No agent need be connected to have it. */
export async function hasOutdatedView(homes: Homes, { plugins }: Workspace): Promise<boolean> {
  const built = new Set(await listFolder(viewsFolder(homes)))
  for (const { plugin, viewPermit } of plugins) {
    if (viewPermit && built.has(plugin.key) && !(await hasView(homes, viewPermit))) return true
  }
  return false
}
