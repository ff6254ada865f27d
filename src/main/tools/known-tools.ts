import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import type { JsonObject, ToolChange } from '#shared/tools.ts'
import type { Accepted, Offer } from '../mcp/server-spec.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { statIfPresent } from '../storage/files.ts'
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

const schema: z.ZodType<Known> = z.object({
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

/** Version 1 knew a tool's name, description and input schema. The rest is recorded when the tool is next seen. */
function markPartial({ tools }: Table): Table {
  if (!Array.isArray(tools)) return { tools }
  return {
    tools: tools.filter(isTable).map(({ name, ...definition }) => ({ name, definition, partial: true })),
  }
}

/** Remembers what each server tells a model, so that a later change of its words is noticed. */
export class KnownTools {
  readonly #homes: Homes
  readonly #read = new Map<string, { stamp: string; accepted: Accepted }>()

  constructor(homes: Homes) {
    this.#homes = homes
  }

  /** What was accepted of each of the servers now configured. */
  async accepted(servers: readonly string[], tracker: ReadTracker): Promise<Map<string, Accepted>> {
    for (const server of this.#read.keys()) if (!servers.includes(server)) this.#read.delete(server)
    return new Map(
      await Promise.all(servers.map(async (id) => [id, await this.#acceptedOf(id, tracker)] as const)),
    )
  }

  /** A record that cannot be read vouches for nothing. */
  async #acceptedOf(server: string, tracker: ReadTracker): Promise<Accepted> {
    const store = this.#store(server)
    const read = await tracker.read(store.file, async () => {
      const stats = await statIfPresent(store.file)
      const stamp = [stats?.ino, stats?.size, stats?.ctimeMs].join()
      const before = this.#read.get(server)
      if (before?.stamp === stamp) return before
      const now = { stamp, accepted: acceptedOf(await store.read()) }
      this.#read.set(server, now)
      return now
    })
    return read?.accepted ?? acceptedOf({ tools: [], instructions: '' })
  }

  async recordBaseline(server: string, offer: Offer): Promise<void> {
    await this.#store(server).update((known) => Object.assign(known, withBaseline(known, offer)))
  }

  async changes(server: string, offers: Offers): Promise<ToolChange[]> {
    return listChanges(await this.#store(server).read(), offers)
  }

  async accept(server: string, offers: Offers, fingerprints: readonly string[]): Promise<void> {
    await this.#store(server).update((known) =>
      Object.assign(known, withAccepted(known, offers, new Set(fingerprints))),
    )
  }

  async forget(server: string): Promise<void> {
    await rm(this.#store(server).file, { force: true })
  }

  #store(server: string): Store<Known> {
    return new Store(join(this.#homes.gatehouse, 'known-tools', `${server}.json`), schema, [markPartial])
  }
}
