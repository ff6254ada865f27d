import { commands, type CommandName } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { describeIssues } from '../storage/documents.ts'
import type { Call, Handlers } from './call.ts'
import { recordingDecision } from './decisions.ts'
import { agentHandlers } from './handlers/agents.ts'
import { marketplaceHandlers } from './handlers/marketplaces.ts'
import { pluginHandlers } from './handlers/plugins.ts'
import { projectHandlers } from './handlers/project.ts'
import { serverHandlers } from './handlers/servers.ts'
import { settingsHandlers } from './handlers/settings.ts'
import { toolHandlers } from './handlers/tools.ts'
import type { Host } from './host.ts'

/** Commands that only some doors can carry out. */
export type DoorHandlers = Partial<Handlers<'desktop.' | 'host.stop'>>

const handlers: Omit<Handlers<''>, keyof DoorHandlers> = {
  'host.snapshot': (host) => host.feed.snapshot(),
  'host.refresh': (host) => {
    // Whoever changed the files may have written to the log as well.
    host.feed.activityChanged()
    return host.refresh()
  },
  'activity.list': (host, { limit }) => host.activity.list(limit),
  'gateway.status': (host) => host.gateway.status(),
  ...serverHandlers,
  ...toolHandlers,
  ...marketplaceHandlers,
  ...pluginHandlers,
  ...projectHandlers,
  ...agentHandlers,
  ...settingsHandlers,
}

/** Checks a command against the contract, and carries it out. */
export async function execute(
  host: Host,
  door: DoorHandlers,
  name: string,
  input: unknown,
  call: Call,
): Promise<unknown> {
  const handler = Object.hasOwn(commands, name) ? { ...handlers, ...door }[name as CommandName] : undefined
  if (!handler) throw new GatehouseError('usage', msg('This host has no command `{name}`.', { name }))
  const { data, error } = commands[name as CommandName].input.safeParse(input)
  if (error)
    throw new GatehouseError('usage', msg('{name}: {issues}.', { name, issues: describeIssues(error) }))
  const command = { name: name as CommandName, input: data, agent: call.agent }
  return recordingDecision(host, command, () => handler(host, data as never, call))
}
