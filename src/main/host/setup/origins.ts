import { join } from 'node:path'
import { z } from 'zod'
import type { SetupSubject } from '#shared/setup.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import { Store } from '../../storage/store.ts'

/**
 * The values that came from one set-up file, each as a fingerprint under the name of its place. While a value is still
 * that one, the file may change it. Any other is the user's own.
 */
export type Origins = Record<string, string>

const schema = z.object({ files: z.record(z.string(), z.record(z.string(), z.string())).default({}) })

function originStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'setups.json'), schema)
}

export function originOf({ kind, name }: SetupSubject, aspect: string, value: unknown): [string, string] {
  return [`${kind} ${name} ${aspect}`, fingerprint([value])]
}

export async function readOrigins(homes: Homes, file: string): Promise<Origins> {
  return (await originStore(homes).read()).files[file] ?? {}
}

export async function recordOrigins(homes: Homes, file: string, origins: [string, string][]): Promise<void> {
  if (origins.length === 0) return
  await originStore(homes).update(({ files }) => {
    files[file] = { ...files[file], ...Object.fromEntries(origins) }
  })
}
