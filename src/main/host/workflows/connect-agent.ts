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
import type { Host } from '../host.ts'
import type { AgentState } from '../workspace/agent-state.ts'

/** An agent, as the files say it is now. */
export async function findAgent(host: Host, wanted: string): Promise<AgentState> {
  await host.refresh()
  const { agents } = host.workspace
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
  host: Host,
  { agent, connect, tools }: Input<'agents.preview'>,
): Promise<FileEdit[]> {
  const { homes } = host
  const { adapter, site, plugins, status } = await findAgent(host, agent)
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
  host: Host,
  { agent, tools }: Input<'agents.connect'>,
): Promise<AgentStatus> {
  const { homes } = host
  const { adapter, site, status } = await findAgent(host, agent)
  const mode = tools ?? status.tools ?? 'search'
  const edit = addEntry(homes, adapter, site, mode)
  await readServers(adapter, site)
  await writeLauncher(homes)
  await updateRecord(homes, agent, async (record) => {
    await applyEdit(homes, edit)
    record.site = site
    if (mode !== status.tools) record.changed = 'Its servers have changed.' satisfies Label
  })
  return (await findAgent(host, agent)).status
}

/** The entry goes last, so that an agent never looks disconnected while it still has our plugins. */
export async function disconnectAgent(
  host: Host,
  { agent }: Input<'agents.disconnect'>,
): Promise<AgentStatus> {
  const { homes } = host
  const { adapter, site, status, record: seen } = await findAgent(host, agent)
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
  return (await findAgent(host, agent)).status
}
