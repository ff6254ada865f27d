import { spawn } from 'node:child_process'
import { connect, type Socket } from 'node:net'
import { text as readAll } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import {
  type Address,
  type Hello,
  leavingMethod,
  maxMessageLength,
  pipeProtocol,
  type Welcome,
} from '../gateway/wire.ts'
import type { Homes } from '../storage/homes.ts'
import { cliScript } from '../storage/installation.ts'
import { readLines } from '../storage/lines.ts'
import { meansNobodyListens, socketAddress } from '../storage/sockets.ts'
import type { Message } from './message.ts'

const pollMs = 25

/** Opens one endpoint at whichever host is running. */
export class HostFinder {
  readonly #homes: Homes
  readonly #address: Address & { folder: string }

  constructor(homes: Homes, address: Address & { folder: string }) {
    this.#homes = homes
    this.#address = address
  }

  /** Resolves with nothing if no host takes us in. `onLine` hears what follows the welcome. */
  async find(onLine: (line: string) => void): Promise<Socket | undefined> {
    const socket = connect(await socketAddress(this.#homes, 'gateway'))
    socket.write(`${JSON.stringify({ ...this.#address, protocol: pipeProtocol } satisfies Hello)}\n`)
    return new Promise((resolve, reject) => {
      let hear = (line: string): void => {
        hear = onLine
        const { problem, method } = JSON.parse(line) as Welcome & Message
        if (problem) reject(GatehouseError.from(problem))
        else if (method === leavingMethod) socket.destroy()
        else resolve(socket)
      }
      socket.on('error', (error) => meansNobodyListens(error) || reject(error))
      socket.once('close', () => resolve(undefined))
      readLines(socket, maxMessageLength, (line, cut) => (cut ? socket.destroy() : hear(line)))
    })
  }

  /** Of several hosts that are started at once, one stays, and serves everyone. */
  async findOrStart(onLine: (line: string) => void): Promise<Socket> {
    const running = await this.find(onLine)
    if (running) return running
    // Detached, since it outlives us and the agent, which may end our whole process group.
    const child = spawn(
      process.execPath,
      [cliScript, 'serve', '--until-idle', '--project', this.#address.folder],
      {
        cwd: this.#homes.user,
        detached: true,
        stdio: ['ignore', 'ignore', 'pipe'],
        windowsHide: true,
      },
    )
    let farewell: string | undefined
    child.once('error', (error) => (farewell = error.message))
    void Promise.allSettled([readAll(child.stderr).then((said) => (farewell ??= said.trim()))])
    try {
      for (;;) {
        const said = farewell
        const socket = await this.find(onLine)
        if (socket) return socket
        if (said !== undefined)
          throw new GatehouseError(
            'host',
            msg('Gatehouse could not start its host. {said}', { said }),
            'Try `gatehouse serve`.',
          )
        await sleep(pollMs)
      }
    } finally {
      child.stderr.destroy()
      child.unref()
    }
  }
}
