import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Authorizer } from '../auth/authorizer.ts'
import type { Fetch } from '../auth/login.ts'
import { checkSeal, watchSeal } from '../registry/seal.ts'
import type { LaunchSpec } from '../scope/server-spec.ts'
import { throwIfCancelled } from '../storage/task.ts'
import { isTimeout, explainUnwritable } from './diagnosis.ts'
import { type Dialect, firstDialect, nextDialect } from './handshake.ts'
import { type Launch, type LaunchParts, prepareLaunch, unsetVariables } from './launch.ts'
import { Link, type LinkEvents, type LinkParts, type Listing } from './link.ts'
import { startListener } from './listener.ts'
import type { ServerLog } from './server-log.ts'

export type DialParts = LaunchParts &
  Pick<LinkParts, 'ledger' | 'clock' | 'fetch'> & { authorizer: () => Promise<Authorizer> }

interface Dialing {
  name: string
  launch: LaunchSpec
  log: ServerLog
  events: LinkEvents
  /** Ends the attempt, and once connected the renewal of its token. */
  signal: AbortSignal
  /** The dialect that worked last time. */
  dialect: Dialect | undefined
}

export interface Dialed {
  link: Link
  listing: Listing
  dialect: Dialect
  /** Resolves once the server's processes are gone. */
  close: () => Promise<void>
}

/** Starts or reaches a server and lists its tools. When it fails, nothing of the attempt is left running. */
export async function dial(parts: DialParts, dialing: Dialing): Promise<Dialed> {
  const { name, launch: spec, log, events, signal } = dialing
  const launch = await prepareLaunch(name, spec, parts).catch((error: unknown) => {
    throw explainUnwritable(name, error) ?? error
  })
  log.conceal(launch.secrets)
  const stopListener = await startListener(launch, parts.ledger, {
    ...dialing,
    timeoutMs: spec.startupTimeoutMs,
  })
  const greeted = await greet(parts, dialing, launch).catch(async (error: unknown) => {
    await stopListener?.()
    throw error
  })
  const { install } = launch
  // A running program may still load a file that has changed since its start.
  if (install)
    watchSeal(install, signal, () => {
      checkSeal(install, name).catch((error: unknown) =>
        events.onClosed(GatehouseError.from(toProblem(error))),
      )
    })
  return { ...greeted, close: () => greeted.link.close().finally(stopListener) }
}

/** Tries each dialect that the server may speak. */
async function greet(parts: DialParts, dialing: Dialing, launch: Launch): Promise<Omit<Dialed, 'close'>> {
  const { name, launch: spec, log, events, signal } = dialing
  const { target } = launch
  const login = target.transport === 'http' ? target.login : undefined
  // The legacy SSE transport keeps only the text of what its fetch throws.
  let refusal: GatehouseError | undefined
  const authorized = login ? (await parts.authorizer()).fetchFor(login) : parts.fetch
  const fetch: Fetch = (url, init) =>
    authorized(url, init).catch((error: unknown) => {
      if (error instanceof GatehouseError) refusal = error
      throw error
    })

  const { root, clientCapabilities, startupTimeoutMs: timeout } = spec
  let first: GatehouseError | undefined
  let dialect = dialing.dialect ?? firstDialect(target.transport)
  for (;;) {
    throwIfCancelled(signal)
    const link = new Link(launch, dialect, { ...parts, fetch, log, root, clientCapabilities }, events)
    try {
      const listing = await within(timeout, signal, async () => {
        await link.connect({ timeout })
        return link.listTools(timeout)
      })
      if (login) void (await parts.authorizer()).keepFresh(login, signal)
      return { link, listing, dialect }
    } catch (error) {
      // A later dialect is only a guess, so its failure says less than the first.
      first ??= error === tooSlow || isTimeout(error) ? startupTimeout(name, timeout) : link.explain(error)
      await link.close()
      const next = nextDialect(target.transport, dialect, error)
      if (!next) throw withUnsetVariables(refusal ?? first, launch)
      dialect = next
    }
  }
}

const tooSlow = new Error('The server took too long.')

/** Not every step of the SDK's handshake can be aborted, but all of them end once the link is closed. */
function within<T>(ms: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      clearTimeout(timer)
      reject(tooSlow)
    }
    const timer = setTimeout(giveUp, ms)
    signal.addEventListener('abort', giveUp, { once: true })
    void work()
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })
}

function startupTimeout(name: string, ms: number): GatehouseError {
  return new GatehouseError(
    'timeout',
    msg('`{name}` timed out: it was not ready within {seconds} s.', { name, seconds: ms / 1000 }),
    'Read its log. If it is only slow to start, raise `startup_timeout_sec`.',
  )
}

function withUnsetVariables(failure: GatehouseError, { unset }: Launch): GatehouseError {
  const unrelated =
    failure.code === 'tls' ||
    failure.code === 'unreachable' ||
    (failure.code === 'missing-command' && !failure.message.includes('$'))
  return unset.length === 0 || unrelated ? failure : unsetVariables(messageOf(failure), unset)
}
