import { attempt, GatehouseError, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { JsonObject } from '#shared/tools.ts'
import { isTable } from '../storage/documents.ts'
import type { Caller } from './callers.ts'
import { SessionExpired } from './link-errors.ts'
import type { Link } from './link.ts'
import { type RawRequest, withoutKeysInAnyCase } from './verbatim.ts'

const maxPages = 1000
const cancelWithinMs = 5000

/** The id of the task that a result announces, in the form of either era. */
export function createdTask(result: JsonObject): string | undefined {
  const task = result.resultType === 'task' ? result : result.task
  return isTable(task) && typeof task.taskId === 'string' ? task.taskId : undefined
}

export function noSuchTask(taskId: unknown): GatehouseError {
  return new GatehouseError('not-found', msg('There is no task `{taskId}`.', { taskId: String(taskId) }))
}

/** A server takes all of its callers for one client, so it is we who keep their tasks apart. */
export async function askAboutTasks(
  link: Link,
  caller: Caller,
  timeoutMs: number,
  { method, params = {} }: RawRequest,
): Promise<JsonObject> {
  if (method === 'tasks/list') return { tasks: await ownTasks(link, caller, timeoutMs) }
  const { taskId } = params
  if (!link.addressees.ownsTask(taskId, caller)) throw noSuchTask(taskId)
  return link.pass(caller, timeoutMs, {
    method,
    params: { ...withoutKeysInAnyCase(params, ['taskid']), taskId },
  })
}

/** Every page at once, since a cursor may name another caller's task. */
async function ownTasks(link: Link, caller: Caller, timeoutMs: number): Promise<unknown[]> {
  const own: unknown[] = []
  let cursor: unknown
  for (let page = 0; page === 0 || (typeof cursor === 'string' && page < maxPages); page++) {
    const { tasks, nextCursor } = await link.pass(caller, timeoutMs, {
      method: 'tasks/list',
      params: { cursor },
    })
    for (const task of Array.isArray(tasks) ? tasks : [])
      if (isTable(task) && link.addressees.ownsTask(task.taskId, caller)) own.push(task)
    cursor = nextCursor
  }
  return own
}

/** Waits for a task on behalf of a caller that knows nothing of tasks, and cancels it if the wait fails. */
export async function resultOfTask(
  link: Link,
  caller: Caller,
  timeoutMs: number,
  taskId: string,
): Promise<JsonObject> {
  try {
    return await link.pass(caller, timeoutMs, { method: 'tasks/result', params: { taskId } })
  } catch (error) {
    void attempt(() => link.pass({}, cancelWithinMs, { method: 'tasks/cancel', params: { taskId } }))
    // After `SessionExpired` a call is sent again, but this one has already run.
    throw error instanceof SessionExpired ? new GatehouseError(error.code, messageOf(error)) : error
  }
}
