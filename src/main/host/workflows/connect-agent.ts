import type { AgentMode, AgentStatus, FileEdit } from '#shared/agents.ts'
import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import { type Label, msg } from '#shared/i18n/translatable.ts'
import type { DeliveredPlugin } from '../../agents/adapter.ts'
import { type Edit, tableIn } from '../../agents/config-file.ts'
import { exchange } from '../../agents/delivery.ts'
import { applyEdit } from '../../agents/edits.ts'
import { checkMode, entriesEdit, plannedEntries, restoredEntries } from '../../agents/entry-plan.ts'
import { readServers } from '../../agents/entry.ts'
import type { OwnServer } from '../../agents/own-servers.ts'
import { previewEdits } from '../../agents/preview.ts'
import { type AgentRecord, type MovedEntries, updateRecord } from '../../agents/records.ts'
import { writeLauncher } from '../../config/launcher.ts'
import { serverId } from '../../config/names.ts'
import { unroute } from '../../config/routed-servers.ts'
import type { Table } from '../../storage/documents.ts'
import type { Homes } from '../../storage/homes.ts'
import { ViewChecks } from '../../trust/view-checks.ts'
import { type NextStep, readBack, type Result, type Uses } from '../call.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { whyStaysRouted } from './route.ts'

export function findAgent({ agents }: Workspace, wanted: string): AgentState {
  const agent = agents.find(({ adapter }) => adapter.id === wanted)
  if (agent) return agent
  throw new GatehouseError(
    'not-found',
    msg('Gatehouse knows no agent `{wanted}`.', { wanted }),
    msg('Choose one of {list}. For any other, see `gatehouse agent snippet`.', {
      list: agents.map(({ adapter }) => adapter.id).join(', '),
    }),
  )
}

export async function previewAgent(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent, connect, tools, move = [] }: Input<'agents.preview'>,
): Promise<FileEdit[]> {
  const state = findAgent(workspace, agent)
  const { adapter, site, plugins, status, record } = state
  const current = await readServers(adapter, site)
  // Plugins that cannot be delivered do not keep the agent from its servers.
  const planned = await attempt(async () => {
    const edits = (await adapter.deliverer?.edits(homes, site, connect ? plugins : [])) ?? []
    await previewEdits(homes, edits)
    return edits
  })
  const views = planned.ok ? planned.value : []
  if (!connect) return previewEdits(homes, [...views, disconnection(homes, state, record)])
  const moving = movesOf(
    state.own.filter(({ id }) => move.includes(id)),
    current,
  )
  return previewEdits(homes, [connection(homes, state, tools ?? status.tools ?? 'search', moving), ...views])
}

/** Writes our entries. The agent's plugins follow from that, as they do after any other change. */
export async function connectAgent(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent, tools }: Input<'agents.connect'>,
): Promise<NextStep<AgentStatus>> {
  const state = findAgent(workspace, agent)
  const { adapter, site, status } = state
  const mode = tools ?? status.tools ?? 'search'
  checkMode(homes, adapter, site, await readServers(adapter, site), mode)
  await writeLauncher(homes)
  await updateRecord(homes, agent, async (record) => {
    await applyEdit(homes, connection(homes, state, mode, {}))
    Object.assign(record, { site, each: mode === 'each' || undefined })
    if (mode !== status.tools) record.changed = 'Its servers have changed.' satisfies Label
  })
  return readBack((after) => findAgent(after, agent).status)
}

export async function disconnectAgent(
  context: Uses<'homes' | 'workspace' | 'keychain'>,
  { agent }: Input<'agents.disconnect'>,
): Promise<Result<AgentStatus>> {
  const state = findAgent(context.workspace, agent)
  const { adapter, site, status, record } = state
  await readServers(adapter, site)
  if (!status.connected && !record?.site) return status
  await withdraw(context, state, [])
  return readBack((after) => findAgent(after, agent).status)
}

/**
 * Takes all of ours out of an agent's files, but for the views of the `kept` plugins. The entries go last, so that
 * an agent never looks disconnected while it still has any other.
 */
export async function withdraw(
  { homes, keychain }: Uses<'homes' | 'keychain'>,
  state: AgentState,
  kept: readonly DeliveredPlugin[],
): Promise<void> {
  const { adapter, site } = state
  const outcome = await updateRecord(homes, adapter.id, (record) =>
    attempt(async () => {
      await exchange(homes, record, { adapter, site, plugins: kept, checks: new ViewChecks(homes) })
      for (const [name, { original }] of Object.entries(record.moved ?? {}))
        if (!original && !(await whyStaysRouted({ homes, keychain }, name))) await unroute(homes, name)
      await applyEdit(homes, disconnection(homes, state, record))
      Object.assign(record, {
        site: kept.length > 0 ? site : undefined,
        each: undefined,
        moved: undefined,
        problem: undefined,
        changed: 'It was disconnected.' satisfies Label,
      })
    }),
  )
  unwrap(outcome)
}

/** What has to be on record before these entries of the agent's are pointed at the gateway. */
export function movesOf(moving: readonly OwnServer[], current: Table): MovedEntries {
  return Object.fromEntries(
    moving.map(({ name, importedAs }) => [
      name,
      { server: serverId(importedAs), original: tableIn(current, name) },
    ]),
  )
}

/** `moving` may name servers that are yet to be imported. */
function connection(homes: Homes, state: AgentState, mode: AgentMode, moving: MovedEntries): Edit {
  const { adapter, site, record } = state
  const moved = { ...record?.moved, ...moving }
  const { servers, prune } = state.entriesAfter(moved)
  const toImport = Object.values(moving)
    .filter(({ server }) => !servers.some(({ id }) => id === server))
    .map(({ server: id }) => ({ id, address: ['--server', id], enabled: true, variables: [] }))
  return entriesEdit(homes, adapter, site, (current) => {
    checkMode(homes, adapter, site, current, mode)
    const plan = { mode, servers: [...servers, ...toImport], moved, prune: prune && Boolean(record?.each) }
    return plannedEntries(homes, adapter, current, plan)
  })
}

function disconnection(homes: Homes, { adapter, site }: AgentState, record: AgentRecord | undefined): Edit {
  return entriesEdit(
    homes,
    adapter,
    site,
    (current) => restoredEntries(homes, adapter, current, record),
    true,
  )
}
