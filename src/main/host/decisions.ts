import { isDeepStrictEqual } from 'node:util'
import { type Activity, grantDetails, switchedOnDetail } from '#shared/activity.ts'
import { kindNouns, type SwitchChange } from '#shared/components.ts'
import type { CommandName } from '#shared/contract.ts'
import { toProblem } from '#shared/errors.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import type { Switches } from '../trust/switches.ts'
import type { Uses } from './call.ts'
import { findPluginState } from './workflows/plugin-lookup.ts'

type Decision = Pick<Activity, 'kind' | 'detail'>

const decisions: Partial<Record<CommandName, Decision>> = {
  'plugins.install': { kind: 'install' },
  'plugins.adopt': { kind: 'install', detail: 'Adopted' },
  'plugins.uninstall': { kind: 'uninstall' },
  'plugins.trust': { kind: 'grant' },
  'plugins.revoke': { kind: 'revoke' },
  'plugins.acceptUpdate': { kind: 'update' },
  'plugins.rollback': { kind: 'update', detail: 'Rolled back' },
  'packages.install': { kind: 'install' },
  'packages.installLocked': { kind: 'install' },
  'packages.pin': { kind: 'install', detail: grantDetails.serverPackage },
  'packages.acceptUpdate': { kind: 'update', detail: grantDetails.serverPackage },
  'packages.rollback': { kind: 'update', detail: grantDetails.serverPackage },
  'project.trust': { kind: 'grant', detail: grantDetails.folder },
  'project.untrust': { kind: 'revoke', detail: grantDetails.folder },
  'servers.acceptTools': { kind: 'grant', detail: grantDetails.tools },
  'servers.signIn': { kind: 'sign-in' },
  'servers.signOut': { kind: 'sign-out' },
}

function switching({ kind, on }: SwitchChange): Decision {
  return on
    ? { kind: 'grant', detail: switchedOnDetail + kindNouns[kind] }
    : { kind: 'revoke', detail: `Switched off: ${kindNouns[kind]}` }
}

/** Carries out a command and, if it is one of the user's decisions, writes it into the activity log. */
export async function recordingDecision(
  context: Uses<'activity' | 'workspace'>,
  { name, input, agent }: { name: CommandName; input: object; agent: string },
  work: () => unknown,
): Promise<unknown> {
  const decision = name === 'plugins.switch' ? switching(input as SwitchChange) : decisions[name]
  if (!decision) return work()
  const { activity, workspace } = context
  const { plugin, server } = input as { plugin?: string; server?: string }
  const entry = { ...decision, agent, subject: plugin ?? server ?? workspace.project?.root ?? '' }
  try {
    const switchingOn = name === 'plugins.switch' && decision.kind === 'grant'
    const switches = async (): Promise<Switches> =>
      (await findPluginState(context.workspace, entry.subject)).switches
    const before = switchingOn ? await switches() : undefined
    const output = await work()
    if (before && isDeepStrictEqual(before, await switches())) return output
    const status = plugin === undefined ? undefined : (output as PluginStatus | undefined)
    const named = status && { subject: status.id, plugin: status.id, commit: status.provenance?.commit }
    activity.record({ ...entry, ...named, outcome: 'ok' })
    return output
  } catch (error) {
    const { code, message } = toProblem(error)
    const outcome = code === 'cancelled' || code === 'refused' ? code : 'failed'
    activity.record({ ...entry, outcome, detail: message })
    throw error
  } finally {
    await activity.flush()
  }
}
