import {
  isSpecType,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client'
import { approximate } from '#shared/exact-json.ts'
import { inEnglish, msg, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { screenDepth } from './deep-messages.ts'
import { mendEnvelope, withoutNulls } from './envelope.ts'
import { unpack } from './exact-fetch.ts'
import { StdioTransport } from './stdio-transport.ts'
import { TaskProgress } from './task-progress.ts'
import { createdTask } from './tasks.ts'
import { type RawRequest, verbatim, wrapResult } from './verbatim.ts'

const maxPages = 1000
const maxTools = 10_000
export const streamEnded = 'The connection ended before the answer came'

/**
 * The SDK rejects a whole list for one bad tool or a cursor that loops, and waits out the timeout of a request
 * whose stream has ended. This mends such answers before it sees them, and keeps from it what is passed on verbatim.
 */
export class TolerantTransport implements Transport {
  onclose: Transport['onclose']
  onerror: Transport['onerror']
  onmessage: Transport['onmessage']
  /** For progress that no running request is waiting for. */
  onTaskProgress: ((taskId: string, progress: Table) => void) | undefined
  /** What was wrong with the last list of tools. */
  readonly warnings = new Map<string, Translatable>()
  /** As the server declared them, with those that the SDK does not know. */
  capabilities: Table | undefined

  readonly #inner: Transport
  readonly #pending = new Map<RequestId, { method: string; modern: boolean; wrapped: boolean }>()
  readonly #justChanged = new Set<string>()
  readonly #cursors = new Map<string, Set<string>>()
  readonly #taskProgress = new TaskProgress()
  #toolsListed = 0

  constructor(inner: Transport) {
    this.#inner = inner
    inner.onclose = () => this.onclose?.()
    inner.onerror = (error) => this.onerror?.(error)
    inner.onmessage = (message, extra) => {
      const { deliver, reply } = screenDepth(inner instanceof StdioTransport ? message : unpack(message))
      if (reply) void Promise.allSettled([inner.send(reply)])
      if (!deliver || this.#isRepeat(deliver)) return
      if ('method' in deliver && deliver.method === 'notifications/progress')
        this.#progress(mendEnvelope(deliver).params)
      else this.onmessage?.(mendEnvelope(this.#mend(deliver)), extra)
    }
  }

  get hasPerRequestStream(): boolean | undefined {
    return this.#inner.hasPerRequestStream
  }

  get sessionId(): string | undefined {
    return this.#inner.sessionId
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion?.(version)
  }

  start(): Promise<void> {
    return this.#inner.start()
  }

  close(): Promise<void> {
    return this.#inner.close()
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message) || !('id' in message) || options?.onRequestStreamEnd) {
      const cancelled = 'method' in message && message.method === 'notifications/cancelled'
      if (cancelled) this.#pending.delete(message.params?.requestId as RequestId)
      return this.#inner.send(message, options)
    }
    const wrapped = message.params?.[verbatim] !== undefined
    const request = wrapped ? unwrapRequest(message) : message
    const { id, method, params } = request
    this.#taskProgress.sent(request)
    if (!wrapped && method.endsWith('/list') && params?.cursor === undefined) this.#beginList(method)
    this.#pending.set(id, {
      method,
      wrapped,
      modern: params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined,
    })
    options?.requestSignal?.addEventListener('abort', () => this.#pending.delete(id))
    const onRequestStreamEnd = (): void => {
      if (this.#pending.delete(id))
        this.onmessage?.({ jsonrpc: '2.0', id, error: { code: -32000, message: streamEnded } })
    }
    await this.#inner.send(request, { ...options, onRequestStreamEnd }).catch((error: unknown) => {
      this.#pending.delete(id)
      throw error
    })
  }

  /** The SDK takes long over each message, and of the changes in one burst the first says all. */
  #isRepeat(message: JSONRPCMessage): boolean {
    if (!('method' in message) || 'id' in message || !String(message.method).endsWith('/list_changed'))
      return false
    if (this.#justChanged.has(message.method)) return true
    this.#justChanged.add(message.method)
    queueMicrotask(() => this.#justChanged.delete(message.method))
    return false
  }

  #progress({ progressToken, ...progress }: Table = {}): void {
    const token = approximate(progressToken) as RequestId
    const task = this.#taskProgress.find(token)
    if (task && !this.#pending.has(task.wait ?? '')) return this.onTaskProgress?.(task.taskId, progress)
    const params = { progressToken: task?.wait ?? token, progress: 0, _meta: { [verbatim]: progress } }
    this.onmessage?.({ jsonrpc: '2.0', method: 'notifications/progress', params })
  }

  #beginList(method: string): void {
    this.#cursors.set(method, new Set())
    if (method !== 'tools/list') return
    this.warnings.clear()
    this.#toolsListed = 0
  }

  #mend(received: JSONRPCMessage): JSONRPCMessage {
    if ('method' in received || received.id === undefined) return received
    const id = typeof received.id === 'string' ? approximate(received.id) : received.id
    const { method = '', modern, wrapped } = this.#pending.get(id) ?? {}
    this.#pending.delete(id)
    if (!('result' in received) || !isTable(received.result)) return { ...received, id }

    const { resultType, ...written } = received.result
    const answer = (result: Table): JSONRPCMessage => ({ jsonrpc: '2.0', id, result })
    if (modern && resultType === 'input_required') return answer(received.result)
    if (wrapped) {
      const taskId = method === 'tools/call' ? createdTask(received.result) : undefined
      if (taskId !== undefined) this.#taskProgress.started(id, taskId)
      const whole = modern && resultType && resultType !== 'complete' ? received.result : written
      return answer({ resultType: 'complete', ...wrapResult(whole) })
    }
    const { tools, ...rest } = written
    const result: Table = { ...withoutNulls(approximate(rest)), ...(tools !== undefined && { tools }) }
    // The protocol takes a result without a type for a complete one. The SDK refuses it.
    if (modern) result.resultType = resultType ?? 'complete'
    if ((method === 'initialize' || method === 'server/discover') && isTable(written.capabilities))
      this.capabilities = withoutNulls(written.capabilities)
    const cursors = this.#cursors.get(method)
    return answer(cursors ? this.#mendPage(method, result, cursors) : result)
  }

  #mendPage(method: string, { nextCursor, ...result }: Table, cursors: Set<string>): Table {
    if (method === 'tools/list' && Array.isArray(result.tools)) {
      const room = Math.max(0, maxTools - this.#toolsListed)
      this.#toolsListed += result.tools.length
      result.tools = result.tools.slice(0, room).flatMap((tool) => this.#usable(tool))
      if (this.#toolsListed > maxTools) {
        this.#warn(
          msg('It lists more than {limit} tools, so reading stopped there.', {
            limit: maxTools.toLocaleString('en'),
          }),
        )
        return result
      }
    }
    if (typeof nextCursor !== 'string') return result
    if (cursors.has(nextCursor) || cursors.size + 1 >= maxPages) {
      const cause = cursors.has(nextCursor)
        ? msg('repeats a page')
        : msg('has more than {limit} pages', { limit: maxPages })
      if (method === 'tools/list')
        this.#warn(msg('Its list of tools {cause}, so reading stopped there.', { cause }))
      return result
    }
    cursors.add(nextCursor)
    return { ...result, nextCursor }
  }

  #warn(warning: Translatable): void {
    this.warnings.set(inEnglish(warning), warning)
  }

  #usable(written: unknown): Table[] {
    if (!isTable(written) || typeof written.name !== 'string' || written.name === '') {
      this.#warn(msg('A tool without a name was left out.'))
      return []
    }
    const { name, description, inputSchema = {}, _meta } = written
    const schema = isTable(inputSchema ?? {})
      ? { type: 'object', properties: {}, ...(inputSchema as Table) }
      : inputSchema
    const essentials = {
      name,
      inputSchema: schema,
      ...(typeof description === 'string' && { description }),
      ...(isTable(_meta) && { _meta }),
    }
    const tool = [{ ...withoutNulls(written), ...essentials }, essentials].find((candidate) =>
      isSpecType.Tool(candidate),
    )
    if (!tool)
      this.#warn(
        msg('The tool `{name}` was left out: its input schema does not describe an object.', { name }),
      )
    return tool ? [{ ...tool, _meta: { [verbatim]: tool } }] : []
  }
}

/** The SDK's own fields stay: the id, and `_meta` with its progress token. */
function unwrapRequest(message: JSONRPCRequest): JSONRPCRequest {
  const { [verbatim]: inner, ...added } = message.params ?? {}
  const { method, params } = inner as RawRequest
  const none = params === undefined && Object.keys(added).length === 0
  return { ...message, method, params: none ? undefined : { ...added, ...params } }
}
