import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import type { Fetch } from '../auth/login.ts'
import { errorCode, mebibyte } from '../storage/files.ts'
import { throwIfCancelled } from '../storage/task.ts'

interface Download {
  fetch: Fetch
  signal: AbortSignal
  mostBytes: number
  timeoutMs: number
  onProgress?: (fraction: number) => void
}

/** A body, whole. It fails as `unreachable` only where another try may help. */
export async function download(
  url: URL,
  { fetch, signal, mostBytes, timeoutMs, onProgress }: Download,
): Promise<Buffer> {
  const { host } = url
  const deadline = AbortSignal.timeout(timeoutMs)
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, deadline]) })
    const { ok, status, body, headers } = response
    if (!ok) {
      await body?.cancel()
      throw new GatehouseError(
        status >= 500 || status === 429 ? 'unreachable' : 'protocol',
        msg('{host} answered with HTTP {status}.', { host, status }),
      )
    }
    const chunks: Uint8Array[] = []
    const expected = Number(headers.get('content-length'))
    let size = 0
    for await (const chunk of body ?? []) {
      if ((size += chunk.length) > mostBytes)
        throw new GatehouseError(
          'too-large',
          msg('{host} sent more than the limit of {limit} MiB.', { host, limit: mostBytes / mebibyte }),
        )
      chunks.push(chunk)
      if (expected > 0) onProgress?.(size / expected)
    }
    return Buffer.concat(chunks)
  } catch (error) {
    throwIfCancelled(signal)
    if (error instanceof GatehouseError) throw error
    const hint = 'Check the address and your connection.'
    if (deadline.aborted) {
      const seconds = timeoutMs / 1000
      throw new GatehouseError('timeout', msg('{host} took more than {seconds} s.', { host, seconds }), hint)
    }
    const cause = causeOf(error)
    throw new GatehouseError('unreachable', msg('{host} cannot be reached: {cause}.', { host, cause }), hint)
  }
}

/** `fetch` says only that it failed. The system's code lies deeper. */
function causeOf(error: unknown): Translatable {
  if (error instanceof Error && error.cause) return causeOf(error.cause)
  return verbatim(String(errorCode(error) ?? (error instanceof Error ? error.message : error)))
}
