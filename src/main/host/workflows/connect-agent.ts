import type { AgentStatus, FileEdit } from '#shared/agents.ts'
import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import { type Label, msg } from '#shared/i18n/translatable.ts'
import { exchange } from '../../agents/delivery.ts'
import { applyEdit } from '../../agents/edits.ts'
import { addEntry, readServers, removeEntry } from '../../agents/entry.ts'
import { previewEdits } from '../../agents/preview.ts'
import { updateRecord } from '../../agents/records.ts'
import { writeLauncher } from '../../config/launcher.ts'
import { ViewChecks } from '../../trust/view-checks.ts'
import { type NextStep, readBack, type Result, type Uses } from '../call.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import type { Workspace } from '../workspace/workspace.ts'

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
  { agent, connect, tools }: Input<'agents.preview'>,
): Promise<FileEdit[]> {
  const { adapter, site, plugins, status } = findAgent(workspace, agent)
  await readServers(adapter, site)
  // Plugins that cannot be delivered do not keep the agent from its servers.
  const planned = await attempt(async () => {
    const edits = (await adapter.deliverer?.edits(homes, site, connect ? plugins : [])) ?? []
    await previewEdits(homes, edits)
    return edits
  })
  const views = planned.ok ? planned.value : []
  if (!connect) return previewEdits(homes, [...views, removeEntry(homes, adapter, site)])
  return previewEdits(homes, [addEntry(homes, adapter, site, tools ?? status.tools ?? 'search'), ...views])
}

/** Writes our entry. The agent's plugins follow from that, as they do after any other change. */
export async function connectAgent(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent, tools }: Input<'agents.connect'>,
): Promise<NextStep<AgentStatus>> {
  const { adapter, site, status } = findAgent(workspace, agent)
  const mode = tools ?? status.tools ?? 'search'
  const edit = addEntry(homes, adapter, site, mode)
  await readServers(adapter, site)
  await writeLauncher(homes)
  await updateRecord(homes, agent, async (record) => {
    await applyEdit(homes, edit)
    record.site = site
    if (mode !== status.tools) record.changed = 'Its servers have changed.' satisfies Label
  })
  return readBack((after) => findAgent(after, agent).status)
}

/** The entry goes last, so that an agent never looks disconnected while it still has our plugins. */
export async function disconnectAgent(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent }: Input<'agents.disconnect'>,
): Promise<Result<AgentStatus>> {
  const { adapter, site, status, record: seen } = findAgent(workspace, agent)
  await readServers(adapter, site)
  if (!status.connected && !seen?.site) return status
  const outcome = await updateRecord(homes, agent, (record) =>
    attempt(async () => {
      await exchange(homes, record, { adapter, site, plugins: [], checks: new ViewChecks(homes) })
      await applyEdit(homes, removeEntry(homes, adapter, site))
      Object.assign(record, {
        site: undefined,
        problem: undefined,
        changed: 'It was disconnected.' satisfies Label,
      })
    }),
  )
  unwrap(outcome)
  return readBack((after) => findAgent(after, agent).status)
}
