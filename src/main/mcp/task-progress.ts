import type { JSONRPCRequest, RequestId } from '@modelcontextprotocol/client'
import { remember } from '#shared/collections.ts'

/** A task reports progress under the token of the call that started it, which the SDK forgets once that is answered. */
export class TaskProgress {
  /** By token, which is the id of the request. */
  readonly #tasks = new Map<RequestId, string>()
  readonly #waits = new Map<string, RequestId>()

  started(token: RequestId, taskId: string): void {
    remember(this.#tasks, token, taskId)
  }

  sent({ id, method, params }: JSONRPCRequest): void {
    if (method === 'tasks/result' && params?._meta?.progressToken !== undefined)
      remember(this.#waits, String(params.taskId), id)
  }

  /** The task that a token belongs to, and the last request that has waited for it and asked for progress. */
  find(token: RequestId): { taskId: string; wait: RequestId | undefined } | undefined {
    const taskId = this.#tasks.get(token)
    return taskId === undefined ? undefined : { taskId, wait: this.#waits.get(taskId) }
  }
}
