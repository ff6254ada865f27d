import type { Bridge } from '#shared/bridge.ts'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import type { Outcome } from '#shared/errors.ts'
import { toastProblem } from '../widgets/toasts.tsx'

declare global {
  interface Window {
    gatehouse: Bridge
  }
}

export const bridge = window.gatehouse

export type Result<Name extends CommandName> = Outcome<Output<Name>>

export function call<Name extends CommandName>(command: Name, input: Input<Name>): Promise<Result<Name>> {
  return bridge.start(command, input).outcome
}

/** For a control with no room of its own for a failure, such as a switch. */
export async function act<Name extends CommandName>(
  command: Name,
  input: Input<Name>,
): Promise<Result<Name>> {
  return reported(await call(command, input), () => void act(command, input))
}

export function reported<T>(outcome: Outcome<T>, retry?: () => void): Outcome<T> {
  if (!outcome.ok && outcome.problem.code !== 'cancelled') toastProblem(outcome.problem, retry)
  return outcome
}
