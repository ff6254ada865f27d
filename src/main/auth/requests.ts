import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable, withoutNulls } from '../storage/documents.ts'
import { errorCode, mebibyte } from '../storage/files.ts'
import type { Fetch } from './login.ts'
import { withDeadline } from './waiting.ts'

const patienceMs = 20_000

/** Whether a status says "not now" rather than "no". */
export function isOutage({ status }: Response): boolean {
  return status >= 500 || status === 408 || status === 429
}

export function unreachable(url: string | URL, cause: Translatable): GatehouseError {
  return new GatehouseError(
    'unreachable',
    msg('{host} {cause}.', { host: new URL(url).host, cause }),
    'Try again in a moment.',
  )
}

/** Makes one request with a time limit, which also covers `read`. Every failure is a `GatehouseError`. */
export function request<T>(
  fetch: Fetch,
  url: string | URL,
  init: RequestInit | undefined,
  read: (response: Response) => T | Promise<T>,
): Promise<T> {
  const late = (): Error =>
    unreachable(url, msg('did not answer within {seconds} seconds', { seconds: patienceMs / 1000 }))
  return withDeadline(patienceMs, late, async (signal) => {
    try {
      return await read(await fetch(url, { ...init, redirect: 'manual', signal }))
    } catch (error) {
      if (error instanceof GatehouseError) throw error
      const code = errorCode(error instanceof Error ? (error.cause ?? error) : error)
      throw unreachable(
        url,
        typeof code === 'string'
          ? msg('could not be reached ({code})', { code })
          : msg('could not be reached'),
      )
    }
  })
}

/** A fetch for the SDK's OAuth helpers, which set no limit on time or size, and refuse `null` for an optional field. */
export function bounded(fetch: Fetch): Fetch {
  return (url, init) =>
    request(fetch, url, init, async ({ body, status, headers }) => {
      const chunks: Uint8Array[] = []
      let size = 0
      for await (const chunk of body ?? []) {
        size += chunk.length
        if (size > mebibyte) throw unreachable(url, msg('sent an answer of more than 1 MiB'))
        chunks.push(chunk)
      }
      return new Response(size > 0 ? await dropNullFields(Buffer.concat(chunks)) : null, { status, headers })
    })
}

async function dropNullFields(body: Uint8Array): Promise<string> {
  const text = new TextDecoder().decode(body)
  const parsed = await attempt((): unknown => JSON.parse(text))
  return parsed.ok && isTable(parsed.value) ? JSON.stringify(withoutNulls(parsed.value)) : text
}
