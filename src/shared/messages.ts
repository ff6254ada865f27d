import { z } from 'zod'
import { eventSchema } from './contract.ts'
import { problemSchema } from './errors.ts'
import { translatableSchema } from './i18n/translatable.ts'
import { answerSchema, questionSchema } from './tools.ts'

const progressSchema = z.object({
  message: z.string(),
  translatable: translatableSchema.optional(),
  fraction: z.number().optional(),
})
export type Progress = z.infer<typeof progressSchema>

const id = z.number()

/** The window and the command line say the same things to the host, over IPC and the control socket. */
export const clientMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id, command: z.string(), input: z.unknown() }),
  z.object({ type: z.literal('cancel'), id }),
  z.object({ type: z.literal('answer'), question: id, answer: answerSchema }),
])
export type ClientMessage = z.infer<typeof clientMessageSchema>

export const hostMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('result'), id, value: z.unknown().optional() }),
  z.object({ type: z.literal('failure'), id, problem: problemSchema }),
  z.object({ type: z.literal('progress'), id, progress: progressSchema }),
  z.object({ type: z.literal('question'), id, question: id, asked: questionSchema }),
  z.object({ type: z.literal('events'), events: z.array(eventSchema) }),
])
export type HostMessage = z.infer<typeof hostMessageSchema>
