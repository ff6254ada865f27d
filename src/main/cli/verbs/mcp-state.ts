import type { Command } from 'commander'
import { describeProblem } from '#shared/errors.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { count } from '../options.ts'
import { isSameServer, type Session } from '../session.ts'
import { table, tell } from '../terminal.ts'

const none = 'No servers yet. Add one with `gatehouse mcp add`.'

/** `state` is null where nothing has tried to connect, so that it is not known. */
export function serverJson(status: ServerStatus): ServerJson {
  const { id, name, source, transport, target, enabled, toolCount, account, connection } = status
  const state = status.unstarted ? null : connection.state
  return {
    name,
    id,
    source:
      source.kind === 'plugin'
        ? `plugin:${source.pluginId}`
        : source.kind === 'agent'
          ? source.label
          : source.kind,
    file: source.file,
    transport,
    target,
    enabled,
    state,
    toolCount,
    rights: status.rights,
    package: status.package,
    unpinned: status.unpinned,
    account,
    error: errorOf(status),
    reason:
      connection.state === 'disabled'
        ? [connection.hold.reason, remedyOf(status)].filter(Boolean).join(' ')
        : undefined,
    warnings: [...(connection.state === 'ready' ? connection.warnings : []), ...copyWarnings(status)],
  }
}

export function copyWarnings({ copiedIn = [] }: ServerStatus): string[] {
  return copiedIn.map(
    ({ agent, name }) =>
      `${name} still runs its own copy, which nothing here switches off. Run \`gatehouse agent import ${agent} --move\`.`,
  )
}

type ServerJson = Pick<
  ServerStatus,
  | 'name'
  | 'id'
  | 'transport'
  | 'target'
  | 'enabled'
  | 'toolCount'
  | 'account'
  | 'rights'
  | 'package'
  | 'unpinned'
> & {
  source: string
  file: string
  state: ServerStatus['connection']['state'] | null
  error?: string
  reason?: string
  warnings: string[]
}

function errorOf({ id, connection }: ServerStatus): string | undefined {
  if (connection.state === 'needs-auth') return `${connection.reason} Run \`gatehouse mcp login ${id}\`.`
  return connection.state === 'unavailable' ? describeProblem(connection.cause) : undefined
}

function remedyOf({ id, source, connection, setup }: ServerStatus): string | undefined {
  const kind = connection.state === 'disabled' && connection.hold.kind
  if (kind === 'import') return `Run \`gatehouse mcp import ${id}\`.`
  if (kind === 'project') return 'Run `gatehouse project trust`.'
  if (kind === 'unconfigured' && setup)
    return `Run \`gatehouse mcp setup ${id} ${setup.options.map(({ value }) => value).join('|')}\`.`
  return source.pluginId && kind !== 'off' ? `See \`gatehouse plugin show ${source.pluginId}\`.` : undefined
}

function describe(servers: readonly ServerJson[]): string[] {
  if (servers.length === 0) return [none]
  const rows = servers.map(({ name, state, toolCount, source, target }) => [
    name,
    state ?? '-',
    state === 'ready' ? toolCount : '-',
    source,
    target,
  ])
  const notes = servers.flatMap(({ name, error, reason, warnings, enabled }) =>
    [error, enabled ? reason : undefined, ...warnings].flatMap((note) => (note ? `${name}: ${note}` : [])),
  )
  for (const { id, name, unpinned, package: found } of servers) {
    if (unpinned)
      notes.push(`${name}: It is not pinned, so npx decides what runs. See \`gatehouse mcp pin ${id}\`.`)
    if (found?.update) notes.push(`${name}: An update waits. See \`gatehouse mcp update ${id}\`.`)
  }
  return [
    ...table([['NAME', 'STATE', 'TOOLS', 'SOURCE', 'TARGET'], ...rows]),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ]
}

export function addServerStateVerbs(mcp: Command, session: Session): void {
  mcp
    .command('list')
    .description('list the servers, with their state if a host is running')
    .action(async () => {
      const running = (await session.runningServers()) ?? []
      const { servers: configured } = await session.local('host.snapshot', {})
      const servers = [
        ...configured.map((server) =>
          serverJson(running.find((status) => isSameServer(status, server)) ?? server),
        ),
        // The host's own `--plugin-dir` may have brought more.
        ...running
          .filter(({ id }) => !configured.some((server) => server.id === id))
          .map((status) => serverJson(status)),
      ]
      session.done(servers, describe(servers))
    })

  mcp
    .command('doctor [name]')
    .description('connect to each server, and say what is wrong')
    .action(async (server?: string) => {
      const servers = (await session.live('servers.check', { server })).map((status) => serverJson(status))
      session.done(servers, describe(servers))
      const failing = servers.filter(({ state }) => state !== 'ready' && state !== 'disabled')
      if (failing.length === 0) return
      tell(`Not ready: ${failing.map(({ name }) => name).join(', ')}.`)
      process.exitCode = 1
    })

  mcp
    .command('restart <name>')
    .description('restart a server, forgetting its earlier failures')
    .action(async (server: string) => {
      const status = serverJson(await session.live('servers.restart', { server }))
      const ready = (await session.runningHost())
        ? `\`${status.name}\` is ready.`
        : `\`${status.name}\` starts. No host is running to keep it up.`
      session.done(status, status.state === 'ready' ? ready : [])
      if (status.state === 'ready') return
      tell(status.error ?? `\`${status.name}\` is not ready.`)
      process.exitCode = 1
    })

  mcp
    .command('logs <name>')
    .description("print the end of a server's log")
    .option('-n, --lines <count>', 'how many lines', count, 200)
    .action(async (server: string, { lines }: { lines: number }) => {
      const log = await session.live('servers.log', { server, lines })
      session.done(
        log,
        log.map(({ at, stream, text }) => `${new Date(at).toISOString()} ${stream.padEnd(9)} ${text}`),
      )
    })
}
