import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { createProblem, GatehouseError, type Problem, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Registry } from '#shared/packages.ts'
import type { Fetch } from '../auth/login.ts'
import { parseJson } from '../storage/documents.ts'
import { errorCode, mebibyte } from '../storage/files.ts'
import { progressOf, type Task, throwIfCancelled } from '../storage/task.ts'
import { type Row, toRow } from './copy.ts'
import { download } from './download.ts'
import { entrySchema } from './entry.ts'

const pageLimits = {
  pages: 2000,
  /** In a row, that bring nothing new. */
  idlePages: 20,
  pageBytes: 16 * mebibyte,
  totalBytes: 256 * mebibyte,
  pageMs: 20_000,
  totalMs: 30 * 60_000,
  retryDelaysMs: [300, 1500],
}
/** Allows for a registry whose clock is behind ours. */
const clockMarginMs = 60 * 60_000

const pageSchema = z.object({
  // An empty list is `null` in Go.
  servers: z.array(z.unknown()).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish() }).nullish(),
})

export interface Fetched {
  rows: Map<string, Row>
  unreadable: number
  /** Where the next update may start, if this one has no problem. */
  updatedSince: string | undefined
  /** Why it stopped early. The rows are then those of the pages before. */
  problem?: Problem
}

/** Reads all that has changed in a registry since its last whole reading. */
export async function fetchEntries(
  { url, updatedSince }: Pick<Registry, 'url' | 'updatedSince'>,
  fetch: Fetch,
  task: Task,
  otherLimits: Partial<typeof pageLimits> = {},
): Promise<Fetched> {
  const limits = { ...pageLimits, ...otherLimits }
  const started = Date.now()
  const rows = new Map<string, Row>()
  const cursors = new Set<string>()
  let [unreadable, bytes, idle, newest] = [0, 0, 0, 0]
  const stopped = (problem: Problem): Fetched => ({ rows, unreadable, updatedSince, problem })
  const address = new URL(`${url}/v0.1/servers?limit=100&version=latest`)
  const { host } = address
  if (updatedSince) address.searchParams.set('updated_since', updatedSince)

  for (;;) {
    let body: Buffer
    try {
      body = await fetchPage(address, fetch, task.signal, limits)
    } catch (error) {
      throwIfCancelled(task.signal)
      return stopped(toProblem(error))
    }
    const page = parsePage(body)
    if (!page)
      return stopped(
        createProblem('protocol', msg('{host} did not answer with a list of servers.', { host })),
      )
    const known = rows.size
    for (const item of page.servers ?? []) {
      const entry = entrySchema.safeParse(item).data
      if (!entry) unreadable++
      else if (entry.isLatest !== false) rows.set(entry.name, toRow(entry, item))
      newest = Math.max(newest, Date.parse(entry?.updatedAt ?? '') || 0)
    }
    task.progress(progressOf(msg('Read {count} [server|servers]', { count: rows.size })))

    const cursor = page.metadata?.nextCursor
    if (!cursor) break
    if (cursors.has(cursor))
      return stopped(createProblem('protocol', msg('{host} repeats a page of its list.', { host })))
    idle = rows.size > known ? 0 : idle + 1
    if (
      cursors.add(cursor).size >= limits.pages ||
      idle >= limits.idlePages ||
      (bytes += body.length) > limits.totalBytes ||
      Date.now() - started > limits.totalMs
    ) {
      // What it sent may be made up, and would make the copy grow at each update.
      if (idle < limits.idlePages) rows.clear()
      return stopped(createProblem('too-large', msg('The list of {host} does not end.', { host })))
    }
    address.searchParams.set('cursor', cursor)
  }
  // An entry on an early page may have changed while later ones were read, so never later than our start.
  const since = newest > 0 ? new Date(Math.min(newest, started - clockMarginMs)).toISOString() : updatedSince
  return { rows, unreadable, updatedSince: since }
}

async function fetchPage(
  address: URL,
  fetch: Fetch,
  signal: AbortSignal,
  { pageBytes, pageMs, retryDelaysMs }: typeof pageLimits,
): Promise<Buffer> {
  for (let tries = 0; ; tries++) {
    try {
      return await download(address, { fetch, signal, mostBytes: pageBytes, timeoutMs: pageMs })
    } catch (error) {
      if (errorCode(error) !== 'unreachable' || tries >= retryDelaysMs.length) throw error
      await sleep(retryDelaysMs[tries], undefined, { signal })
    }
  }
}

function parsePage(body: Buffer): z.infer<typeof pageSchema> | undefined {
  try {
    return pageSchema.safeParse(parseJson(new TextDecoder().decode(body), '')).data
  } catch (error) {
    if (error instanceof GatehouseError) return undefined
    throw error
  }
}
