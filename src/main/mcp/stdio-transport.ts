import { setTimeout as sleep } from 'node:timers/promises'
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client'
import { execa } from 'execa'
import { GatehouseError } from '#shared/errors.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { LogLine } from '#shared/servers.ts'
import { enter, type Lease } from '../sandbox/confinement.ts'
import { mebibyte } from '../storage/files.ts'
import { readLines } from '../storage/lines.ts'
import { parseExactToLimit } from '../storage/nesting.ts'
import { markVariable } from '../storage/process-tree.ts'
import { WriteQueue } from '../storage/write-queue.ts'
import type { StdioTarget } from './launch.ts'
import type { ProcessLedger } from './process-ledger.ts'
import { longestLogInput } from './server-log.ts'

export const maxMessageLength = 64 * mebibyte
const mostUnread = 64 * mebibyte
const politeMs = 500
const drainMs = 100

export type Ending =
  | { kind: 'not-started'; code: string | undefined }
  | { kind: 'exited'; exitCode: number | null; signal: string | null }
  | { kind: 'oversized' }
  | { kind: 'unprotected'; reason: string }

/** MCP over a child's stdin and stdout. Closing it ends the child and everything the child started. */
export class StdioTransport implements Transport {
  onclose: Transport['onclose']
  onerror: Transport['onerror']
  onmessage: Transport['onmessage']
  /** Set when the process ended without being asked to. */
  ending: Ending | undefined
  /** The sandbox that it runs in, if any. */
  lease: Lease | undefined

  readonly #target: StdioTarget
  readonly #ledger: ProcessLedger
  readonly #log: (stream: LogLine['stream'], text: string) => void
  #running: { stdin: WriteQueue; stop: () => Promise<void> } | undefined
  #closed: Promise<void> | undefined

  constructor(
    target: StdioTarget,
    ledger: ProcessLedger,
    log: (stream: LogLine['stream'], text: string) => void,
  ) {
    this.#target = target
    this.#ledger = ledger
    this.#log = log
  }

  async start(): Promise<void> {
    const lease = (this.lease = await this.#target.leaseSandbox?.())
    await this.#ledger.turn()
    if (this.#closed) {
      await lease?.release()
      throw new Error('The transport is closed.')
    }
    const { command, args, env, cwd } = lease ? enter(lease.entry, this.#target) : this.#target
    const { child, end } = this.#ledger.start((token) =>
      execa(command, args, {
        cwd,
        env: { ...env, [markVariable]: token },
        extendEnv: false,
        // A group of its own lets us end its children, and keeps a Ctrl+C in our terminal from reaching it.
        detached: process.platform !== 'win32',
        cleanup: false,
        buffer: false,
        reject: false,
      }),
    )
    const exited = new Promise<Ending>((resolve) => {
      // A grandchild can hold the pipes open, so the result, which waits for them, may never come.
      child.once('exit', (exitCode, signal) => resolve({ kind: 'exited', exitCode, signal }))
      void child.then(({ code }) => resolve({ kind: 'not-started', code }))
    })
    const stop = async (): Promise<void> => {
      child.stdin.end()
      await Promise.race([exited, sleep(politeMs, undefined, { ref: false })])
      await end()
      child.stdout.destroy()
      child.stderr.destroy()
      await lease?.release()
    }
    this.#running = { stdin: new WriteQueue(child.stdin), stop }

    readLines(child.stdout, maxMessageLength, (line, cut) =>
      cut ? this.#end({ kind: 'oversized' }) : this.#receive(line),
    )
    readLines(child.stderr, longestLogInput, (line) => {
      this.#log('stderr', line)
      lease?.noteError(line)
    })
    void lease?.lost.then((reason) => {
      if (!this.#closed) child.kill('SIGKILL')
      this.#end({ kind: 'unprotected', reason })
    })
    void exited.then(async (ending) => {
      // Its last words are the best clue to why it ended.
      await Promise.race([child, sleep(drainMs)])
      this.#end(ending)
    })
  }

  /** A write that fails means the process has gone, which `onclose` reports with a better cause. */
  async send(message: JSONRPCMessage): Promise<void> {
    const stdin = this.#running?.stdin
    if (stdin && stdin.backlog > mostUnread) {
      throw new GatehouseError(
        'unavailable',
        msg('The server has left more than {limit} MiB of its input unread, so this was not sent.', {
          limit: mostUnread / mebibyte,
        }),
        'Try again later, or restart it.',
      )
    }
    stdin?.write(`${stringifyExact(message)}\n`)
  }

  close(): Promise<void> {
    if (this.#closed) return this.#closed
    this.#closed = this.#running?.stop() ?? Promise.resolve()
    this.onclose?.()
    return this.#closed
  }

  #end(ending: Ending): void {
    if (this.#closed) return
    this.ending = ending
    void this.close()
  }

  #receive(line: string): void {
    const messages = parseMessages(line)
    if (messages.length === 0 && line.trim()) this.#log('stdout', line)
    for (const message of messages) if (!this.#closed) this.onmessage?.(message)
  }
}

/** Banners and stray prints are no messages. One revision of the protocol allows a batch. */
function parseMessages(line: string): JSONRPCMessage[] {
  try {
    const values = [parseExactToLimit(line)].flat() as (Partial<JSONRPCMessage> | null)[]
    return values.filter((value): value is JSONRPCMessage => value?.jsonrpc === '2.0')
  } catch {
    return []
  }
}
