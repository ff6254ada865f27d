import { connect } from 'node:net'
import type { Problem } from '#shared/errors.ts'
import type { HookSandboxRequest, SandboxEntry } from '#shared/rights.ts'
import type { Lease } from '../sandbox/confinement.ts'
import { appVersion } from '../storage/version.ts'

interface HostLine {
  version?: string
  value?: SandboxEntry
  problem?: Problem
}

/** A host that is stopping greets nobody. */
const greetingMs = 2000

/**
 * Has a running host prepare the sandbox, which is several times faster than starting a helper. Gives nothing if no
 * host of this version answers. It speaks the control protocol by hand, since the usual client loads libraries.
 */
export function leaseFromHost(address: string, request: HookSandboxRequest): Promise<Lease | undefined> {
  const socket = connect(address).setEncoding('utf8')
  let lastId = 0
  const call = (command: string, input: object): void =>
    void socket.write(`${JSON.stringify({ type: 'call', id: ++lastId, command, input })}\n`)
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()))
  const leaseOf = (entry: SandboxEntry): Lease => ({
    entry,
    lost: closed.then(() => 'Its sandbox has ended.'),
    noteError: (error) => call('host.noteRefusal', { error, steering: false }),
    noteSteering: () => call('host.noteRefusal', { error: '', steering: true }),
    release: () => new Promise((sent) => (socket.destroyed ? sent() : socket.end(sent))),
  })

  return new Promise((resolve, reject) => {
    let unread = ''
    socket.setTimeout(greetingMs, () => socket.destroy())
    socket.on('error', () => socket.destroy())
    void closed.then(() => resolve(undefined))
    call('host.leaseSandbox', request)
    socket.on('data', (text: string) => {
      const lines = (unread + text).split('\n')
      unread = lines.pop() ?? ''
      for (const { version, value, problem } of lines.map((line) => JSON.parse(line) as HostLine)) {
        if (version === appVersion) socket.setTimeout(0)
        else if (version !== undefined) return void socket.destroy()
        if (value) resolve(leaseOf(value))
        if (!problem) continue
        socket.destroy()
        reject(new Error([problem.message, problem.hint].filter(Boolean).join(' ')))
      }
    })
  })
}
