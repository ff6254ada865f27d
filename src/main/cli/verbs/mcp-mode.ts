import type { Command } from 'commander'
import type { ServerMode, ServerStatus } from '#shared/servers.ts'
import { grok } from '../../agents/adapters/grok/adapter.ts'
import type { Session } from '../session.ts'
import { table, tell } from '../terminal.ts'

const settings: [keyof ServerMode, flag: string, on: string, off: string][] = [
  ['routed', 'routed', 'have Grok reach it through Gatehouse', 'have Grok start it itself'],
  ['onDemand', 'on-demand', 'run it only while it is in use', 'keep it running'],
  [
    'perClient',
    'per-client',
    'give each agent its own process, which alone gets its roots, sampling and extensions',
    'share a process with the agents in the same folder',
  ],
  ['shared', 'shared', 'have one process serve every folder', 'run a process for each folder'],
  [
    'holdChanges',
    'hold-changes',
    'keep new and changed tools out of the gateway until accepted',
    'offer them at once',
  ],
]

export function addModeVerb(mcp: Command, session: Session): void {
  const verb = mcp.command('mode <name>').description('show or change how a server is run')
  for (const [, flag, on, off] of settings) verb.option(`--${flag}`, on).option(`--no-${flag}`, off)
  verb.action(async (server: string, wanted: Partial<ServerMode>) => {
    const mode = await session.change('servers.setMode', { server, mode: wanted })
    session.done(mode, table(settings.map(([key, flag]) => [flag, mode[key] ? 'on' : 'off'])))
    const { servers } = await session.local('host.snapshot', {})
    const status = servers.find(({ id }) => id === server) ?? servers.find(({ name }) => name === server)
    if (status) tell(bypassHint(status))
  })
}

function bypassHint({ id, mode, source, bypassedBy = [] }: ServerStatus): string[] {
  if (!mode.holdChanges) return []
  return bypassedBy.map((agent) => {
    const remedy =
      source.kind === 'user' && agent === grok.name
        ? `To route it through Gatehouse, run \`gatehouse mcp mode ${id} --routed\`.`
        : source.pluginId
          ? `To bring it under Gatehouse, see \`gatehouse plugin show ${source.pluginId}\`.`
          : `Hold covers it only once it is out of the files that ${agent} reads.`
    return `${agent} bypasses the hold: it loads \`${id}\` by itself, and sees every change at once. ${remedy}`
  })
}
