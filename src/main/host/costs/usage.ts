import { type Activity, entryPoints } from '#shared/activity.ts'
import { groupBy } from '#shared/collections.ts'
import type { Usage } from '#shared/costs.ts'
import { because, type Wording } from '#shared/i18n/translatable.ts'
import { delimiter } from '../../tools/tool-id.ts'

type Kind = 'tool' | 'server' | 'plugin'

/** What Activity says was used, from `from` or from the start of the log, whichever is later. */
export class UsageRecord {
  readonly since: number | undefined
  readonly #uses: Map<string, Activity[]>
  readonly #arrivals: Map<string, Activity[]>

  /** Takes the entries newest first. */
  constructor(entries: readonly Activity[], from: number) {
    const oldest = entries.at(-1)
    const recent = entries.filter(({ at }) => at >= from)
    this.since = oldest && Math.max(oldest.at, from)
    this.#uses = groupBy(recent, usedBy)
    // An update may give a plugin another id, under which its earlier use is not found.
    this.#arrivals = groupBy(recent, ({ kind, plugin, outcome }) =>
      (kind === 'install' || kind === 'update') && outcome === 'ok' ? (plugin ?? []) : [],
    )
  }

  /** `unseen` says why Activity could have missed a use. Nothing of a `plugin` went unused before it came. */
  of(kind: Kind, id: string, { unseen, plugin }: { unseen?: Wording; plugin?: string }): Usage {
    const uses = this.#uses.get(`${kind} ${id}`)
    if (uses?.[0]) return { state: 'used', count: uses.length, lastAt: uses[0].at }
    if (unseen || this.since === undefined)
      return { state: 'unknown', ...because(unseen ?? 'Activity has no entries for this time.') }
    return { state: 'unused', since: this.#arrivals.get(plugin ?? '')?.[0]?.at ?? this.since }
  }
}

/** Trying a tool in the window says nothing of what a model needs. An agent with a shell may use the command line. */
function usedBy({ kind, agent, subject, plugin }: Activity): string[] {
  const keys = plugin === undefined ? [] : [`plugin ${plugin}`]
  if (kind === 'hook') return keys
  if (kind !== 'call' || agent === entryPoints.window) return []
  return [...keys, `tool ${subject}`, `server ${subject.split(delimiter)[0]}`]
}
