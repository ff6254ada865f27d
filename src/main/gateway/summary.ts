import { isVisibleTo } from '../tools/audiences.ts'
import type { ToolRegistry } from '../tools/registry.ts'

/** Agents cut a tool's description at 2,048 characters, and this is only part of one. */
const room = 1700
const longestDetail = 160
const shortestDetail = 24

/** Search can hide a capability from a model that does not know it is there, so the servers are named up front. */
export function describeServers(tools: ToolRegistry): string {
  const servers = tools.instances().flatMap((instance) => {
    const { connection, spec } = instance
    const names = tools.toolsOf(instance).flatMap((tool) => (isVisibleTo('model', tool) ? tool.name : []))
    if (connection.state !== 'ready' || names.length === 0) return []
    const detail = connection.instructions?.slice(0, 2 * longestDetail) || names.slice(0, 20).join(', ')
    return { label: `${spec.identity.id} (${names.length})`, detail: detail.replace(/\s+/g, ' ').trim() }
  })
  if (servers.length === 0) return 'No server has tools at the moment.'

  const labels = servers.map(({ label }) => label).join(', ')
  const share = Math.min(longestDetail, Math.floor((room - labels.length) / servers.length) - 4)
  const list =
    share < shortestDetail
      ? ` ${shorten(labels, room)}`
      : servers.map(({ label, detail }) => `\n- ${label}: ${shorten(detail, share)}`).join('')
  return `Servers, with their number of tools:${list}`
}

/** The instructions of every server, whole, under its id. */
export function joinInstructions(tools: ToolRegistry): string {
  return tools
    .instances()
    .flatMap(({ connection, spec }) =>
      connection.state === 'ready' && connection.instructions
        ? `## ${spec.identity.id}\n\n${connection.instructions}`
        : [],
    )
    .join('\n\n')
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`
}
