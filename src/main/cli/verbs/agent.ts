import { type Command, Option } from 'commander'
import { type AgentMode, agentModeSchema, type AgentStatus } from '#shared/agents.ts'
import type { Input } from '#shared/contract.ts'
import { describeProblem } from '#shared/errors.ts'
import type { Session } from '../session.ts'
import { table, tell } from '../terminal.ts'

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

async function importServers(session: Session, agent: string, names: string[], move: boolean): Promise<void> {
  const find = async (): Promise<AgentStatus | undefined> =>
    (await listAgents(session)).find(({ id }) => id === agent)
  const { importable = [], movable = [], warnings = [] } = (await find()) ?? {}
  const free = move ? movable : importable.filter(({ taken }) => !taken).map(({ name }) => name)
  const imported = await session.change('agents.import', {
    agent,
    servers: names.length > 0 ? names : free,
    move,
  })
  const left = importable
    .filter(({ name }) => !free.includes(name))
    .map(
      ({ name, taken }) =>
        `Left \`${name}\`: ${taken ? 'there is already a server of that name' : 'only the agent can sign in to it'}.`,
    )
  session.done(
    imported.map((name) => ({ name })),
    [
      ...(imported.length > 0
        ? imported.map((name) => `${move ? 'Moved' : 'Imported'} \`${name}\`.`)
        : ['There is nothing to import.']),
      ...(names.length > 0 ? [] : [...left, ...warnings]),
    ],
  )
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
    .action((id: string, names: string[], { move = false }: { move?: boolean }) =>
      importServers(session, id, names, move),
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
    })
}
