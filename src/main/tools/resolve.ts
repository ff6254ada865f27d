import { GatehouseError } from '#shared/errors.ts'
import { joined, msg } from '#shared/i18n/translatable.ts'
import type { ToolRule } from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import type { Instance } from '../mcp/instance.ts'
import { type Audience, isHeldFrom, isVisibleTo } from './audiences.ts'
import type { ToolRegistry } from './registry.ts'
import { delimiter } from './tool-id.ts'

export interface Found {
  tool: Tool
  instance: Instance
}

/**
 * Finds the one tool that an id or a bare name means. An id waits for its own server only; a bare name waits
 * for all, since any of them may turn out to have a tool of that name.
 */
export async function resolveTool(tools: ToolRegistry, audience: Audience, wanted: string): Promise<Found> {
  const owner = tools
    .instances()
    .find(({ spec: { identity } }) =>
      [identity.id, identity.name].some((name) => wanted.startsWith(name + delimiter)),
    )
  if (owner) {
    await owner.settled({ revive: true })
    const offered = tools.toolsOf(owner)
    const tool =
      offered.find(({ id }) => id === wanted) ??
      offered.find(({ name }) => owner.spec.identity.name + delimiter + name === wanted)
    if (tool && isVisibleTo(audience, tool)) return { tool, instance: owner }
    if (tool?.rule?.decision === 'deny') throw denied(tool.id, tool.rule)
    if (tool && isHeldFrom(audience, tool)) throw heldBack(tool)
    if (owner.connection.state !== 'ready') throw owner.whyNotReady()
  }

  await tools.discovered()
  const namesakes = tools
    .instances()
    .flatMap((instance) =>
      tools.toolsOf(instance).flatMap((tool) => (tool.name === wanted ? { tool, instance } : [])),
    )
  const named = namesakes.filter(({ tool }) => isVisibleTo(audience, tool))
  const enabled = named.filter(({ tool }) => tool.enabled)
  const [found, ...rivals] = enabled.length > 0 ? enabled : named
  if (found && rivals.length === 0) return found
  if (found) {
    const ids = named.map(({ tool }) => tool.id).join(', ')
    throw new GatehouseError(
      'ambiguous',
      msg('Several servers have a tool named `{wanted}`.', { wanted }),
      msg('Choose one of {ids}.', { ids }),
    )
  }
  const held = namesakes.find(({ tool }) => isHeldFrom(audience, tool))
  throw held ? heldBack(held.tool) : noSuchTool(tools, audience, wanted, owner !== undefined)
}

export function denied(id: string, { pattern }: ToolRule): GatehouseError {
  return new GatehouseError(
    'refused',
    msg("The tool `{id}` is denied by the user's rule `{pattern}`.", { id, pattern }),
  )
}

export function heldBack({ id, server }: Tool): GatehouseError {
  return new GatehouseError(
    'refused',
    msg("The tool `{id}` has changed, and waits for the user's review.", { id }),
    msg('Run `gatehouse tool review {server}`.', { server }),
  )
}

function noSuchTool(
  tools: ToolRegistry,
  audience: Audience,
  wanted: string,
  qualified: boolean,
): GatehouseError {
  const down = tools.instances().filter(({ connection }) => !['ready', 'disabled'].includes(connection.state))
  const near = tools.search(audience, wanted, 3).map((hit) => hit.tool.id)
  const hints = [
    near.length > 0
      ? msg('The nearest are {list}.', { list: near.join(', ') })
      : msg('See `gatehouse tool list`.'),
  ]
  if (down.length > 0 && !qualified)
    hints.push(
      msg('It may belong to a server that is not ready: {list}.', {
        list: down.map(({ spec }) => spec.identity.id).join(', '),
      }),
    )
  return new GatehouseError('not-found', msg('There is no tool `{wanted}`.', { wanted }), joined(hints, ' '))
}
