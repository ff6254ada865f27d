import { resumedMethod } from '../gateway/wire.ts'
import type { Id, Message, Request } from './message.ts'

const listenMethod = 'subscriptions/listen'
const replayId = 'gatehouse-replay-'

/** What an agent has set up with a host, so that the next host can be told the same. No call is ever kept. */
export class SessionMemory {
  readonly #settings = new Map<string, Request>()
  readonly #listens = new Map<Id, Request>()
  /** Acknowledgements that the agent has had already. */
  #repeats = 0

  /** Returns whether the request is one that stays open, and so carries over to the next host. */
  keepOpen(request: Request): boolean {
    if (request.method === listenMethod) this.#listens.set(request.id, request)
    return request.method === listenMethod
  }

  /** Returns whether such a request was open. */
  close(id: Id): boolean {
    return this.#listens.delete(id)
  }

  /** As much of a request as `granted` needs. The arguments of a call may be large. */
  essentials(request: Request): Request {
    return request.method === 'tools/call' ? { id: request.id, method: request.method } : request
  }

  granted(request: Request): void {
    const { method, params } = request
    if (method === 'initialize' || method === 'logging/setLevel') this.#settings.set(method, request)
    if (method === 'resources/subscribe') this.#settings.set(`uri ${params?.uri}`, request)
    if (method === 'resources/unsubscribe') this.#settings.delete(`uri ${params?.uri}`)
  }

  /** The answers to these are under ids that the agent never used, and go nowhere. */
  replay(): Message[] {
    this.#repeats = this.#listens.size
    const settings = [...this.#settings.values()].flatMap((request, index): Message[] => [
      { ...request, id: `${replayId}${index}` },
      ...(request.method === 'initialize' ? [{ method: 'notifications/initialized' }] : []),
    ])
    const messages = [...settings, ...this.#listens.values()]
    return messages.length > 0 ? [...messages, { method: resumedMethod }] : []
  }

  isRepeat({ method }: Message): boolean {
    return method === 'notifications/subscriptions/acknowledged' && this.#repeats-- > 0
  }
}
