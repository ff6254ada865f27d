import { CommanderError } from 'commander'
import { describeProblem, toProblem } from '#shared/errors.ts'
import { createProgram } from './program.ts'
import { tell } from './terminal.ts'
import { addConnectVerb } from './verbs/connect.ts'

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => stream.destroy())

// With a listener, a write past the file size limit fails with an error. Without one, a library ends the process.
process.on('SIGXFSZ', () => undefined)

export async function runCommand(): Promise<void> {
  const program = createProgram()
  addConnectVerb(program)
  // Every agent keeps a `connect` running, so that verb loads none of the host.
  const session =
    process.argv[2] === 'connect' ? undefined : (await import('./all-verbs.ts')).addVerbs(program)
  try {
    // Pass argv explicitly, or commander uses Electron's argument layout when Electron runs as Node.
    await program.parseAsync(process.argv)
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2
    else if (session) session.fail(toProblem(error))
    else {
      tell(describeProblem(toProblem(error)))
      process.exitCode = 1
    }
  } finally {
    await session?.close()
  }
}
