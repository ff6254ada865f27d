import { connect } from 'node:net'
import { type Bridge, createBridge } from '#shared/bridge.ts'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { hostMessageSchema } from '#shared/messages.ts'
import type { Homes } from '../../storage/homes.ts'
import { readLines } from '../../storage/lines.ts'
import { meansNobodyListens, socketAddress } from '../../storage/sockets.ts'
import { controlProtocol, type Greeting, greetingSchema, maxControlLine } from './protocol.ts'

const greetingMs = 15_000

export interface RunningHost {
  greeting: Greeting
  bridge: Bridge
  closed: Promise<void>
  close: () => void
}

/** Connects to the host, if one is running. */
export async function reachHost(homes: Homes): Promise<RunningHost | undefined> {
  const socket = connect(await socketAddress(homes, 'host'))
  const { bridge, receive, close } = createBridge(
    (message) => void socket.write(`${JSON.stringify(message)}\n`),
  )
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()))
  void closed.then(() =>
    close(toProblem(new GatehouseError('host', 'The host stopped before it answered.', 'Try again.'))),
  )

  let greeting: Greeting | undefined
  return new Promise((resolve, reject) => {
    const silent = new GatehouseError(
      'host',
      'The running host does not answer.',
      'End its process, and try again.',
    )
    socket.setTimeout(greetingMs, () => socket.destroy(silent))
    socket.on('error', (error) => {
      if (!meansNobodyListens(error)) reject(error)
    })
    void closed.then(() => resolve(undefined))
    readLines(socket, maxControlLine, (line) => {
      try {
        if (greeting) return receive(hostMessageSchema.parse(JSON.parse(line)))
        greeting = greetingSchema.parse(JSON.parse(line))
        socket.setTimeout(0)
        resolve({ greeting, bridge, closed, close: () => socket.destroy() })
      } catch (error) {
        socket.destroy(
          new GatehouseError(
            'host',
            msg('The running host cannot be understood: {cause}', { cause: messageOf(toProblem(error)) }),
          ),
        )
      }
    })
  })
}

/**
 * The running host, if it is of our version. One of an earlier version that an agent started is stopped, since
 * its agents start the next one by themselves. Any other is the user's to stop.
 */
export async function reachCurrentHost(homes: Homes): Promise<RunningHost | undefined> {
  const running = await reachHost(homes)
  if (!running || running.greeting.protocol === controlProtocol) return running
  const { protocol, kind, version } = running.greeting
  if (protocol < controlProtocol && kind === 'transient') {
    running.bridge.start('host.stop', { afterCalls: true })
    await running.closed
    return undefined
  }
  running.close()
  throw new GatehouseError(
    'host',
    msg('The running host is another version of Gatehouse ({version}).', { version }),
    'Run `gatehouse stop`, and try again.',
  )
}
