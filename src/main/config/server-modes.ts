import { join } from 'node:path'
import { z } from 'zod'
import { rightsSchema } from '#shared/rights.ts'
import { serverModeSchema } from '#shared/servers.ts'
import type { Homes } from '../storage/homes.ts'
import { Store, unchanged } from '../storage/store.ts'

const modes = z.record(z.string(), serverModeSchema.omit({ routed: true }).partial()).default({})
const schema = z.object({
  /** By each server's key. */
  servers: modes,
  /** Chosen while servers were told apart by id alone. It applies to each that has not been given another. */
  byId: modes,
  /** The rights of sandboxed servers, by key. */
  sandboxes: z.record(z.string(), rightsSchema).default({}),
})
export type ServerModes = z.infer<typeof schema>

/** How the user has chosen to run each server. Grok's config has no place for this. */
export function modeStore(homes: Homes): Store<ServerModes> {
  return new Store(join(homes.gatehouse, 'server-modes.json'), schema, [
    ({ servers }) => ({ byId: servers }),
    unchanged,
  ])
}
