import { attempt, type Problem } from '#shared/errors.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import type { Verdict } from './gates.ts'
import { type Grant, suspendGrant, type TrustRecord, type TrustRecords } from './grants.ts'

/**
 * The grants whose line is still in Grok's file, though their plugin has been seen to fail the trust gate. Until the
 * line is removed it counts as gone, so a plugin that is changed back meanwhile still needs a review.
 */
export class Suspensions {
  readonly #homes: Homes
  readonly #byRoot = new Map<string, { grant: Grant; problem?: Problem }>()

  constructor(homes: Homes) {
    this.#homes = homes
  }

  note({ plugin, gates }: Verdict, { listed, grant }: TrustRecord): void {
    if (listed && grant && !gates.trust.open) this.#byRoot.set(plugin.root, { grant })
  }

  /** The records as they will be after `save`. Reports each line that could not be removed. */
  applyTo(records: TrustRecords, tracker: ReadTracker): TrustRecords {
    const roots = new Set(records.roots)
    for (const [root, { grant, problem }] of this.#byRoot) {
      const isDue = roots.has(root) && records.grants[root]?.grantedAt === grant.grantedAt
      if (isDue) roots.delete(root)
      else this.#byRoot.delete(root)
      if (isDue && problem) tracker.report(problem)
    }
    return { ...records, roots }
  }

  /** Returns whether there was a line to remove. */
  async save(): Promise<boolean> {
    const due = [...this.#byRoot]
    for (const [root, suspension] of due) {
      const outcome = await attempt(() => suspendGrant(this.#homes, root, suspension.grant))
      suspension.problem = outcome.ok ? undefined : outcome.problem
    }
    return due.length > 0
  }
}
