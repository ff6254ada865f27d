import type { Activity } from '#shared/activity.ts'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type JsonObject, type Tool, type ToolResult, toolResultSchema } from '#shared/tools.ts'
import type { Caller } from '../mcp/callers.ts'
import type { Instance } from '../mcp/instance.ts'
import { SessionExpired } from '../mcp/link-errors.ts'
import { describeIssues } from '../storage/documents.ts'
import { type Audience, isHeldFrom, isVisibleTo } from './audiences.ts'
import type { CallerServers } from './caller-servers.ts'
import type { ToolRegistry } from './registry.ts'
import { heldBack, resolveTool } from './resolve.ts'

export interface CallParts {
  servers: CallerServers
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
  { servers, activity }: CallParts,
  audience: Audience,
  wanted: string,
  input: JsonObject | null | undefined,
  caller: Caller & { agent: string },
): Promise<JsonObject> {
  const began = performance.now()
  let found: { tool: Tool; instance: Instance } | undefined
  const record = (outcome: Activity['outcome'], detail?: string): void =>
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
    try {
      found = await resolveTool(servers.tools, audience, wanted)
      // The window and the command line come and go, and get no process of their own.
      const instance = audience === 'user' ? found.instance : servers.ownInstance(found.instance)
      return await send(servers.tools, audience, instance, found.tool, input, caller)
    } catch (error) {
      // A refusal means that nothing was sent. It may have come from an instance that was retired while the call waited.
      if (toProblem(error).code === 'refused' && servers.replacements !== replacements) return deliver()
      throw error
    }
  }
  try {
    const result = await deliver()
    // A stateless server that asks a question is called again with the answer.
    if (result.resultType !== 'input_required') record(result.isError ? 'error' : 'ok')
    return result
  } catch (error) {
    const { code, message } = toProblem(error)
    // A server's own words may repeat the arguments.
    if (code === 'protocol') record('error')
    else if (code === 'cancelled') record('cancelled')
    else
      record(
        ['refused', 'not-found', 'ambiguous', 'needs-auth'].includes(code) ? 'refused' : 'failed',
        message,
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

function send(
  tools: ToolRegistry,
  audience: Audience,
  instance: Instance,
  { id, name }: Tool,
  input: JsonObject | null | undefined,
  caller: Caller,
): Promise<JsonObject> {
  return instance.use(async (link, launch) => {
    // Judged at the last moment: the server may have reconnected, with other tools, since the name was resolved.
    const tool = tools.toolsOf(instance).find((candidate) => candidate.id === id)
    const definition = instance.tools.find((candidate) => candidate.name === name)
    if (tool?.enabled === false)
      throw new GatehouseError(
        'refused',
        msg('The tool `{id}` is disabled.', { id }),
        msg('Run `gatehouse tool enable {id}`.', { id }),
      )
    if (tool && isHeldFrom(audience, tool)) throw heldBack(tool)
    if (!tool || !definition || !isVisibleTo(audience, tool))
      throw new GatehouseError('not-found', msg('There is no tool `{id}` any more.', { id }))

    return link.callTool(caller, launch.toolTimeoutMs(name), definition, input).catch(warnIfInterrupted)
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
