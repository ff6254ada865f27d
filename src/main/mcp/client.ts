import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import {
  Client,
  type ClientCapabilities,
  type ElicitRequest,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/client'
import { attempt } from '#shared/errors.ts'
import { approximate, stringifyExact } from '#shared/exact-json.ts'
import type { JsonObject, Question } from '#shared/tools.ts'
import { appVersion } from '../storage/version.ts'
import { type Addressees, partyOf } from './addressees.ts'
import { withoutNulls } from './envelope.ts'
import type { Dialect } from './handshake.ts'
import type { RawRequest } from './verbatim.ts'

export type ListKind = 'tools' | 'resources' | 'prompts'

const rootsWithinMs = 5000
/** From a server, these would pass for the gateway's own. */
const reservedNotification = /^notifications\/(?:gatehouse|subscriptions)\//

interface ClientHooks {
  server: string
  root: string | undefined
  /** Those of the one agent that this client serves, if it serves only one. */
  capabilities: ClientCapabilities | undefined
  addressees: Addressees
  onResourceUpdated: (uri: string) => void
  onListChanged: (kind: ListKind) => void
  log: (stream: 'server' | 'gatehouse', text: string) => void
}

/** An SDK client that answers what a server may ask of it. */
export function createClient(dialect: Dialect, hooks: ClientHooks): Client {
  const { capabilities, onListChanged, log } = hooks
  const watch = (kind: ListKind): { autoRefresh: false; debounceMs: 0; onChanged: () => void } => ({
    autoRefresh: false,
    debounceMs: 0,
    onChanged: () => onListChanged(kind),
  })
  const note = (message: unknown): void => log('gatehouse', String(message))
  const client = new Client(
    { name: 'gatehouse', version: appVersion },
    {
      capabilities: {
        // Only an agent has a model, so a client that several share never offers sampling.
        ...(capabilities ?? { elicitation: { form: { applyDefaults: true }, url: {} } }),
        roots: { listChanged: true },
      },
      versionNegotiation: { mode: dialect === 'auto' ? 'auto' : 'legacy' },
      listChanged: { tools: watch('tools'), resources: watch('resources'), prompts: watch('prompts') },
      listMaxPages: 0,
      logger: { warn: note },
    },
  )
  answerRequests(client, hooks)
  passNotifications(client, hooks)
  return client
}

/** Middleware runs before the SDK's checks, so what is meant for an agent reaches it as it came. */
function answerRequests(client: Client, { server, root, capabilities, addressees, log }: ClientHooks): void {
  client.setRequestHandler('roots/list', () => ({
    roots: root === undefined ? [] : [{ uri: pathToFileURL(root).href, name: basename(root) }],
  }))
  // Roots hold for the whole process, and a server outside a trusted folder is told of none.
  if (capabilities?.roots && root !== undefined) {
    client.use('roots/list', async (request, context, next) => {
      const asked = await attempt(() => addressees.peerFor(undefined)?.request(bare(request), rootsWithinMs))
      return ((asked.ok && asked.value) || next(request, context)) as never
    })
  }

  if (!capabilities || capabilities.elicitation) {
    client.setRequestHandler('elicitation/create', async ({ params }) => {
      const ask = addressees.callerFor(params)?.ask
      if (!ask) log('gatehouse', 'It asked a question that could not be put to anyone, and was declined.')
      return (await ask?.(toQuestion(server, params))) ?? { action: 'decline' }
    })
    client.use('elicitation/create', (request, context, next) => {
      const { params } = request
      const caller = addressees.callerFor(params)
      const peer = caller ? undefined : addressees.peerFor(params)
      const channel = caller?.relay?.capabilities.elicitation ? caller.relay : peer
      if (!channel) return next(withoutNulls(approximate(request)), context)
      addressees.noteElicitation(params, caller ? partyOf(caller) : peer)
      return channel.request(bare(request)) as never
    })
  }

  client.fallbackRequestHandler = async (request) => {
    const sampling = request.method === 'sampling/createMessage'
    const relay = sampling ? addressees.callerFor(request.params)?.relay : undefined
    const channel = relay ?? addressees.channelFor(request.params)
    if (channel && (!sampling || capabilities?.sampling)) return channel.request(bare(request))
    throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found')
  }
}

function passNotifications(
  client: Client,
  { addressees, onListChanged, onResourceUpdated, log }: ClientHooks,
): void {
  let saidUndelivered = false
  client.setNotificationHandler('notifications/resources/updated', ({ params }) =>
    onResourceUpdated(params.uri),
  )
  client.fallbackNotificationHandler = async (received) => {
    const notification = bare(received)
    const { method, params = {} } = notification
    // Some servers announce a change without having said that they would.
    const [, list] = /^notifications\/(tools|resources|prompts)\/list_changed$/.exec(method) ?? []
    if (list) return onListChanged(list as ListKind)
    if (method === 'notifications/elicitation/complete')
      return addressees.takeElicitation(params)?.notify(notification)
    if (method === 'notifications/message') {
      const { level, data } = params
      log(
        'server',
        `${String(level)}: ${typeof approximate(data) === 'string' ? String(data) : stringifyExact(data)}`,
      )
      return (addressees.callerFor(params)?.relay ?? addressees.channelFor(params))?.notify(notification)
    }
    if (reservedNotification.test(method)) return
    const ofTask = method.startsWith('notifications/tasks')
    const channel = addressees.channelFor(params, ofTask ? String(params.taskId) : undefined)
    if (channel || ofTask || saidUndelivered || !addressees.shared) return channel?.notify(notification)
    saidUndelivered = true
    log(
      'gatehouse',
      `Its \`${method}\` was not passed on, since several clients use this process. Make the server per client.`,
    )
  }
}

function bare({ method, params }: { method: string; params?: object }): RawRequest {
  return { method, ...(params && { params: params as JsonObject }) }
}

function toQuestion(server: string, params: ElicitRequest['params']): Question {
  const { message } = params
  return params.mode === 'url'
    ? { mode: 'url', server, message, url: params.url }
    : { mode: 'form', server, message, schema: params.requestedSchema }
}

/** The stateless revision announces changes on a stream of its own, which proxies like to cut. */
export async function keepSubscribed(client: Client, signal: AbortSignal, onGap: () => void): Promise<void> {
  const first = client.autoOpenedSubscription
  if (!first) return
  let closed: Promise<unknown> = first.closed
  for (let delayMs = 500; ; delayMs = Math.min(delayMs * 2, 30_000)) {
    await closed
    await attempt(() => sleep(delayMs, undefined, { signal }))
    if (signal.aborted) return
    const renewed = await attempt(() => client.listen(first.honoredFilter))
    if (renewed.ok) closed = renewed.value.closed
    onGap()
  }
}
