import { handlerTypeOf, type Hook } from '../manifest/hooks.ts'
import type { Part } from '../manifest/part.ts'

/** The kinds whose commands we can start ourselves, and so put in a sandbox. */
const startedKinds = new Set(['hooks', 'mcpServers', 'lspServers', 'monitors'])

/**
 * Whether the agent itself would run this part's code or send its request, where no sandbox of ours reaches. A prompt
 * hook is not one: it only asks the model whether to block.
 */
export function isUnconfinable({ component, definition }: Part): boolean {
  if (component.kind === 'hooks') return !['command', 'prompt'].includes(handlerTypeOf(definition as Hook))
  return component.kind === 'settings' && component.needsScripts
}

/** Whether it is a process that a plugin's sandbox would hold. */
export function isConfinable(part: Part): boolean {
  return startedKinds.has(part.component.kind) && part.component.needsScripts && !isUnconfinable(part)
}
