import { join } from 'node:path'
import { z } from 'zod'
import type { JsonObject, ToolChange } from '#shared/tools.ts'
import { serverId } from '../config/names.ts'
import type { Accepted, Offer } from '../scope/server-spec.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { Store } from '../storage/store.ts'
import {
  acceptedOf,
  type Known,
  listChanges,
  type Offers,
  withAccepted,
  withBaseline,
} from './tool-changes.ts'

const knownSchema: z.ZodType<Known> = z.object({
  tools: z
    .array(
      z.object({
        name: z.string(),
        // Taken as it is: a key that parsing dropped would count as a change.
        definition: z.custom<JsonObject>(isTable),
        partial: z.boolean().optional(),
        perClient: z.boolean().optional(),
      }),
    )
    .optional(),
  instructions: z.string().optional(),
})

const schema = z.object({
  /** By the key of each server of this name. */
  servers: z.record(z.string(), knownSchema).default({}),
  /** Recorded while servers were told apart by name alone. It stands for each that has no record of its own. */
  byName: knownSchema.optional(),
})
type Content = z.infer<typeof schema>

/** A server's source and name. */
export interface ServerName {
  key: string
  name: string
}

/** Version 1 knew a tool's name, description and input schema. The rest is recorded when the tool is next seen. */
function markPartial({ tools }: Table): Table {
  if (!Array.isArray(tools)) return { tools }
  return {
    tools: tools.filter(isTable).map(({ name, ...definition }) => ({ name, definition, partial: true })),
  }
}

function recordOf({ servers, byName = {} }: Content, key: string): Known {
  return servers[key] ?? byName
}

function earlierKey({ key }: ServerName): string {
  return `earlier:${key}`
}

/** Remembers what each server tells a model, so that a later change of its words is noticed. */
export class KnownTools {
  readonly #homes: Homes
  readonly #accepted = new WeakMap<Known, Accepted>()

  constructor(homes: Homes) {
    this.#homes = homes
  }

  /** What was accepted of each of these servers, by its key. */
  async accepted(servers: readonly ServerName[], tracker: ReadTracker): Promise<Map<string, Accepted>> {
    return new Map(
      await Promise.all(
        servers.map(async (each) => [each.key, await this.#acceptedOf(each, tracker)] as const),
      ),
    )
  }

  /** A record that cannot be read vouches for nothing. */
  async #acceptedOf(server: ServerName, tracker: ReadTracker): Promise<Accepted> {
    const store = this.#store(server)
    const content = await tracker.stored(store)
    if (!content) return acceptedOf({ tools: [], instructions: '' })
    const known = recordOf(content, server.key)
    const accepted = this.#accepted.get(known) ?? acceptedOf(known)
    this.#accepted.set(known, accepted)
    return accepted
  }

  recordBaseline(server: ServerName, offer: Offer): Promise<void> {
    return this.#change(server, (known) => withBaseline(known, offer))
  }

  async changes(server: ServerName, offers: Offers): Promise<ToolChange[]> {
    return listChanges(recordOf(await this.#store(server).read(), server.key), offers)
  }

  accept(server: ServerName, offers: Offers, fingerprints: readonly string[]): Promise<void> {
    return this.#change(server, (known) => withAccepted(known, offers, new Set(fingerprints)))
  }

  /** Keeps what is accepted now for a rollback, since an update of the server's package is about to outdate it. */
  async keepForRollback(server: ServerName): Promise<void> {
    await this.#store(server).update((content) => {
      content.servers[earlierKey(server)] = recordOf(content, server.key)
    })
  }

  /** The earlier version's tools were accepted once, and need no second review. */
  async rollBack(server: ServerName): Promise<void> {
    await this.#store(server).update((content) => {
      const earlier = content.servers[earlierKey(server)]
      if (!earlier) return
      content.servers[earlierKey(server)] = recordOf(content, server.key)
      content.servers[server.key] = earlier
    })
  }

  async forget(server: ServerName): Promise<void> {
    await this.#store(server).update((content) => {
      delete content.servers[earlierKey(server)]
      if (content.byName) content.servers[server.key] = {}
      else delete content.servers[server.key]
    })
  }

  async #change(server: ServerName, change: (known: Known) => Known): Promise<void> {
    await this.#store(server).update((content) => {
      content.servers[server.key] = change(recordOf(content, server.key))
    })
  }

  #store({ name }: ServerName): Store<Content> {
    const file = join(this.#homes.gatehouse, 'known-tools', `${serverId(name)}.json`)
    return new Store(file, schema, [markPartial, (byName) => ({ byName })])
  }
}
