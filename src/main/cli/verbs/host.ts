import { type Command, Option } from 'commander'
import type { GatewayStatus } from '#shared/agents.ts'
import { describeProblem, GatehouseError, unwrap } from '#shared/errors.ts'
import { plural } from '#shared/text.ts'
import { reachHost } from '../../host/control/client.ts'
import { HostServer } from '../../host/control/host-server.ts'
import { ProcessLedger } from '../../mcp/process-ledger.ts'
import { findHomes } from '../../storage/homes.ts'
import { portNumber } from '../options.ts'
import type { Session } from '../session.ts'
import { tell } from '../terminal.ts'

function describeGateway({ url, tokenFile, problem }: GatewayStatus): string[] {
  return [
    ...(url ? [`The gateway is at ${url}. Send it the \`token\` in ${tokenFile} as a bearer token.`] : []),
    ...(problem ? [describeProblem(problem)] : []),
  ]
}

export function addHostVerbs(program: Command, session: Session): void {
  program
    .command('serve')
    .description('run the host in the foreground, without a window')
    .option(
      '--port <port>',
      "the gateway's HTTP port on 127.0.0.1 (default: the last one, or any free)",
      portNumber,
    )
    .addOption(new Option('--until-idle').hideHelp())
    .action(async ({ port, untilIdle }: { port?: number; untilIdle?: boolean }) => {
      const kind = untilIdle ? 'transient' : 'headless'
      const claiming = session.hostOptions().then((options) =>
        // A host that an agent starts has no folder of its own.
        HostServer.claim({ ...options, project: untilIdle ? undefined : options.project, kind, port }),
      )
      const stop = (): void => void Promise.allSettled([claiming.then((hostServer) => hostServer.stop())])
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop)
      const { host, ended } = await claiming
      process.once('exit', () => host.services.ledger.killAll())

      let reported: string[] = []
      const report = (): void => {
        const problems = host.workspace.status.problems.map(
          (problem) => `Warning: ${describeProblem(problem)}`,
        )
        tell(problems.filter((problem) => !reported.includes(problem)))
        reported = problems
      }
      report()
      host.feed.subscribe(report)
      const servers = host.scopes.own.instances().filter(({ launchSpec }) => launchSpec).length
      const gateway = host.gateway.status()
      session.done({ pid: process.pid, servers, url: gateway.url, tokenFile: gateway.tokenFile }, [
        `Gatehouse is running, with ${plural(servers, 'server')}. Stop it with Ctrl+C.`,
        ...describeGateway(gateway),
      ])
      await ended
    })

  program
    .command('gateway')
    .description("print the address of the running host's HTTP gateway")
    .action(async () => {
      const running = await reachHost(await findHomes(process.env))
      if (!running)
        throw new GatehouseError('host', 'No host is running.', 'Open the app, or run `gatehouse serve`.')
      const status = unwrap(await running.bridge.start('gateway.status', {}).outcome.finally(running.close))
      session.done(status, describeGateway(status))
    })

  program
    .command('stop')
    .description('stop the host and its servers')
    .action(async () => {
      const homes = await findHomes(process.env)
      const running = await reachHost(homes)
      // Every version understands this request, so that an old host can always be stopped.
      running?.bridge.start('host.stop', {})
      await running?.closed
      await new ProcessLedger(homes).endLeftovers()
      session.done({ stopped: running !== undefined }, running ? 'Stopped.' : 'No host is running.')
    })
}
