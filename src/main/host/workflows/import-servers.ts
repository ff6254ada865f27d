import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { readServers } from '../../agents/entry.ts'
import { type MovedEntries, updateRecord } from '../../agents/records.ts'
import { serverId } from '../../config/names.ts'
import { route } from '../../config/routed-servers.ts'
import { addServers, setToolEnabled } from '../../config/server-edits.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Uses } from '../call.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import { findAgent, movesOf } from './connect-agent.ts'

/**
 * Copies all of these servers into Grok's config, or none. What was switched off stays off. A move only records the
 * agent's entries. `deliver` rewrites them after the next reading of the files.
 */
export async function importFromAgent(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent, servers, move = false }: Input<'agents.import'>,
): Promise<string[]> {
  const state = findAgent(workspace, agent)
  const { adapter, site, own, status } = state
  const current = await readServers(adapter, site)
  if (move && !adapter.translate) return routeServers(homes, state, servers)
  const imports = [...new Set(servers)].map((wanted) => {
    const server = own.find(({ name }) => name === wanted)
    if (!server) {
      const names = own.map(({ name }) => name).join(', ')
      throw new GatehouseError(
        'not-found',
        msg('{name} has no server `{wanted}` to import.', { name: adapter.name, wanted }),
        names ? msg('It has {names}.', { names }) : undefined,
      )
    }
    if (move && server.unmovableKey)
      throw new GatehouseError(
        'refused',
        msg('`{wanted}` cannot be moved: only {name} can act on its `{key}`.', {
          wanted,
          name: adapter.name,
          key: server.unmovableKey,
        }),
      )
    const { draft, disabledTools } = unwrap(server.translation)
    return {
      name: draft.name,
      settings: { ...draft.settings, enabled: server.enabled ? undefined : false },
      disabledTools,
      importedBefore: move && status.movable.includes(wanted) && workspace.config.serverFiles.has(draft.name),
    }
  })
  const fresh = imports.filter(({ importedBefore }) => !importedBefore)
  await addServers(homes, fresh, false)
  for (const { name, disabledTools } of fresh) {
    for (const tool of disabledTools) await setToolEnabled(homes, name, tool, false)
  }
  if (move) await recordMoves(homes, state, movesOf(state, current, servers))
  return imports.map(({ name }) => name)
}

/** Grok's servers are ours already, so moving one is routing it. */
async function routeServers(homes: Homes, state: AgentState, names: readonly string[]): Promise<string[]> {
  const { adapter, status } = state
  const wanted = names.find((name) => !status.movable.includes(name))
  if (wanted !== undefined)
    throw new GatehouseError(
      'not-found',
      msg('{name} has no server `{wanted}` to import.', { name: adapter.name, wanted }),
    )
  await recordMoves(homes, state, Object.fromEntries(names.map((name) => [name, { server: serverId(name) }])))
  for (const name of names) await route(homes, name)
  return [...names]
}

async function recordMoves(homes: Homes, { adapter, site }: AgentState, moves: MovedEntries): Promise<void> {
  if (Object.keys(moves).length === 0) return
  await updateRecord(homes, adapter.id, (record) =>
    Object.assign(record, { site, moved: { ...record.moved, ...moves } }),
  )
}
