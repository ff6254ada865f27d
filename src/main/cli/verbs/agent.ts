import { type Command, Option } from 'commander'
import { type AgentMode, agentModeSchema, type AgentStatus } from '#shared/agents.ts'
import type { Input } from '#shared/contract.ts'
import { attempt, describeProblem } from '#shared/errors.ts'
import type { Session } from '../session.ts'
import { table, tell } from '../terminal.ts'
import {
  asOption,
  type ImportOptions,
  previewOption,
  reportImport,
  settleNames,
  showPreviews,
} from './mcp-import.ts'

async function listAgents(session: Session): Promise<AgentStatus[]> {
  await session.local('host.refresh', {})
  return (await session.local('host.snapshot', {})).workspace.agents
}

function notes({ reload, warnings, problem }: AgentStatus): string[] {
  return [...warnings, ...(problem ? [describeProblem(problem)] : []), ...(reload ? [reload] : [])]
}

function stateOf({ connected, detected, moved }: AgentStatus): string {
  if (!connected && moved.length > 0) return `moved ${moved.join(', ')}`
  return connected ? 'connected' : detected ? 'not connected' : 'not found'
}

async function change(session: Session, input: Input<'agents.preview'>, dryRun = false): Promise<void> {
  const { agent, connect, tools } = input
  const edits = await session.local('agents.preview', input)
  const diffs = edits.map(({ diff }) => diff.trimEnd())
  if (dryRun) return session.done(edits, diffs.length > 0 ? diffs : 'No file would change.')

  const changed = await (connect
    ? session.change('agents.connect', { agent, tools })
    : session.change('agents.disconnect', { agent }))
  // A running host has delivered the plugins since.
  const status = (await listAgents(session)).find(({ id }) => id === agent) ?? changed
  const plugins = status.delivered.length > 0 ? `, with ${status.delivered.join(', ')}` : ''
  session.done(status, [
    ...diffs,
    `${status.name} is ${connect ? 'connected' : 'not connected'}${plugins}.`,
    ...notes({ ...status, warnings: [] }),
  ])
  tell(status.warnings)
  if (connect && !tools && status.hasRules && status.tools !== 'each')
    tell(`Its own rules and hooks go by the names of tools. To keep those names, add \`--tools each\`.`)
  if (status.problem) process.exitCode = 1
}

async function importServers(
  session: Session,
  agent: string,
  names: string[],
  options: ImportOptions & { move?: boolean },
): Promise<void> {
  const { move = false, dryRun } = options
  const find = async (): Promise<AgentStatus | undefined> =>
    (await listAgents(session)).find(({ id }) => id === agent)
  const { movable = [], importable = [], warnings = [] } = (await find()) ?? {}
  // Grok's servers are ours already, so there is nothing to preview.
  const routes = move && importable.length === 0
  const servers = names.length > 0 ? names : undefined
  const previews = routes ? [] : await session.local('servers.previewImport', { agent, servers })
  if (dryRun) return showPreviews(session, previews, options)
  const unmovable = previews.filter((preview) => move && !servers && !preview.problem && !preview.movable)
  const { chosen, left } = await settleNames(
    previews.filter((preview) => (servers || !preview.problem) && !unmovable.includes(preview)),
    { ...options, named: servers !== undefined, again: move },
  )
  const imported = await session.change('agents.import', {
    agent,
    servers: routes ? (servers ?? movable) : chosen.map(({ id }) => id),
    names: Object.fromEntries(chosen.map(({ id, suggestedName }) => [id, suggestedName])),
    move,
  })
  const verb = move ? 'Moved' : 'Imported'
  reportImport(session, routes ? imported.map((suggestedName) => ({ suggestedName })) : chosen, verb, [
    ...left,
    ...unmovable.map(({ id }) => `Left \`${id}\`: it cannot be moved. Without --move, a copy is imported.`),
    ...(servers ? [] : warnings),
  ])
  const status = imported.length > 0 ? await find() : undefined
  if (status?.problem) session.partlyFailed(status.name, status.problem)
  else if (status) tell(move ? notes(status) : copyNote(status))
}

function copyNote({ id, name }: AgentStatus): string {
  return `${name} still runs its own copies. To point them at Gatehouse, run \`gatehouse agent import ${id} --move\`.`
}

export function addAgentVerbs(program: Command, session: Session): void {
  const agent = program.command('agent').description('connect Grok, Claude Code, Codex and other clients')
  const dryRun = new Option('--dry-run', 'show the edits, and make none')

  agent
    .command('list')
    .description('show the agents, and what each has been given')
    .action(async () => {
      const agents = await listAgents(session)
      session.done(agents, [
        ...table([
          ['AGENT', 'STATE', 'PLUGINS', 'FILE'],
          ...agents.map((status) => [status.id, stateOf(status), status.delivered.join(', '), status.file]),
        ]),
        ...agents.flatMap((status) => notes(status).map((note) => `${status.name}: ${note}`)),
      ])
    })

  agent
    .command('connect <agent>')
    .description('give an agent the gateway, and the plugins that may run')
    .addOption(
      new Option('--tools <mode>', 'offer a search, all tools by id, or an entry for each server').choices(
        agentModeSchema.options,
      ),
    )
    .addOption(dryRun)
    .action((id: string, options: { tools?: AgentMode; dryRun?: boolean }) =>
      change(session, { agent: id, connect: true, tools: options.tools }, options.dryRun),
    )

  agent
    .command('disconnect <agent>')
    .description("take both out of an agent's files")
    .addOption(dryRun)
    .action((id: string, options: { dryRun?: boolean }) =>
      change(session, { agent: id, connect: false }, options.dryRun),
    )

  agent
    .command('import <agent> [names...]')
    .description("copy servers from an agent's file; without names, all that are new")
    .option('--move', "then point the agent's own entries at the gateway, under their names")
    .addOption(asOption())
    .addOption(previewOption())
    .action((id: string, names: string[], options: ImportOptions & { move?: boolean }) =>
      importServers(session, id, names, options),
    )

  agent
    .command('reloaded <agent>')
    .description('dismiss the reminder to reload an agent')
    .action(async (id: string) => {
      await session.change('agents.dismissReload', { agent: id })
      session.done({ id }, 'Noted.')
    })

  agent
    .command('snippet')
    .description('print the entry to paste into any other client')
    .action(async () => {
      const snippet = await session.local('agents.snippet', {})
      session.done(JSON.parse(snippet), snippet)
    })

  program
    .command('eject')
    .description("take Gatehouse out of every agent's files, before it is uninstalled")
    .action(async () => {
      const done = await session.change('agents.eject', {})
      session.done(done, done.length > 0 ? done : "Gatehouse is in no agent's files.")
      const clients = await attempt(() => session.live('gateway.clients', {}))
      if (clients.ok && clients.value.length > 0)
        tell(`Still connected, until you restart them: ${clients.value.join(', ')}.`)
    })
}
