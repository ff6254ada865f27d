import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { everything } from '../test/support/reference-servers.ts'
import { commandsOf, inSandbox, openHost } from './bench-host.ts'
import { type Figure, median, timedAsync } from './figure.ts'

const names = Array.from({ length: 10 }, (_, index) => `server-${index}`)
const rounds = 15

/** From nothing to ten tool lists. Ours includes reading the config. */
export function benchServers(): Promise<Figure[]> {
  return inSandbox(async (sandbox) => {
    sandbox.configure({ mcp_servers: Object.fromEntries(names.map((name) => [name, everything])) })

    async function supervised(): Promise<number> {
      const { result: host, milliseconds } = await timedAsync(async () => {
        const opened = await openHost(sandbox, 'persistent')
        await commandsOf(opened)('tools.discover', {})
        return opened
      })
      const ready = host.supervisor.all().filter(({ connection }) => connection.state === 'ready').length
      await host.stop()
      if (ready !== names.length) throw new Error(`Only ${ready} servers became ready.`)
      return milliseconds
    }

    async function bare(): Promise<number> {
      const clients = names.map((name) => new Client({ name, version: '1' }))
      const { milliseconds } = await timedAsync(() =>
        Promise.all(
          clients.map(async (client) => {
            await client.connect(
              new StdioClientTransport({ ...everything, env: sandbox.env, stderr: 'ignore' }),
            )
            await client.listTools()
          }),
        ),
      )
      await Promise.all(clients.map((client) => client.close()))
      return milliseconds
    }

    const pairs: [number, number][] = []
    for (let round = 0; round <= rounds; round++) pairs.push([await supervised(), await bare()])
    const warm = pairs.slice(1)
    return [
      {
        name: 'Ten servers ready (ms)',
        value: median(warm.map(([ours]) => ours)),
        baseline: median(warm.map(([, theirs]) => theirs)),
      },
      {
        name: 'The same, times ten bare SDK clients',
        value: median(warm.map(([ours, theirs]) => ours / theirs)),
        atMost: 1.15,
      },
    ]
  })
}
