import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Cancel } from './clock.ts'
import { type Change, Instance, type InstanceParts } from './instance.ts'
import type { Recipe, ServerSpec } from './server-spec.ts'
import { watchSurroundings } from './surroundings.ts'

type ClientRecipe = NonNullable<Recipe['client']>

/** Keeps one instance for each configured server, and any that agents have for themselves. */
export class Supervisor {
  readonly #parts: InstanceParts
  readonly #instances = new Map<string, Instance>()
  /** Removed servers whose processes are still ending. One that is added again waits for its predecessor. */
  readonly #leaving = new Map<string | Instance, Promise<void>>()
  /** Instances that serve one agent, and how each one's recipe differs from the shared one. */
  readonly #private = new Map<Instance, ClientRecipe>()
  readonly #swept: Promise<void>
  readonly #stopWatching: Cancel | undefined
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

  get(id: string): Instance | undefined {
    return this.#instances.get(id)
  }

  /** By id, or by the name that the id is an alias of. */
  find(wanted: string): Instance {
    const instance = this.get(wanted) ?? this.all().find(({ spec }) => spec.identity.name === wanted)
    if (instance) return instance
    throw new GatehouseError(
      'not-found',
      msg('There is no server named `{wanted}`.', { wanted }),
      'See `gatehouse mcp list`.',
    )
  }

  /** Starts, restarts and stops only what differs. */
  reconcile(specs: readonly ServerSpec[]): void {
    if (this.#stopped) return
    const wanted = new Set(specs.map(({ identity }) => identity.id))
    for (const [id, instance] of this.#instances)
      if (!wanted.has(id) && this.#instances.delete(id)) this.#retire(id, instance)
    for (const spec of specs) {
      const { id } = spec.identity
      const instance = this.#instances.get(id)
      if (instance) instance.apply(spec)
      else this.#instances.set(id, new Instance(spec, this.#parts, this.#leaving.get(id) ?? this.#swept))
    }
    for (const [instance, client] of this.#private) {
      const spec = this.#instances.get(instance.spec.identity.id)?.spec
      if (spec?.identity.mode.perClient) instance.apply(privateSpec(spec, client))
      else this.dismiss(instance)
    }
  }

  /** It starts when first needed, follows the shared one's config, and is not restarted by itself. */
  createPrivate(shared: Instance, client: ClientRecipe, onChange: (change: Change) => void): Instance {
    const parts: InstanceParts = {
      ...this.#parts,
      supervised: false,
      onChange: (_server, change) => onChange(change),
    }
    const instance = new Instance(privateSpec(shared.spec, client), parts, this.#swept, shared.log)
    this.#private.set(instance, client)
    if (this.get(shared.spec.identity.id) !== shared) this.dismiss(instance)
    return instance
  }

  privateInstances(id: string): Instance[] {
    return [...this.#private.keys()].filter(({ spec }) => spec.identity.id === id)
  }

  keeps(instance: Instance): boolean {
    return this.#private.has(instance)
  }

  dismiss(instance: Instance): void {
    if (this.#private.delete(instance)) this.#retire(instance, instance)
  }

  /** Resolves once every process that was told to end so far has ended. */
  async drained(): Promise<void> {
    await Promise.all([
      this.#swept,
      ...this.#leaving.values(),
      ...[...this.all(), ...this.#private.keys()].map((instance) => instance.drained),
    ])
  }

  async stop(): Promise<void> {
    this.reconcile([])
    this.#stopped = true
    this.#stopWatching?.()
    await this.drained()
  }

  #retire(key: string | Instance, instance: Instance): void {
    const gone = instance.retire().then(() => {
      if (this.#leaving.get(key) === gone) this.#leaving.delete(key)
    })
    this.#leaving.set(key, gone)
  }
}

function privateSpec(spec: ServerSpec, client: ClientRecipe): ServerSpec {
  const { plan } = spec
  return plan.kind === 'run' ? { ...spec, plan: { ...plan, recipe: { ...plan.recipe, client } } } : spec
}
