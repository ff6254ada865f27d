import { join } from 'node:path'
import { z } from 'zod'
import { type Registry, registrySchema } from '#shared/packages.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

const schema = z.object({ registries: z.array(registrySchema).default([]) })

/** The registries that the user has added. Their entries are in files of their own, which only a search reads. */
export function registryStore(homes: Homes): Store<{ registries: Registry[] }> {
  return new Store(join(homes.gatehouse, 'registries.json'), schema)
}
