import { spawn } from 'node:child_process'
import { connect, type Socket } from 'node:net'
import { dirname, join } from 'node:path'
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
import { makeFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { cliScript } from '../storage/installation.ts'
import { readLines } from '../storage/lines.ts'
import { meansNobodyListens, socketAddress } from '../storage/sockets.ts'
import type { Message } from './message.ts'

const pollMs = 25
/** Many may wait at once, and must leave the processors to the host. */
const waitingPollMs = 100

/** Opens one endpoint at whichever host is running. */
export class HostFinder {
  readonly #homes: Homes
  readonly #address: Address & { folder: string }

  readonly #stopOlderHost: () => Promise<boolean>

  /** `stopOlderHost` says whether it could. */
  constructor(homes: Homes, address: Address & { folder: string }, stopOlderHost: () => Promise<boolean>) {
    this.#stopOlderHost = stopOlderHost
    this.#homes = homes
    this.#address = address
  }

  /** Resolves with nothing if no host takes us in. `onLine` hears what follows the welcome. */
  async find(onLine: (line: string) => void): Promise<Socket | undefined> {
    const socket = connect(await socketAddress(this.#homes, 'gateway'))
    const hello: Hello = { ...this.#address, protocol: pipeProtocol, startedAt: performance.timeOrigin }
    socket.write(`${JSON.stringify(hello)}\n`)
    return new Promise((resolve, reject) => {
      let hear = (line: string): void => {
        hear = onLine
        const { problem, scoped, profiled, method } = JSON.parse(line) as Welcome & Message
        if (problem) reject(GatehouseError.from(problem))
        else if (method === leavingMethod) socket.destroy()
        else if (this.#address.profile === undefined ? scoped : profiled) resolve(socket)
        else this.#leaveOlderHost(socket).then(resolve, reject)
      }
      socket.on('error', (error) => meansNobodyListens(error) || reject(error))
      socket.once('close', () => resolve(undefined))
      readLines(socket, maxMessageLength, (line, cut) => (cut ? socket.destroy() : hear(line)))
    })
  }

  /** Of all the clients that arrive together, the one that gets the lock starts a host, and the others wait for it. */
  async findOrStart(onLine: (line: string) => void): Promise<Socket> {
    const lockFile = join(this.#homes.gatehouse, 'run', 'starting')
    for (;;) {
      const running = await this.find(onLine)
      if (running) return running
      await makeFolder(dirname(lockFile))
      const { tryLock } = await import('../storage/lock.ts')
      const release = await tryLock(lockFile)
      try {
        if (release) return (await this.find(onLine)) ?? (await this.#start(onLine))
      } finally {
        await release?.()
      }
      await sleep(waitingPollMs)
    }
  }

  /** Goes on with a host that cannot be stopped, unless that would give the client more than its profile. */
  async #leaveOlderHost(socket: Socket): Promise<Socket | undefined> {
    const stopped = await this.#stopOlderHost()
    if (!stopped && this.#address.profile === undefined) return socket
    socket.destroy()
    if (stopped) return undefined
    throw new GatehouseError(
      'host',
      'The running host is an older version of Gatehouse, which has no profiles.',
      'Run `gatehouse stop`, and try again.',
    )
  }

  async #start(onLine: (line: string) => void): Promise<Socket> {
    const { hostEnvironment } = await import('./host-environment.ts')
    // Detached, since it outlives us and the agent, which may end our whole process group.
    const child = spawn(process.execPath, [cliScript, 'serve', '--until-idle'], {
      cwd: this.#homes.user,
      env: await hostEnvironment(process.env, this.#homes, this.#address.folder),
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
      windowsHide: true,
    })
    let exitMessage: string | undefined
    child.once('error', (error) => (exitMessage = error.message))
    void Promise.allSettled([readAll(child.stderr).then((said) => (exitMessage ??= said.trim()))])
    try {
      for (;;) {
        const said = exitMessage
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
