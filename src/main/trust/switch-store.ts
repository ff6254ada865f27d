import { join } from 'node:path'
import { z } from 'zod'
import type { Install } from '../marketplace/registry.ts'
import type { Plugin } from '../plugins/plugin.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import { switchesSchema } from './switches.ts'

const schema = z.object({ plugins: z.record(z.string(), switchesSchema).default({}) })

export function switchStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'switches.json'), schema)
}

export function installSwitchKey({ key }: Install): string {
  return `install:${key}`
}

/**
 * The keys under which a plugin's switches may be kept; new ones go under the first. Each version of an install
 * has a root of its own, so its switches go by a name that outlasts updates.
 */
export function switchKeys({ root, install, agentInstall }: Plugin): [string, ...string[]] {
  if (install) return [installSwitchKey(install)]
  return agentInstall?.agent === 'claude' ? [`claude:${agentInstall.key}`, root] : [root]
}
