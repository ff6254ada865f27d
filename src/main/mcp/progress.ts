import { approximate } from '#shared/exact-json.ts'
import type { JsonObject } from '#shared/tools.ts'
import { isTable } from '../storage/documents.ts'
import type { Caller } from './callers.ts'
import type { Cancel, Clock } from './clock.ts'
import { verbatim } from './verbatim.ts'

/** What passes a request's progress on to its caller, if that wants any. */
export function progressListener({ relay, progress }: Caller): ((progress: JsonObject) => void) | undefined {
  if (relay?.onprogress || !progress) return relay?.onprogress
  return (reported) => {
    const { progress: done, total, message } = approximate(reported)
    progress({
      message: typeof message === 'string' ? message : 'Working',
      fraction: typeof done === 'number' && typeof total === 'number' && total ? done / total : undefined,
    })
  }
}

/** The SDK also reports progress of its own, between the rounds of a request that asks questions. */
export function unwrapProgress(progress: JsonObject): JsonObject {
  return isTable(progress._meta) ? (progress._meta[verbatim] as JsonObject) : progress
}

/** A limit that progress does not restart. The SDK's own total timeout does not tell the server to stop. */
export function withTimeLimit(
  clock: Clock,
  ms: number,
  outer: AbortSignal | undefined,
): { signal: AbortSignal; release: Cancel } {
  const controller = new AbortController()
  const abort = (): void => controller.abort(outer?.reason)
  const cancelTimer = clock.after(ms, abort)
  outer?.addEventListener('abort', abort)
  if (outer?.aborted) abort()
  const release = (): void => {
    cancelTimer()
    outer?.removeEventListener('abort', abort)
  }
  return { signal: controller.signal, release }
}
