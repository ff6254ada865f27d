import type { Command } from 'commander'
import { runHook } from '../../connect/hook-runner.ts'

export function hook(id: string): Promise<void> {
  return runHook(id, async () => (await import('../../host/hook-gates.ts')).hookGates)
}

export function addHookVerb(program: Command): void {
  program
    .command('hook')
    .description("run a plugin's hook if it is still allowed, for an agent to start; views say this")
    .argument('<id>')
    .action(hook)
}
