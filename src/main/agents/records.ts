import { join } from 'node:path'
import { z } from 'zod'
import { problemSchema } from '#shared/errors.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { Store, unchanged } from '../storage/store.ts'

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
  /** The switches that we have written into projects, for their profiles. */
  switched: z.array(z.object({ project: z.string(), key: z.string(), on: z.boolean() })).optional(),
  /** What has changed since it was last known to have started. */
  changed: z.string().optional(),
  changedAt: z.number().optional(),
  /** Why the last delivery failed. */
  problem: problemSchema.optional(),
})
export type AgentRecord = z.infer<typeof recordSchema>

const schema = z.object({ agents: z.record(z.string(), recordSchema).default({}) })

/** Each later version only adds fields, which an earlier release would drop, such as the entries that were moved. */
export function agentStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'agents.json'), schema, [unchanged, unchanged, unchanged])
}

/** The lock on the record also keeps two processes from working on the agents' files at once. */
export function updateRecord<Result>(
  homes: Homes,
  agent: string,
  change: (record: AgentRecord) => Result | Promise<Result>,
): Promise<Result> {
  return agentStore(homes).update(async ({ agents }) => {
    const record = (agents[agent] ??= { delivered: {} })
    const given = (): string =>
      JSON.stringify([record.changed, record.each, record.delivered, record.switched])
    const before = given()
    const result = await change(record)
    if (given() !== before) record.changedAt = record.changed ? Date.now() : undefined
    return result
  })
}

/** A session that began after the last change has loaded it, so the reminder to reload has done its job. */
export async function noteStart(homes: Homes, agent: string, startedAt: number): Promise<void> {
  await updateRecord(homes, agent, (record) => {
    if ((record.changedAt ?? 0) <= startedAt) delete record.changed
  })
}
