import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { toolModeSchema } from '#shared/agents.ts'
import { attempt } from '#shared/errors.ts'
import { ownVariables } from '../../config/variables.ts'
import { HostFinder } from '../../connect/host-finder.ts'
import { Pipe } from '../../connect/pipe.ts'
import type { Address } from '../../gateway/wire.ts'
import { findHomes, type Homes } from '../../storage/homes.ts'
import type { GlobalOptions } from '../options.ts'

/** One that the user started is theirs to stop, and serves agents as it always did until then. */
async function stopOlderHost(homes: Homes): Promise<boolean> {
  const { reachCurrentHost } = await import('../../host/control/client.ts')
  const running = await attempt(() => reachCurrentHost(homes))
  if (running.ok) running.value?.close()
  return running.ok && running.value === undefined
}

export function addConnectVerb(program: Command): void {
  program
    .command('connect')
    .description('be an MCP server on stdio, for an agent to start; starts a host if none is running')
    .option('--server <id>', 'offer this one server, as it is')
    .option('--plugin <key>', "with --server: that plugin's server of this name; views say this")
    .addOption(
      new Option('--tools <mode>', 'offer search_tool and use_tool, or every tool by id')
        .choices(toolModeSchema.options)
        .default('search'),
    )
    .option('--agent <id>', 'the agent, which is then not offered servers that it loads by itself')
    .option(
      '--profile <name>',
      "offer only what this profile names, whatever the project's or the agent's is",
    )
    .action(async (address: Address) => {
      const folder = resolve(program.opts<GlobalOptions>().project ?? '.')
      const homes = await findHomes(process.env)
      const finder = new HostFinder(
        homes,
        {
          ...address,
          folder,
          env: ownVariables(process.env),
        },
        () => stopOlderHost(homes),
      )
      await new Pipe(finder, process.stdin, process.stdout).run()
    })
}
