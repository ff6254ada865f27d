import { basename, join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { type Adoption, adoptionSchema, type Install } from '../marketplace/registry.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { listFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { Store, unchanged } from '../storage/store.ts'

/** What an agent's files said of one of its installs, whole and as written. */
const agentRecordsSchema = z.object({
  /** The entries of its registry, each under a name that tells it from the others. */
  entries: z.record(z.string(), z.custom<Table>(isTable)),
  /** By settings file, the plugin's switch there, or `null` for none. */
  switches: z.record(z.string(), z.json()),
})
export type AgentRecords = z.infer<typeof agentRecordsSchema>

const handoverSchema = z.object({
  name: z.string(),
  adopted: adoptionSchema,
  records: agentRecordsSchema,
  /** Whether the agent was loading it. */
  wasOn: z.boolean(),
  /** Set once nothing is owed to the agent, just before the install and this file are deleted. */
  settled: z.boolean().optional(),
})

export type Handover = z.infer<typeof handoverSchema>

const schema = z.object({
  /** The agent's registry entries when its files were copied. */
  copiedAt: agentRecordsSchema.shape.entries.optional(),
  /** The agent's values for the options when we last took them over. A value that differs was changed since. */
  options: z.record(z.string(), z.string()).optional(),
  handover: handoverSchema.optional(),
  /** Set once the agent has the plugin again, so that removing our copy leaves what the two share. */
  returned: z.boolean().optional(),
})

/** What was taken from agents is kept apart from `installs.json`, so that losing that file does not lose it. */
export function adoptedFolder(homes: Homes): string {
  return join(homes.gatehouse, 'adopted')
}

/** `key` is the install's. */
export function handoverStore(homes: Homes, key: string): Store<z.infer<typeof schema>> {
  return new Store(join(adoptedFolder(homes), `${key}.json`), schema, [unchanged])
}

export async function handoverKeys(homes: Homes): Promise<string[]> {
  const names = await listFolder(adoptedFolder(homes))
  return names.filter((name) => name.endsWith('.json')).map((name) => basename(name, '.json'))
}

export async function settleHandover(homes: Homes, key: string): Promise<void> {
  await handoverStore(homes, key).update(({ handover }) => handover && (handover.settled = true))
}

/** Whether we may hold a plugin of this agent's. A record that cannot be read counts. */
export async function holdsPluginOf(homes: Homes, agent: string): Promise<boolean> {
  for (const key of await handoverKeys(homes)) {
    const read = await attempt(() => handoverStore(homes, key).read())
    if (!read.ok || read.value.handover?.adopted.agent === agent) return true
  }
  return false
}

/** An agent keeps the plugins that were taken from it, as views, whether or not it is connected. */
export function isOwedTo(agent: string, adopted: Adoption | undefined): boolean {
  return adopted?.agent === agent && adopted.stage !== undefined
}

/** Whether an agent's files name an install at all. */
export function isRecorded({ entries, switches }: AgentRecords): boolean {
  return Object.keys(entries).length > 0 || Object.values(switches).some((value) => value !== null)
}

/** Whether the agent that an install was adopted from has its own copy: still, or again. */
export async function isWithAgent(homes: Homes, { adopted, key }: Install): Promise<boolean> {
  if (!adopted) return false
  const read = await attempt(() => handoverStore(homes, key).read())
  return adopted.stage === 'waiting' || (read.ok && read.value.returned === true)
}
