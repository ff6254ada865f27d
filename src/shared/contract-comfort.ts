import { z } from 'zod'
import { command } from './command.ts'
import { costsSchema } from './costs.ts'
import { problemSchema } from './errors.ts'

const outcomeSchema = z.discriminatedUnion('ok', [
  z.object({ ok: z.literal(true), value: z.unknown().optional() }),
  z.object({ ok: z.literal(false), problem: problemSchema }),
])

export const comfortCommands = {
  /** Carries out one command for each input, and returns their outcomes in the same order. */
  'batch.run': command(
    { command: z.string(), inputs: z.array(z.record(z.string(), z.unknown())) },
    z.array(outcomeSchema),
  ),
  /** Reads Activity only with `days`, for the use in that many. With `discover`, it first waits for the servers that are starting. */
  'costs.estimate': command(
    { days: z.int().positive().optional(), discover: z.boolean().optional() },
    costsSchema,
  ),
}
