import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Client,
  type ClientCapabilities,
  type Prompt,
  type ProtocolError,
  type RequestMethod,
  type RequestOptions,
  type Resource,
  type ResourceTemplateType,
  type ResultTypeMap,
  type ServerCapabilities,
  specTypeSchemas,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client'
import { GatehouseError, hintOf, messageOf } from '#shared/errors.ts'
import { msg, rewrite, type Translatable, warningFields } from '#shared/i18n/translatable.ts'
import type { LogLine } from '#shared/servers.ts'
import type { JsonObject, ToolResult } from '#shared/tools.ts'
import type { Fetch } from '../auth/login.ts'
import { cancelled } from '../storage/task.ts'
import { addresseeOf, type Caller, relayedParams } from './callers.ts'
import { createClient, keepSubscribed, type ListKind } from './client.ts'
import { explainEnding, explainError, httpStatusOf, isAnswer, isTimeout, tellingLine } from './diagnosis.ts'
import { type Dialect, httpTransport, isModern } from './handshake.ts'
import type { Description } from './instance-state.ts'
import type { Launch } from './launch.ts'
import { isUnsupported, ServerRefusal, SessionExpired } from './link-errors.ts'
import type { ProcessLedger } from './process-ledger.ts'
import type { ServerLog } from './server-log.ts'
import { StdioTransport } from './stdio-transport.ts'
import { TolerantTransport } from './tolerant-transport.ts'

const keptOutputLines = 30
const farewellMs = 500

export interface LinkEvents {
  onClosed: (cause: GatehouseError) => void
  /** Something went wrong on the way, and the server may or may not still be there. */
  onDoubt: () => void
  onListChanged: (kind: ListKind) => void
  onResourceUpdated: (uri: string) => void
}

export interface LinkParts {
  ledger: ProcessLedger
  fetch: Fetch
  root: string | undefined
  log: ServerLog
  clientCapabilities: ClientCapabilities | undefined
}

export interface Lists {
  resources: Resource[]
  resourceTemplates: ResourceTemplateType[]
  prompts: Prompt[]
}

/** Tools are not among them: a call has rules of its own, and one path. */
export type PlainMethod = Extract<
  RequestMethod,
  | 'resources/list'
  | 'resources/templates/list'
  | 'resources/read'
  | 'prompts/list'
  | 'prompts/get'
  | 'completion/complete'
>

const listers: { [Kind in keyof Lists]: (client: Client, options: RequestOptions) => Promise<Lists[Kind]> } =
  {
    resources: async (client, options) => (await client.listResources(undefined, options)).resources,
    resourceTemplates: async (client, options) =>
      (await client.listResourceTemplates(undefined, options)).resourceTemplates,
    prompts: async (client, options) => (await client.listPrompts(undefined, options)).prompts,
  }

export interface Listing {
  tools: Tool[]
  warnings: Translatable[]
}

/** One client's connection to one server, from handshake to close. It never reconnects. */
export class Link {
  readonly launch: Launch
  readonly #client: Client
  readonly #transport: Transport
  readonly #tolerant: TolerantTransport
  readonly #log: ServerLog
  readonly #events: LinkEvents
  readonly #callers: Caller[] = []
  readonly #output: string[] = []
  readonly #closing = new AbortController()

  constructor(
    launch: Launch,
    dialect: Dialect,
    { ledger, fetch, root, log, clientCapabilities }: LinkParts,
    events: LinkEvents,
  ) {
    const { name, target } = launch
    this.launch = launch
    this.#log = log
    this.#events = events
    const record = (stream: LogLine['stream'], text: string): void => {
      if (stream === 'stderr' && this.#output.push(text) > keptOutputLines) this.#output.shift()
      log.add(stream, text)
    }
    this.#transport =
      target.transport === 'stdio'
        ? new StdioTransport(target, ledger, record)
        : httpTransport(target, dialect, fetch)
    this.#tolerant = new TolerantTransport(this.#transport)
    this.#client = createClient(dialect, {
      server: name,
      root,
      capabilities: clientCapabilities,
      addressee: () => addresseeOf(this.#callers),
      onResourceUpdated: events.onResourceUpdated,
      onListChanged: events.onListChanged,
      log: record,
    })
  }

  get busy(): boolean {
    return this.#callers.length > 0
  }

  get capabilities(): ServerCapabilities | undefined {
    return this.#client.getServerCapabilities()
  }

  /** Fails with the SDK's own error, from which the next dialect is chosen. */
  async connect(options: RequestOptions): Promise<void> {
    await this.#client.connect(this.#tolerant, options)
    this.#client.onclose = () => this.#events.onClosed(this.explain(new Error('Connection closed')))
    if (this.launch.target.transport === 'http') this.#client.onerror = () => this.#events.onDoubt()
    void keepSubscribed(this.#client, this.#closing.signal, () => this.#events.onListChanged('tools'))
  }

  describe({ tools, warnings }: Listing): Omit<Description, 'lists'> {
    const client = this.#client
    const [info, capabilities] = [client.getServerVersion(), this.capabilities]
    const unset = this.launch.unset.map((variable) =>
      msg('It reads `{variable}`, which is not set.', { variable }),
    )
    const instructions = client.getInstructions()
    const connection = {
      state: 'ready' as const,
      protocolVersion: client.getNegotiatedProtocolVersion() ?? '',
      implementation: info && `${info.name} ${info.version}`,
      instructions: instructions && this.#log.mask(instructions),
      offers: { resources: Boolean(capabilities?.resources), prompts: Boolean(capabilities?.prompts) },
      ...warningFields([...unset, ...warnings]),
    }
    return { connection, capabilities, tools }
  }

  async listTools(timeoutMs: number): Promise<Listing> {
    const { tools } = await this.#client
      .listTools(undefined, { timeout: timeoutMs, cacheMode: 'bypass' })
      .catch((error: unknown) => {
        if (isUnsupported(error)) return { tools: [] }
        throw error
      })
    const byName = new Map(tools.toReversed().map((tool) => [tool.name, tool]))
    return {
      tools: [...new Set(tools.map(({ name }) => name))].flatMap((name) => byName.get(name) ?? []),
      warnings: [...this.#tolerant.warnings.values()],
    }
  }

  /** Every page of it. A server may announce a kind of thing and still not know how to list it. */
  list<Kind extends keyof Lists>(kind: Kind, caller: Caller, timeoutMs: number): Promise<Lists[Kind]> {
    const uncached = { cacheMode: 'bypass' }
    return this.#send(caller, timeoutMs, (client, options) =>
      listers[kind](client, { ...options, ...uncached }).catch((error: unknown) => {
        if (isUnsupported(error)) return []
        throw error
      }),
    )
  }

  request<Method extends PlainMethod>(
    caller: Caller,
    timeoutMs: number,
    method: Method,
    params: JsonObject,
  ): Promise<ResultTypeMap[Method]> {
    return this.#send(caller, timeoutMs, (client, options, relayed) =>
      client.request({ method, params: { ...params, ...relayed } }, options),
    )
  }

  /** Sends one request, once. */
  async #send<T>(
    caller: Caller,
    timeoutMs: number,
    send: (client: Client, options: RequestOptions, relayed: JsonObject) => Promise<T>,
  ): Promise<T> {
    const { signal, progress, relay } = caller
    this.#callers.push(caller)
    try {
      const options: RequestOptions = {
        signal,
        timeout: timeoutMs,
        allowInputRequired: relay !== undefined,
        onprogress:
          relay?.onprogress ??
          (progress &&
            (({ progress: done, total, message = 'Working' }) =>
              progress({ message, fraction: total ? done / total : undefined }))),
      }
      return await send(this.#client, options, relay ? relayedParams(relay, isModern(this.#client)) : {})
    } catch (error) {
      if (signal?.aborted) throw cancelled()
      if (isAnswer(error)) throw new ServerRefusal(this.explain(error), error as ProtocolError)
      if (!isTimeout(error)) throw this.explain(error)
      throw new GatehouseError(
        'timeout',
        msg('`{name}` did not answer within {seconds} s.', {
          name: this.launch.name,
          seconds: timeoutMs / 1000,
        }),
        'Raise `tool_timeout_sec` if it needs longer.',
      )
    } finally {
      this.#callers.splice(this.#callers.indexOf(caller), 1)
    }
  }

  /** A result is passed on whole, even one that breaks the tool's own output schema. */
  callTool(caller: Caller, timeoutMs: number, tool: Tool, input: JsonObject): Promise<ToolResult> {
    return this.#send(caller, timeoutMs, (client, options, relayed) => {
      const params = { ...relayed, name: tool.name, arguments: input }
      if (isModern(client))
        return client.callTool(params, { ...options, toolDefinition: { ...tool, outputSchema: undefined } })
      // Given no schema, the SDK looks for one by a parse that fails, which is slow enough to show in every call.
      return client.request({ method: 'tools/call', params }, specTypeSchemas.CallToolResult, options)
    })
  }

  /** Any answer is a sign of life, even that the question is unknown. */
  async ping(signal: AbortSignal): Promise<void> {
    const client = this.#client
    await (isModern(client) ? client.discover({ signal }) : client.ping({ signal })).catch(
      (error: unknown) => {
        if (!isAnswer(error) && !isUnsupported(error) && httpStatusOf(error) !== 429)
          throw this.explain(error)
      },
    )
  }

  /** Returns the way to end the subscription. */
  async watchResource(uri: string): Promise<() => Promise<unknown>> {
    const client = this.#client
    if (isModern(client)) {
      const subscription = await client.listen({ resourceSubscriptions: [uri] })
      return () => subscription.close()
    }
    await client.subscribeResource({ uri })
    return () => client.unsubscribeResource({ uri })
  }

  explain(error: unknown): GatehouseError {
    const { name, target } = this.launch
    const status = httpStatusOf(error)
    // The protocol says 404. The SDK's own examples, and so many servers, say 400.
    if (this.#transport.sessionId && (status === 404 || (status === 400 && /session/i.test(String(error))))) {
      return new SessionExpired('unreachable', msg('`{name}` has forgotten our session.', { name }))
    }
    const ending = this.#transport instanceof StdioTransport ? this.#transport.ending : undefined
    const lastOutput = tellingLine(this.#output.map((line) => this.#log.mask(line).slice(0, 500)))
    const cause =
      ending && target.transport === 'stdio'
        ? explainEnding(name, target, ending, lastOutput)
        : explainError(this.launch, error)
    const masked = rewrite(messageOf(cause), (text) => this.#log.mask(text))
    return new GatehouseError(cause.code, masked, hintOf(cause))
  }

  /** Resolves once the server's processes are gone. */
  async close(): Promise<void> {
    this.#client.onclose = undefined
    this.#client.onerror = undefined
    this.#closing.abort()
    if (this.#transport instanceof StreamableHTTPClientTransport && this.#transport.sessionId) {
      await Promise.race([
        Promise.allSettled([this.#transport.terminateSession()]),
        sleep(farewellMs, undefined, { ref: false }),
      ])
    }
    await Promise.allSettled([this.#client.close(), this.#transport.close()])
  }
}
