import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Bridge, createBridge } from '#shared/bridge.ts'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { hostMessageSchema } from '#shared/messages.ts'
import type { Homes } from '../../storage/homes.ts'
import { readLines } from '../../storage/lines.ts'
import { meansNobodyListens, socketAddress } from '../../storage/sockets.ts'
import { hostStopped } from '../../storage/task.ts'
import { controlProtocol, type Greeting, greetingSchema, maxControlLine } from './protocol.ts'

const greetingMs = 15_000
/** How long a host that is being replaced may go on with its calls, and then take to end its servers. */
const handOverMs = 10_000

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
  void closed.then(() => close(toProblem(hostStopped())))

  let greeting: Greeting | undefined
  return new Promise((resolve, reject) => {
    socket.setTimeout(greetingMs, () => socket.destroy(silence()))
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
    await takeOver(running)
    return undefined
  }
  running.close()
  throw new GatehouseError(
    'host',
    msg('The running host is another version of Gatehouse ({version}).', { version }),
    'Run `gatehouse stop`, and try again.',
  )
}

/** Stops a host once its running calls have ended. A call that goes on for too long is cut off. */
export async function takeOver({ bridge, closed, close }: RunningHost): Promise<void> {
  for (const afterCalls of [true, false]) {
    bridge.start('host.stop', { afterCalls })
    if (await Promise.race([closed.then(() => true), sleep(handOverMs, false, { ref: false })])) return
  }
  close()
  throw silence()
}

function silence(): GatehouseError {
  return new GatehouseError('host', 'The running host does not answer.', 'End its process, and try again.')
}
