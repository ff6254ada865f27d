import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import {
  Client,
  type ClientCapabilities,
  type CreateMessageResult,
  type ElicitRequest,
  type ElicitResult,
} from '@modelcontextprotocol/client'
import { attempt } from '#shared/errors.ts'
import type { Question } from '#shared/tools.ts'
import { appVersion } from '../storage/version.ts'
import type { Caller } from './callers.ts'
import type { Dialect } from './handshake.ts'

export type ListKind = 'tools' | 'resources' | 'prompts'

interface ClientHooks {
  server: string
  root: string | undefined
  /** Those of the one agent that this client serves, if it serves only one. */
  capabilities: ClientCapabilities | undefined
  /** Whose request the server is working on, where that can be told. */
  addressee: () => Caller | undefined
  onResourceUpdated: (uri: string) => void
  onListChanged: (kind: ListKind) => void
  log: (stream: 'server' | 'gatehouse', text: string) => void
}

/** An SDK client that answers what a server may ask of it. */
export function createClient(
  dialect: Dialect,
  { server, root, capabilities, addressee, onListChanged, onResourceUpdated, log }: ClientHooks,
): Client {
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
        roots: { listChanged: true },
        // Only an agent has a model, so a client that several share never offers sampling.
        ...(capabilities
          ? { elicitation: capabilities.elicitation, sampling: capabilities.sampling }
          : { elicitation: { form: { applyDefaults: true }, url: {} } }),
      },
      versionNegotiation: { mode: dialect === 'auto' ? 'auto' : 'legacy' },
      listChanged: { tools: watch('tools'), resources: watch('resources'), prompts: watch('prompts') },
      listMaxPages: 0,
      logger: { warn: note },
    },
  )
  client.setRequestHandler('roots/list', () => ({
    roots: root === undefined ? [] : [{ uri: pathToFileURL(root).href, name: basename(root) }],
  }))
  if (!capabilities || capabilities.elicitation) {
    client.setRequestHandler('elicitation/create', async (request) => {
      const { ask, relay } = addressee() ?? {}
      if (relay?.capabilities.elicitation) return (await relay.request(request)) as ElicitResult
      if (!ask) log('gatehouse', 'It asked a question that could not be put to anyone, and was declined.')
      return (await ask?.(toQuestion(server, request.params))) ?? { action: 'decline' }
    })
  }
  if (capabilities?.sampling) {
    client.setRequestHandler('sampling/createMessage', async (request) => {
      const relay = addressee()?.relay
      if (!relay) throw new Error('Sampling is possible only while a request is being answered.')
      return (await relay.request(request)) as CreateMessageResult
    })
  }
  client.setNotificationHandler('notifications/message', ({ params }) => {
    const { level, data } = params
    log('server', `${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`)
    addressee()?.relay?.log(params)
  })
  client.setNotificationHandler('notifications/resources/updated', ({ params }) =>
    onResourceUpdated(params.uri),
  )
  // Some servers announce a change without having said that they would.
  client.fallbackNotificationHandler = async ({ method }) => {
    if (method === 'notifications/tools/list_changed') onListChanged('tools')
  }
  return client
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
