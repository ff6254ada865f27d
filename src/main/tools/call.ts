import type { Activity } from '#shared/activity.ts'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type JsonObject, type ToolResult, toolResultSchema } from '#shared/tools.ts'
import type { Caller } from '../mcp/callers.ts'
import type { Instance } from '../mcp/instance.ts'
import { SessionExpired } from '../mcp/link-errors.ts'
import { describeIssues } from '../storage/documents.ts'
import type { Approvals, Asked } from './approvals.ts'
import { type Audience, isHeldFrom, isVisibleTo } from './audiences.ts'
import type { CallerServers } from './caller-servers.ts'
import { denied, type Found, heldBack, resolveTool } from './resolve.ts'

export interface CallParts {
  servers: CallerServers
  approvals: Approvals
  activity: { recordCall: (call: CallRecord) => void }
}

export interface CallRecord extends Pick<
  Activity,
  'agent' | 'project' | 'subject' | 'outcome' | 'detail' | 'durationMs'
> {
  instance: Instance | undefined
  input: JsonObject
}

/** The one way to a tool, from any entry point. The result is the server's, unchecked. */
export async function callTool(
  { servers, approvals, activity }: CallParts,
  audience: Audience,
  wanted: string,
  input: JsonObject | null | undefined,
  caller: Caller & { agent: string },
): Promise<JsonObject> {
  const began = performance.now()
  let found: Found | undefined
  let approved: { asked: Asked; decision: string } | undefined
  const record = (outcome: Activity['outcome'], detail = approved?.decision): void =>
    activity.recordCall({
      agent: caller.agent,
      project: servers.projectFolder,
      subject: found?.tool.id ?? wanted,
      instance: found?.instance,
      durationMs: Math.round(performance.now() - began),
      outcome,
      detail,
      input: input ?? {},
    })
  const deliver = async (): Promise<JsonObject> => {
    const { replacements } = servers
    // A refusal means that nothing was sent. It may have come from an instance that was retired while the call waited.
    const unlessReplaced = (error: unknown): undefined => {
      if (toProblem(error).code !== 'refused' || servers.replacements === replacements) throw error
    }
    found = await resolveTool(servers.tools, audience, wanted).catch(unlessReplaced)
    if (!found) return deliver()
    const { tool } = found
    const { id, rule, enabled } = tool
    if (enabled && rule?.decision === 'ask' && approved?.asked.tool.id !== id) {
      const connection = caller.relay?.client ?? servers
      const asked = { tool, rule, input: input ?? {}, project: servers.projectFolder, caller, connection }
      approved = { asked, decision: await approvals.require(asked) }
    }
    const request = { audience, input, caller, isApproved: approved?.asked.tool.id === id }
    return (await send(servers, found, request).catch(unlessReplaced)) ?? deliver()
  }
  try {
    const result = await deliver()
    // A stateless server that asks a question is called again with the answer.
    if (result.resultType !== 'input_required') record(result.isError ? 'error' : 'ok')
    else if (approved) approvals.allowNextRound(approved.asked, result.requestState)
    return result
  } catch (error) {
    const { code, message } = toProblem(error)
    // A server's own words may repeat the arguments.
    if (code === 'protocol') record('error')
    else if (code === 'cancelled') record('cancelled')
    else
      record(
        ['refused', 'not-found', 'ambiguous', 'needs-auth'].includes(code) ? 'refused' : 'failed',
        approved ? `${approved.decision}. ${message}` : message,
      )
    throw error
  }
}

/** For the window and the command line, which show a result and so must understand it. */
export function readableResult(result: JsonObject): ToolResult {
  const whole = { ...result, content: result.content ?? [] }
  const { error } = toolResultSchema.safeParse(whole)
  if (!error) return whole as ToolResult
  throw new GatehouseError(
    'protocol',
    msg('The tool ran, but its result cannot be shown: {issues}.', { issues: describeIssues(error) }),
  )
}

interface Request {
  audience: Audience
  input: JsonObject | null | undefined
  caller: Caller
  isApproved: boolean
}

async function send(
  servers: CallerServers,
  found: Found,
  { audience, input, caller, isApproved }: Request,
): Promise<JsonObject> {
  const { id, name } = found.tool
  // The window and the command line come and go, and get no process of their own.
  const instance = audience === 'user' ? found.instance : servers.ownInstance(found.instance)
  return instance.use(async (link, launch) => {
    // Judged at the last moment: the server may have reconnected, with other tools, since the name was resolved.
    const tool = servers.tools.toolsOf(instance).find((candidate) => candidate.id === id)
    const definition = instance.tools.find((candidate) => candidate.name === name)
    if (tool?.enabled === false)
      throw new GatehouseError(
        'refused',
        msg('The tool `{id}` is disabled.', { id }),
        msg('Run `gatehouse tool enable {id}`.', { id }),
      )
    if (tool?.rule?.decision === 'deny') throw denied(id, tool.rule)
    if (tool?.rule?.decision === 'ask' && !isApproved)
      throw new GatehouseError('refused', msg('The rule for `{id}` has just changed.', { id }), 'Try again.')
    if (tool && isHeldFrom(audience, tool)) throw heldBack(tool)
    if (!tool || !definition || !isVisibleTo(audience, tool))
      throw new GatehouseError('not-found', msg('There is no tool `{id}` any more.', { id }))

    const result = await link
      .callTool(caller, launch.toolTimeoutMs(name), definition, input)
      .catch(warnIfInterrupted)
    if (result.isError) link.noteFailure(result)
    return result
  })
}

function warnIfInterrupted(error: unknown): never {
  const problem = toProblem(error)
  const { code } = problem
  if (error instanceof SessionExpired || (code !== 'exited' && code !== 'unreachable')) throw error
  throw new GatehouseError(
    code,
    messageOf(problem),
    'The call may have reached it, so it was not sent again.',
  )
}
