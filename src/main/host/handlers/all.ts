import type { CommandName } from '#shared/contract.ts'
import type { EntryPointHandlers, Handlers } from '../call.ts'
import type { Host } from '../host.ts'
import { agentHandlers } from './agents.ts'
import { marketplaceHandlers } from './marketplaces.ts'
import { packageHandlers } from './packages.ts'
import { pluginHandlers } from './plugins.ts'
import { profileHandlers } from './profiles.ts'
import { projectHandlers } from './project.ts'
import { sandboxHandlers } from './sandbox.ts'
import { serverHandlers } from './servers.ts'
import { settingsHandlers } from './settings.ts'
import { toolHandlers } from './tools.ts'

export function handlersOf(host: Host): Omit<Handlers<''>, keyof EntryPointHandlers | 'host.snapshot'> {
  return {
    'host.refresh': ({ feed }) => {
      // Whoever changed the files may have written to the log as well.
      feed.activityChanged()
      return host.refresh()
    },
    // Each input is checked against the contract when its turn comes.
    'batch.run': ({ runAll }, { command, inputs }) => runAll(command as CommandName, inputs),
    'costs.estimate': async (context, input) =>
      (await import('../costs/estimate.ts')).estimateCosts(context, input),
    'activity.list': ({ activity }, { limit }) => activity.list(limit),
    'gateway.status': () => host.gateway.status(),
    'gateway.clients': () => host.gateway.clientNames(),
    ...serverHandlers,
    ...toolHandlers,
    ...sandboxHandlers,
    ...marketplaceHandlers,
    ...pluginHandlers,
    // The user's choice replaces a project that was named at start.
    ...projectHandlers(() => (host.options.project = undefined)),
    ...agentHandlers,
    ...settingsHandlers,
    ...packageHandlers,
    ...profileHandlers,
  }
}
