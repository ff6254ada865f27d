import { isDeepStrictEqual } from 'node:util'
import { grantDetails } from '#shared/activity.ts'
import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type ToolRule, widensRules, withChange } from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import { adapters } from '../../agents/known-agents.ts'
import { changeRules, checkPattern, withAlwaysAllowed, withPreset } from '../../tools/policy.ts'
import { delimiter } from '../../tools/tool-id.ts'
import type { Call, Uses } from '../call.ts'

export async function setRule(
  context: Uses<'homes' | 'activity'>,
  change: Input<'tools.setRule'>,
  { agent: by }: Call,
): Promise<ToolRule[]> {
  const { pattern, agent } = change
  checkPattern(pattern)
  checkAgent(agent)
  return changeAndRecord(context, pattern, by, (rules) => withChange(rules, change))
}

export function checkAgent(agent: string | undefined): void {
  if (agent === undefined || adapters.some(({ id }) => id === agent)) return
  throw new GatehouseError(
    'usage',
    msg('There is no agent `{agent}`.', { agent }),
    msg('Choose one of {ids}.', { ids: adapters.map(({ id }) => id).join(', ') }),
  )
}

export async function allowAlways(
  context: Uses<'homes' | 'activity'>,
  tool: Tool,
  asking: ToolRule,
  by: string,
): Promise<void> {
  await changeAndRecord(context, tool.id, by, (rules) => withAlwaysAllowed(rules, tool, asking))
}

/** With `preview`, it only says what the rules would be. */
export async function applyPreset(
  context: Uses<'homes' | 'activity' | 'servers' | 'workspace'>,
  { server, preset, preview }: Input<'tools.applyPreset'>,
  { agent: by }: Call,
): Promise<ToolRule[]> {
  const { servers, workspace } = context
  const instance = servers.find(server)
  const { id } = instance.spec.identity
  if (preset !== 'none') {
    await instance.settled({ revive: true })
    if (instance.connection.state !== 'ready') throw instance.whyNotReady()
  }
  const change = (rules: readonly ToolRule[]): ToolRule[] =>
    withPreset(rules, id, servers.tools.toolsOf(instance), preset)
  return preview
    ? change(workspace.status.toolRules)
    : changeAndRecord(context, `${id}${delimiter}*`, by, change)
}

export async function changeAndRecord(
  { homes, activity }: Uses<'homes' | 'activity'>,
  subject: string,
  agent: string,
  change: (rules: readonly ToolRule[]) => ToolRule[],
): Promise<ToolRule[]> {
  const { before, after } = await changeRules(homes, change)
  if (!isDeepStrictEqual(before, after)) {
    const kind = widensRules(before, after) ? 'grant' : 'revoke'
    activity.record({ kind, agent, subject, detail: grantDetails.toolRule, outcome: 'ok' })
    await activity.flush()
  }
  return after
}
