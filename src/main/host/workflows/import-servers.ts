import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { readServers } from '../../agents/entry.ts'
import { addServers, setToolEnabled } from '../../config/server-edits.ts'
import type { Uses } from '../call.ts'
import { findAgent } from './connect-agent.ts'

/** Copies all of these servers into Grok's config, or none. What was switched off stays off. */
export async function importFromAgent(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent, servers }: Input<'agents.import'>,
): Promise<string[]> {
  const { adapter, site, own } = findAgent(workspace, agent)
  await readServers(adapter, site)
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
    const { draft, disabledTools } = unwrap(server.translation)
    return {
      name: draft.name,
      settings: { ...draft.settings, enabled: server.enabled ? undefined : false },
      disabledTools,
    }
  })
  await addServers(homes, imports, false)
  for (const { name, disabledTools } of imports) {
    for (const tool of disabledTools) await setToolEnabled(homes, name, tool, false)
  }
  return imports.map(({ name }) => name)
}
