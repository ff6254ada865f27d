import type { Tool as ServerTool } from '@modelcontextprotocol/client'
import { estimateTokens } from '#shared/costs.ts'
import { ruleFor } from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import type { ServerSpec } from '../scope/server-spec.ts'
import { isTable } from '../storage/documents.ts'
import { changeOf } from './tool-changes.ts'
import { toolIds } from './tool-id.ts'

/**
 * Who is asking: a model, through an agent; an agent that also hosts MCP Apps, and itself keeps their tools from its
 * model; or the person at the window or the command line.
 */
export type Audience = 'model' | 'app-host' | 'user'

/** Gives a server's tools their ids, and says who may see each. */
export function registerTools(
  server: string,
  offered: readonly ServerTool[],
  { disabled, allowed, policy, otherServerIds, accepted, holdChanges }: ServerSpec['toolRules'],
  agent: string | undefined,
): Tool[] {
  const ids = toolIds(
    server,
    offered.map(({ name }) => name),
  )
  return offered.map((tool) => {
    const { name, title, annotations, description = '', inputSchema, _meta } = tool
    const id = ids.get(name) ?? name
    const { visibility, resourceUri } = isTable(_meta?.ui) ? _meta.ui : {}
    const enabled = !disabled.includes(name) && (allowed?.includes(name) ?? true)
    const otherIds = otherServerIds.map((other) => other + id.slice(server.length))
    const rule = ruleFor(policy, id, agent, otherIds)
    const isOffered = enabled && rule?.decision !== 'deny'
    const forModel = isOffered && (!Array.isArray(visibility) || visibility.includes('model'))
    const appOnly = isOffered && !forModel && Array.isArray(visibility) && visibility.includes('app')
    const change = changeOf(tool, accepted)
    const held = (forModel || appOnly) && holdChanges && change !== undefined
    return {
      id,
      ...(otherIds.length > 0 && { otherIds }),
      server,
      name,
      title: title ?? annotations?.title,
      description,
      inputSchema,
      enabled,
      modelVisible: forModel && !held,
      ...(appOnly && { appOnly }),
      ...(Array.isArray(visibility) && !visibility.includes('app') && { hiddenFromApps: true }),
      ...(change && { change, held }),
      ...(rule && { rule }),
      ...(annotations?.readOnlyHint === true && { readOnly: true }),
      uiResourceUri: typeof resourceUri === 'string' ? resourceUri : undefined,
      tokens: estimateTokens(JSON.stringify({ id, description, inputSchema })),
    }
  })
}

export function isVisibleTo(audience: Audience, tool: Tool): boolean {
  return audience === 'user' || tool.modelVisible || (audience === 'app-host' && !!tool.appOnly && !tool.held)
}

/** Whether Hold alone keeps the tool from this audience. */
export function isHeldFrom(audience: Audience, { held = false, appOnly }: Tool): boolean {
  return held && (audience === 'app-host' || (audience === 'model' && !appOnly))
}
