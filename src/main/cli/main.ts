#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8'
import { CommanderError } from 'commander'
import { describeProblem, toProblem } from '#shared/errors.ts'
import { createProgram } from './program.ts'
import { tell } from './terminal.ts'
import { addConnectVerb } from './verbs/connect.ts'

// Loading code would otherwise grow V8's young generation by some 15 MiB, which a resting host never gives back.
// A brief command is better off without: a changed flag voids the compiled code that Node ships with.
if (process.argv.includes('serve') || process.argv[2] === 'connect')
  setFlagsFromString('--semi-space-growth-factor=1')

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => stream.destroy())

// A write past a limit on the size of files then fails as any other does. A library would end the process.
process.on('SIGXFSZ', () => undefined)

async function main(): Promise<void> {
  const program = createProgram()
  addConnectVerb(program)
  // Every agent keeps a `connect` running, so that verb loads none of the host.
  const session =
    process.argv[2] === 'connect' ? undefined : (await import('./all-verbs.ts')).addVerbs(program)
  try {
    // Named, since commander would read the arguments in another way wherever Electron stands in for Node.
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

void main()
