import { ownValue } from '#shared/collections.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isOwnSource } from '#shared/servers.ts'
import { setToolEnabled, whyRouted } from '../../config/server-edits.ts'
import { findServer } from '../../tools/caller-servers.ts'
import type { Context } from '../call.ts'
import { saveServers } from '../workflows/edit-servers.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'
import type { ServerEntry } from './format.ts'
import type { Planned } from './plan.ts'
import { settingsOf } from './present.ts'
import type { StepRunner } from './step-runner.ts'
import type { Step } from './step.ts'

type ServerStep = Step<ServerEntry>

/** Writes a server's definition, switched off until it has its sandbox and its switches. */
export async function defineServer(
  context: Context,
  { present, folders }: Planned,
  { name, target }: ServerStep,
  allowScripts: boolean | undefined,
): Promise<void> {
  const { tool_timeouts, setup, ...settings } = settingsOf(target)
  const replace =
    Object.hasOwn(present.setup.servers, name) && present.setup.servers[name]?.plugin === undefined
  if (target.package) {
    const { package: locked, rights } = target
    await context.run('packages.installLocked', {
      server: name,
      package: locked,
      settings,
      rights,
      allowScripts,
      replace,
      enabled: false,
    })
    return
  }
  const project = target.here ? folders.PROJECT : undefined
  const draft = { name, project, settings, grokKeys: { tool_timeouts, setup }, enabled: false }
  await saveServers(context, [{ ...draft, routed: whyRouted(settings) !== undefined }], { replace })
}

export async function settleServers(
  context: Context,
  runner: StepRunner,
  { present }: Planned,
  steps: readonly ServerStep[],
): Promise<void> {
  const serverOf = ({ name, target }: ServerStep): ConfiguredServer => {
    const { servers } = context.workspace
    // Until every plugin is enabled, two servers of one name may have each other's ids.
    const server =
      servers.find(
        ({ claim, toolRules }) =>
          claim.owner && claim.owner.plugin.id === target.plugin && toolRules.otherServerIds.includes(name),
      ) ?? findServer(servers, name)
    const { source, owner } = server.claim
    if (owner ? owner.plugin.id === target.plugin : isOwnSource(source) && target.plugin === undefined)
      return server
    throw new GatehouseError('conflict', msg('`{name}` comes from {file}.', { name, file: source.file }))
  }
  await runner.run('sandbox.setRights', runner.going(steps, 'rights'), (step) => [
    {
      holder: { kind: 'server' as const, id: serverOf(step).identity.id },
      rights: step.target.rights ?? null,
    },
  ])
  await runner.run('servers.setMode', steps, (step) => {
    const { mode = {} } = step.target
    return Object.keys(mode).length > 0 ? [{ server: serverOf(step).identity.id, mode }] : []
  })
  // By name, since the server need not run to have a tool switched off.
  await runner.each(runner.going(steps, 'tools'), async (step) => {
    const { switchNames } = serverOf(step)
    const off = step.target.disabledTools ?? []
    for (const tool of off) await setToolEnabled(context.homes, switchNames[0] ?? step.name, tool, false)
    // Not all that is off: the user may have switched a tool off under this name before the server was there.
    const reviewed = ownValue(present.setup.servers, step.name)?.disabledTools ?? []
    for (const tool of reviewed.filter((each) => !off.includes(each)))
      for (const name of switchNames) await setToolEnabled(context.homes, name, tool, true)
  })
  await runner.run('servers.setEnabled', runner.going(steps, 'definition', 'enabled'), (step) => [
    { server: serverOf(step).identity.id, enabled: step.target.enabled !== false },
  ])
}
