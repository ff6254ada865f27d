import { join } from 'node:path'
import { z } from 'zod'
import { problemSchema } from '#shared/errors.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

/** By the name of the agent's own entry: the id of our server, and the entry as it was. A routed one is kept elsewhere. */
const movedSchema = z.record(
  z.string(),
  z.object({ server: z.string(), original: z.custom<Table>(isTable).optional() }),
)
export type MovedEntries = z.infer<typeof movedSchema>

const recordSchema = z.object({
  /** Whether it is connected with an entry for each server. */
  each: z.boolean().optional(),
  moved: movedSchema.optional(),
  /** Where it was connected. A host that an agent or the desktop starts may lack the variable that led there. */
  site: z.object({ folder: z.string(), file: z.string() }).optional(),
  /** The plan of each view that it was given, by the plugin's name. */
  delivered: z.record(z.string(), z.string()).default({}),
  /** What has changed since it was last known to have started. */
  changed: z.string().optional(),
  /** Why the last delivery failed. */
  problem: problemSchema.optional(),
})
export type AgentRecord = z.infer<typeof recordSchema>

const schema = z.object({ agents: z.record(z.string(), recordSchema).default({}) })

/** Version 2 only adds fields, which an earlier release would drop, and with them the entries that were moved. */
export function agentStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'agents.json'), schema, [(content) => content])
}

/** The lock on the record also keeps two processes from working on the agents' files at once. */
export function updateRecord<Result>(
  homes: Homes,
  agent: string,
  change: (record: AgentRecord) => Result | Promise<Result>,
): Promise<Result> {
  return agentStore(homes).update(({ agents }) => change((agents[agent] ??= { delivered: {} })))
}
