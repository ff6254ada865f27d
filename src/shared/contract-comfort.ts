import { z } from 'zod'
import { command } from './command.ts'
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
}
