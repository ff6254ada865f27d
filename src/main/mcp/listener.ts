import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { GatehouseError, rewrittenError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isLoopback } from '../config/server-definition.ts'
import { throwIfCancelled } from '../storage/task.ts'
import { explainEnding, tellingLine } from './diagnosis.ts'
import type { Launch } from './launch.ts'
import type { LinkEvents } from './link.ts'
import type { ProcessLedger } from './process-ledger.ts'
import type { ServerLog } from './server-log.ts'
import { StdioTransport } from './stdio-transport.ts'

const pollMs = 25
const keptLines = 30

interface Listening {
  log: ServerLog
  events: Pick<LinkEvents, 'onClosed'>
  signal: AbortSignal
  timeoutMs: number
}

/** Starts a command that is reached over HTTP, and waits until its port is open. Returns the way to stop it. */
export async function startListener(
  { name, target, listener }: Launch,
  ledger: ProcessLedger,
  { log, events, signal, timeoutMs }: Listening,
): Promise<(() => Promise<void>) | undefined> {
  if (!listener || target.transport !== 'http') return undefined
  const { url } = target
  const { host } = url
  if (!isLoopback(url.hostname))
    throw new GatehouseError(
      'usage',
      msg('`{name}` is started here, but {host} is not this computer.', { name, host }),
    )
  // Whatever listens there already would get the calls and the headers.
  if (await isOpen(url))
    throw new GatehouseError(
      'unreachable',
      msg('`{name}` could not start: another program listens at {host}.', { name, host }),
      'Stop that program, or choose another port.',
    )
  const output: string[] = []
  const child = new StdioTransport(listener, ledger, (stream, text) => {
    if (output.push(log.mask(text).slice(0, 500)) > keptLines) output.shift()
    log.add(stream, text)
  })
  const whyEnded = (): GatehouseError | undefined => {
    const cause = child.ending && explainEnding(name, listener, child.ending, tellingLine(output))
    return cause && rewrittenError(cause, (text) => log.mask(text))
  }
  try {
    await child.start()
    for (const deadline = performance.now() + timeoutMs; !(await isOpen(url)); await sleep(pollMs)) {
      throwIfCancelled(signal)
      const ended = whyEnded()
      if (ended) throw ended
      if (performance.now() > deadline)
        throw new GatehouseError(
          'timeout',
          msg('`{name}` did not listen at {host} within {seconds} s.', {
            name,
            host,
            seconds: timeoutMs / 1000,
          }),
          'Read its log. If it is only slow to start, raise `startup_timeout_sec`.',
        )
    }
  } catch (error) {
    await child.close()
    throw error
  }
  child.onclose = () => {
    const ended = whyEnded()
    if (ended) events.onClosed(ended)
  }
  return () => child.close()
}

function isOpen({ hostname, port, protocol }: URL): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || (protocol === 'https:' ? 443 : 80),
    })
    socket.once('connect', () => (socket.destroy(), resolve(true))).once('error', () => resolve(false))
  })
}
