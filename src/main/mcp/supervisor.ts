import { groupBy } from '#shared/collections.ts'
import type { ServerSpec } from '../scope/server-spec.ts'
import { sha256 } from '../storage/hash.ts'
import type { Cancel } from './clock.ts'
import { Instance, type InstanceParts } from './instance.ts'
import { ServerLog } from './server-log.ts'
import { watchSurroundings } from './surroundings.ts'

/** One server that one caller may use. */
export interface Demand {
  spec: ServerSpec
  /** Whether to start it before it is needed. */
  start: boolean
  /** What the caller had for this server so far. If all its callers now have one spec, it restarts with that. */
  previous: Instance | undefined
}

/** Keeps one instance for each distinct launch that callers ask for. */
export class Supervisor {
  readonly #parts: InstanceParts
  /** Instances whose processes are still ending, and when they will have. */
  readonly #leaving = new Map<Instance, Promise<void>>()
  readonly #swept: Promise<void>
  readonly #stopWatching: Cancel | undefined
  /** By process key. */
  #instances = new Map<string, Instance>()
  #stopped = false

  constructor(parts: InstanceParts & { startAfter?: Promise<unknown> }) {
    this.#parts = parts
    this.#swept = parts.ledger.endLeftovers().then(async () => {
      await parts.startAfter
    })
    if (parts.supervised)
      this.#stopWatching = watchSurroundings(parts.clock, () =>
        this.all().forEach((instance) => instance.recheck()),
      )
  }

  all(): Instance[] {
    return [...this.#instances.values()]
  }

  get({ processKey }: ServerSpec): Instance | undefined {
    return this.#instances.get(processKey)
  }

  /** The instances of one server that have been started, in whichever folder and for whomever. */
  startedInstancesOf({ key }: ServerSpec): Instance[] {
    return this.all().filter(
      ({ spec, unstarted, launchSpec }) => spec.key === key && launchSpec && !unstarted,
    )
  }

  /** Starts, restarts and stops only what differs. */
  reconcile(demands: readonly Demand[]): void {
    if (this.#stopped) return
    const wanted = groupBy(demands, ({ spec }) => spec.processKey)
    const spare = new Set(this.all().filter(({ spec }) => !wanted.has(spec.processKey)))
    // Calls may be waiting on an instance, so it must not go to one of its callers if the others get another.
    const moving = groupBy(demands, ({ previous }) => previous?.spec.processKey ?? [])
    const goesWhole = ({ previous, spec }: Demand): boolean =>
      previous !== undefined &&
      moving.get(previous.spec.processKey)?.every((other) => other.spec.processKey === spec.processKey) ===
        true
    const kept = new Map<string, Instance>()
    for (const [key, sharing] of wanted) {
      const reusable = (): Instance | undefined =>
        sharing.find((demand) => goesWhole(demand) && spare.delete(demand.previous as Instance))?.previous
      const instance = this.#instances.get(key) ?? reusable()
      if (instance) kept.set(key, instance)
    }
    this.#instances = kept
    for (const instance of spare) this.#retire(instance)

    for (const [key, sharing] of wanted) {
      const { spec } = sharing[0] as Demand
      kept.get(key)?.apply(spec)
      const instance = kept.get(key) ?? this.#create(spec)
      kept.set(key, instance)
      if (sharing.some(({ start }) => start)) instance.start()
    }
  }

  /** Resolves once every process that was told to end so far has ended. */
  async drained(): Promise<void> {
    await Promise.all([this.#swept, ...this.#leaving.values(), ...this.all().map(({ drained }) => drained)])
  }

  async stop(): Promise<void> {
    this.reconcile([])
    this.#stopped = true
    this.#stopWatching?.()
    await this.drained()
    await this.#parts.descriptions.flush()
  }

  /** A server that is added again waits for its predecessor, which may hold a port or a lock. */
  #create(spec: ServerSpec): Instance {
    const name = logName(spec)
    const predecessors = [...this.#leaving].flatMap(([{ spec: old }, gone]) =>
      old.key === spec.key ? gone : [],
    )
    const after = Promise.all([this.#swept, ...predecessors]).then(() => undefined)
    const log =
      this.all().find(({ log: other }) => other.name === name)?.log ??
      new ServerLog(this.#parts.homes, name, () => this.#parts.onChange(instance, 'log'))
    const instance: Instance = new Instance(spec, this.#parts, log, after)
    return instance
  }

  #retire(instance: Instance): void {
    this.#leaving.set(
      instance,
      instance.retire().then(() => void this.#leaving.delete(instance)),
    )
  }
}

/** All processes of a server share one log. Two projects may each have a server of the same id. */
function logName({ identity: { id, source } }: ServerSpec): string {
  const place = source.kind === 'project' ? source.file : source.project
  return place === undefined ? id : `${id}.${sha256(place).slice(0, 8)}`
}
