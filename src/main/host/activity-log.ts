import { type Activity, activitySchema, isOutsideGrant } from '#shared/activity.ts'
import { type Problem, toProblem } from '#shared/errors.ts'
import { unmarkNumbers } from '#shared/exact-json.ts'
import type { JsonObject } from '#shared/tools.ts'
import { activityFile, activityRotatesAtBytes } from '../storage/activity-file.ts'
import type { Homes } from '../storage/homes.ts'
import { Journal } from '../storage/journal.ts'
import type { CallRecord } from '../tools/call.ts'
import { addGrantNotice } from './grant-notices.ts'

const longestText = 500
const longestArguments = 4000

interface Hooks {
  keepsArguments: () => boolean
  onWritten: () => void
  report: (problem: Problem) => void
}

/** What was called, granted, installed and signed in to. Every Gatehouse process appends to the same file. */
export class ActivityLog {
  readonly #journal: Journal<Activity>
  readonly #homes: Homes
  readonly #hooks: Hooks
  #noticing: Promise<void> = Promise.resolve()

  constructor(homes: Homes, hooks: Hooks) {
    this.#homes = homes
    this.#hooks = hooks
    this.#journal = new Journal(activityFile(homes.gatehouse), {
      schema: activitySchema,
      rotateAtBytes: activityRotatesAtBytes,
      maxPending: 10_000,
      onWritten: hooks.onWritten,
    })
  }

  record(entry: Omit<Activity, 'at'>): void {
    const activity: Activity = {
      at: Date.now(),
      ...entry,
      agent: entry.agent.slice(0, longestText),
      subject: entry.subject.slice(0, longestText),
      detail: entry.detail?.slice(0, longestText),
    }
    this.#journal.add(activity)
    if (!isOutsideGrant(activity)) return
    this.#noticing = this.#noticing
      .then(() => addGrantNotice(this.#homes, activity))
      .catch((error: unknown) => this.#hooks.report(toProblem(error)))
  }

  recordCall({ instance, input, ...call }: CallRecord): void {
    const plugin = instance?.launchSpec?.permit?.plugin
    this.record({
      kind: 'call',
      ...call,
      plugin: plugin?.id,
      commit: plugin?.install?.current.provenance.commit,
      arguments: this.#hooks.keepsArguments()
        ? keptArguments(input, (text) => instance?.log.mask(text) ?? text)
        : undefined,
    })
  }

  /** Newest first. */
  async list(limit: number): Promise<Activity[]> {
    return (await this.#journal.read(limit)).toReversed()
  }

  async flush(): Promise<void> {
    await Promise.all([this.#journal.flush(), this.#noticing])
  }
}

function keptArguments(input: JsonObject, mask: (text: string) => string): JsonObject {
  const text = JSON.stringify(input, (_key, value: unknown) =>
    typeof value === 'string' ? mask(value) : value,
  )
  return text.length > longestArguments
    ? { '…': unmarkNumbers(text).slice(0, longestArguments) }
    : (JSON.parse(text) as JsonObject)
}
