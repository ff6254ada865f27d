import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Client,
  type ClientCapabilities,
  ProtocolError,
  ProtocolErrorCode,
  type RequestMethod,
  type RequestOptions,
  type ResultTypeMap,
  type ServerCapabilities,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client'
import { attempt, GatehouseError, rewrittenError } from '#shared/errors.ts'
import { approximate } from '#shared/exact-json.ts'
import { msg, type Translatable, warningFields } from '#shared/i18n/translatable.ts'
import type { LogLine } from '#shared/servers.ts'
import type { JsonObject } from '#shared/tools.ts'
import type { Fetch } from '../auth/login.ts'
import { isTable } from '../storage/documents.ts'
import { cancelled } from '../storage/task.ts'
import { Addressees, partyOf, relatedTask } from './addressees.ts'
import { type Caller, type Peer, relayedParams } from './callers.ts'
import { createClient, keepSubscribed, type ListKind } from './client.ts'
import type { Clock } from './clock.ts'
import { explainEnding, explainError, httpStatusOf, isAnswer, isTimeout, tellingLine } from './diagnosis.ts'
import { type Dialect, httpTransport, isModern } from './handshake.ts'
import type { Description } from './instance-state.ts'
import type { Launch } from './launch.ts'
import { isUnsupported, ServerRefusal, SessionExpired } from './link-errors.ts'
import { listers, type Lists } from './lists.ts'
import type { ProcessLedger } from './process-ledger.ts'
import { progressListener, unwrapProgress, withTimeLimit } from './progress.ts'
import type { ServerLog } from './server-log.ts'
import { StdioTransport } from './stdio-transport.ts'
import { createdTask, noSuchTask, resultOfTask } from './tasks.ts'
import { TolerantTransport } from './tolerant-transport.ts'
import { anyObject, type RawRequest, unwrapResult, verbatim } from './verbatim.ts'

const keptOutputLines = 30
const farewellMs = 500
const setLevelWithinMs = 5000
/** Progress restarts a request's timer, but not beyond this or its own timeout, whichever is longer. */
const longestRequestMs = 24 * 60 * 60_000

export interface LinkEvents {
  /** The agent that a per-client process serves. */
  owner: () => Peer | undefined
  onClosed: (cause: GatehouseError) => void
  /** Something went wrong on the way, and the server may or may not still be there. */
  onDoubt: () => void
  onListChanged: (kind: ListKind) => void
  onResourceUpdated: (uri: string) => void
}

export interface LinkParts {
  ledger: ProcessLedger
  clock: Clock
  fetch: Fetch
  root: string | undefined
  log: ServerLog
  clientCapabilities: ClientCapabilities | undefined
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

export interface Listing {
  tools: Tool[]
  warnings: Translatable[]
}

/** One client's connection to one server, from handshake to close. It never reconnects. */
export class Link {
  readonly launch: Launch
  readonly addressees: Addressees
  readonly #clock: Clock
  readonly #client: Client
  readonly #transport: Transport
  readonly #tolerant: TolerantTransport
  readonly #log: ServerLog
  readonly #events: LinkEvents
  readonly #output: string[] = []
  readonly #closing = new AbortController()
  #logLevel: string | undefined

  constructor(
    launch: Launch,
    dialect: Dialect,
    { ledger, clock, fetch, root, log, clientCapabilities }: LinkParts,
    events: LinkEvents,
  ) {
    const { name, target } = launch
    this.launch = launch
    this.addressees = new Addressees(events.owner)
    this.#clock = clock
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
    this.#tolerant.onTaskProgress = (taskId, progress) => this.addressees.reportProgress(taskId, progress)
    this.#client = createClient(dialect, {
      server: name,
      root,
      capabilities: clientCapabilities,
      addressees: this.addressees,
      onResourceUpdated: events.onResourceUpdated,
      onListChanged: events.onListChanged,
      log: record,
    })
  }

  get busy(): boolean {
    return this.addressees.busy
  }

  get capabilities(): ServerCapabilities | undefined {
    return this.#tolerant.capabilities ?? this.#client.getServerCapabilities()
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
    const byName = new Map(tools.toReversed().map((tool) => [tool.name, tool._meta?.[verbatim] as Tool]))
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

  /** For the window, which reads the result and so has it checked. */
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

  /** Sends a request as it is, and returns the result as it came. Tool calls go through `callTool`. */
  async pass(caller: Caller, timeoutMs: number, request: RawRequest): Promise<JsonObject> {
    const result = await this.#send(caller, timeoutMs, (client, options, relayed) =>
      client.request({ method: verbatim, params: { ...relayed, [verbatim]: request } }, anyObject, options),
    )
    return unwrapResult(result)
  }

  async notify(peer: Peer, notification: RawRequest): Promise<void> {
    this.serve(peer)
    await this.#client.notification(notification)
  }

  /** Notes that an agent uses this process, and asks the server for the log messages that it wants. */
  serve(peer: Peer): void {
    this.addressees.usedBy(peer)
    // A level holds for the whole process. A shared one sends everything, and the gateway filters for each client.
    const level = peer.logLevel && (this.#events.owner() ? peer.logLevel : 'debug')
    if (!level || level === this.#logLevel || isModern(this.#client) || !this.capabilities?.logging) return
    this.#logLevel = level
    const request = { method: 'logging/setLevel', params: { level } }
    void attempt(() => this.#client.request(request, anyObject, { timeout: setLevelWithinMs }))
  }

  /** A result is passed on whole, even one that breaks the tool's own output schema. */
  async callTool(
    caller: Caller,
    timeoutMs: number,
    tool: Tool,
    input: JsonObject | null | undefined,
  ): Promise<JsonObject> {
    if (!caller.relay) this.addressees.usedBy(undefined)
    const modern = isModern(this.#client)
    const asked = caller.relay?.callParams
    const onBehalf = !modern && !asked?.task && tool.execution?.taskSupport === 'required'
    const params = { name: tool.name, arguments: input, ...asked, ...(onBehalf && { task: {} }) }
    const request = { method: 'tools/call', params }
    const result = modern
      ? unwrapResult(
          await this.#send(caller, timeoutMs, (client, options, relayed) => {
            // From these the SDK makes the headers that repeat some of the arguments.
            const readable = { name: tool.name, arguments: approximate(input ?? undefined) }
            const wrapped = { ...relayed, ...readable, [verbatim]: request }
            return client.callTool(wrapped, {
              ...options,
              toolDefinition: { ...tool, outputSchema: undefined },
            })
          }),
        )
      : await this.pass(caller, timeoutMs, request)
    const taskId = modern || params.task ? createdTask(result) : undefined
    if (taskId === undefined) return result
    this.addressees.noteTask(taskId, caller)
    return onBehalf ? resultOfTask(this, caller, timeoutMs, taskId) : result
  }

  /** Sends one request, once. */
  async #send<T>(
    caller: Caller,
    timeoutMs: number,
    send: (client: Client, options: RequestOptions, relayed: JsonObject) => Promise<T>,
  ): Promise<T> {
    const { signal, relay } = caller
    const taskId = relay && relatedTask({ _meta: relay.meta })
    if (taskId !== undefined && !this.addressees.ownsTask(taskId, caller)) throw noSuchTask(taskId)
    if (relay) this.serve(relay.peer)
    const leave = this.addressees.enter(caller)
    const report = progressListener(caller)
    const capMs = Math.max(timeoutMs, longestRequestMs)
    const cap = report && withTimeLimit(this.#clock, capMs, signal)
    try {
      const options: RequestOptions = {
        signal: cap?.signal ?? signal,
        timeout: timeoutMs,
        resetTimeoutOnProgress: true,
        allowInputRequired: relay !== undefined,
        onprogress: report && ((progress) => report(unwrapProgress(progress))),
      }
      return await send(this.#client, options, relay ? relayedParams(relay, isModern(this.#client)) : {})
    } catch (error) {
      if (signal?.aborted) throw cancelled()
      if (isAnswer(error)) throw this.#refusal(error as ProtocolError, caller)
      // This is how a stateless server says over HTTP that it has no such method.
      if (isModern(this.#client) && httpStatusOf(error) === 404 && isUnsupported(error))
        throw this.#refusal(new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found'), caller)
      if (!isTimeout(error)) throw this.explain(error)
      throw new GatehouseError(
        'timeout',
        msg('`{name}` did not answer within {seconds} s.', {
          name: this.launch.name,
          seconds: (cap?.signal.aborted ? capMs : timeoutMs) / 1000,
        }),
        'Raise `tool_timeout_sec` if it needs longer.',
      )
    } finally {
      cap?.release()
      leave()
    }
  }

  #refusal(answer: ProtocolError, caller: Caller): ServerRefusal {
    const elicitations = isTable(answer.data) && answer.data.elicitations
    for (const params of Array.isArray(elicitations) ? elicitations : [])
      this.addressees.noteElicitation(params, partyOf(caller))
    return new ServerRefusal(this.explain(answer), answer)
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

  /** A tool's own report of failure may name a path that its sandbox has refused. */
  noteFailure({ content }: JsonObject): void {
    const lease = this.#transport instanceof StdioTransport ? this.#transport.lease : undefined
    for (const part of lease && Array.isArray(content) ? content : [])
      if (isTable(part) && typeof part.text === 'string') lease?.noteError(part.text)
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
    return rewrittenError(cause, (text) => this.#log.mask(text))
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
