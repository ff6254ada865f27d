import { inEnglish } from '#shared/i18n/translatable.ts'
import { updateRecord } from '../../agents/records.ts'
import { connectEntry, gatewayName, writeLauncher } from '../../config/launcher.ts'
import type { Handlers } from '../call.ts'
import { previewAdoption } from '../workflows/adopt.ts'
import { connectAgent, disconnectAgent, findAgent, previewAgent } from '../workflows/connect-agent.ts'
import { eject } from '../workflows/eject.ts'
import { importFromAgent } from '../workflows/import-servers.ts'

export const agentHandlers: Handlers<'agents.' | 'adoption.'> = {
  'adoption.preview': previewAdoption,
  'adoption.eject': eject,
  'agents.preview': previewAgent,
  'agents.connect': connectAgent,
  'agents.disconnect': disconnectAgent,
  'agents.import': importFromAgent,
  'agents.dismissReload': async ({ homes, workspace }, { agent }) => {
    const { adapter } = findAgent(workspace, agent)
    await updateRecord(homes, adapter.id, (record) => delete record.changed)
  },
  'agents.snippet': async ({ homes }) => {
    await writeLauncher(homes)
    return JSON.stringify({ mcpServers: { [gatewayName]: connectEntry(homes) } }, null, 2)
  },
  'agents.eject': async (context) => (await eject(context)).map(inEnglish),
}
