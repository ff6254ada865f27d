import { z } from 'zod'
import { mebibyte } from '../../storage/files.ts'

/** Raised with the commands, and with a format of the files: a host of another version must not share them with us. */
export const controlProtocol = 3
export const maxControlLine = 256 * mebibyte

/** The host's first line on every connection. Its shape is the same in every version. */
export const greetingSchema = z.object({
  protocol: z.int(),
  version: z.string(),
  pid: z.int(),
  /** In rising order of who takes over from whom. A `transient` host was started by `connect`. */
  kind: z.enum(['transient', 'headless', 'window']),
})
export type Greeting = z.infer<typeof greetingSchema>
