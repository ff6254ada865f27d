import { z } from 'zod'
import { switchChangeSchema } from './components.ts'

export interface Command<Input extends z.ZodRawShape, Output> {
  input: z.ZodObject<Input>
  output: Output
  changesFiles: boolean
}

export function command<Input extends z.ZodRawShape, Output extends z.ZodType>(
  input: Input,
  output: Output,
): Command<Input, Output> {
  return { input: z.object(input), output, changesFiles: false }
}

/** A command that acts on the files as they are now. It answers once servers, views and agents have followed. */
export function change<Input extends z.ZodRawShape, Output extends z.ZodType>(
  input: Input,
  output: Output,
): Command<Input, Output> {
  return { ...command(input, output), changesFiles: true }
}

export const done = z.void()
export const server = z.string()
export const plugin = z.string()
export const agent = z.string()
export const digest = z.string()
export const switches = z.array(switchChangeSchema)
