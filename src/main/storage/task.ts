import { GatehouseError } from '#shared/errors.ts'
import { inEnglish, type Translatable } from '#shared/i18n/translatable.ts'
import type { Progress } from '#shared/messages.ts'

/** Long work reports through this, and stops when it is told to. */
export interface Task {
  signal: AbortSignal
  progress: (progress: Progress) => void
}

export function progressOf(step: Translatable, fraction?: number): Progress {
  return { message: inEnglish(step), translatable: step, fraction }
}

export function cancelled(): GatehouseError {
  return new GatehouseError('cancelled', 'Cancelled.')
}

export function hostStopped(): GatehouseError {
  return new GatehouseError('host', 'The host stopped before it answered.', 'Try again.')
}

export function throwIfCancelled(signal: AbortSignal): void {
  if (signal.aborted) throw cancelled()
}
