import type { CommandName } from '#shared/contract.ts'
import type { Handlers } from '../call.ts'

export const comfortHandlers: Handlers<'batch.' | 'costs.'> = {
  // Each is checked against the contract when its turn comes.
  'batch.run': ({ runAll }, { command, inputs }) => runAll(command as CommandName, inputs),
  'costs.estimate': async (context, input) =>
    (await import('../costs/estimate.ts')).estimateCosts(context, input),
}
