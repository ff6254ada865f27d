import type { Socket } from 'node:net'
import { z } from 'zod'
import { toolModeSchema } from '#shared/agents.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { readLines } from '../storage/lines.ts'
import { parseJsonToLimit } from '../storage/nesting.ts'
import { appVersion } from '../storage/version.ts'
import type { GatewayClient } from './client.ts'
import { type Address, maxMessageLength, pipeProtocol, type Welcome } from './wire.ts'

const helloSchema = z.object({
  protocol: z.literal(pipeProtocol),
  server: z.string().optional(),
  plugin: z.string().optional(),
  tools: toolModeSchema,
  agent: z.string().optional(),
  profile: z.string().optional(),
  folder: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  startedAt: z.number().optional(),
})

/** Takes in one `gatehouse connect`. This socket speaks MCP alone, so nothing on it can grant trust. */
export function admitPipe(socket: Socket, openClient: (address: Address) => Promise<GatewayClient>): void {
  let receive = (line: string): void => {
    receive = () => void socket.destroy()
    void attempt(() => welcome(line)).then((outcome) => {
      if (outcome.ok) socket.write(`${JSON.stringify({ scoped: true, profiled: true } satisfies Welcome)}\n`)
      else socket.end(`${JSON.stringify({ problem: outcome.problem } satisfies Welcome)}\n`)
    })
  }
  async function welcome(line: string): Promise<void> {
    const { data: address } = helloSchema.safeParse(parseJsonToLimit(line))
    if (!address)
      throw new GatehouseError(
        'host',
        msg('The running host is another version of Gatehouse ({appVersion}).', { appVersion }),
        'Run `gatehouse stop`, and try again.',
      )
    // The server half of the SDK is loaded only once there is someone to serve.
    const { PipeSession } = await import('./pipe-session.ts')
    const session = new PipeSession(socket, await openClient(address))
    receive = (next) => session.receive(next)
  }
  socket.on('error', () => socket.destroy())
  readLines(socket, maxMessageLength, (line, cut) => (cut ? socket.destroy() : receive(line)))
}
