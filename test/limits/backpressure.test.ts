import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { expect, it, onTestFinished, vi } from 'vitest'
import { Outbox } from '#main/gateway/outbox.ts'
import { Pacer } from '#main/gateway/pacer.ts'
import { joinGateway, textOf, ways } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { until } from '../support/sandbox.ts'
import { rawClient, withNoisyServer } from './raw-client.ts'

const pipe = { transport: 'stdio', era: 'legacy' } as const
const oneMebibyte = JSON.stringify({ text: 'x'.repeat(1024 * 1024) })

async function start(way: (typeof ways)[number] = pipe) {
  const sandbox = createSandbox()
  return { sandbox, ...(await withNoisyServer(sandbox)), client: await rawClient(sandbox, way) }
}

it.each(ways.flatMap((way) => ['progress', 'message'].map((kind) => ({ ...way, kind }))))(
  'keeps the result but not the $kind flood for a $era client on $transport that stops reading',
  async ({ kind, ...way }) => {
    const { client, other, count } = await start(way)
    client.read(false)
    const id = client.call('flood', JSON.stringify({ kind, mebibytes: 64 }))
    await until(() => count('flooded'))
    expect(await other.call('echo')).toBe('echo')

    client.read(true)
    expect(textOf((await client.answer(id)).result)).toBe('done')
    expect(client.heard.notifications).toBeGreaterThan(0)
    // Of 1,024. The system's socket buffers hold some as well.
    expect(client.heard.notifications).toBeLessThan(512)
  },
)

it.each([pipe, { transport: 'http', era: 'legacy' } as const])(
  'starts no more calls for a client on $transport that leaves its results unread, and loses none',
  async (way) => {
    const { client, other, count } = await start(way)
    client.read(false)
    const ids = [client.call('large'), client.call('large'), client.call('large')]
    await until(() => count('large') === 3)
    // The server answers in order, so the results have reached the host once this has.
    await other.call('echo')
    const held = client.call('large')
    for (let round = 0; round < 10; round++) expect(await other.call('echo')).toBe('echo')
    expect(count('large')).toBe(3)

    client.read(true)
    for (const id of [...ids, held])
      expect(textOf((await client.answer(id)).result).length).toBe(16 * 1024 * 1024)
  },
)

it('starts a burst of slow requests in steps, and never one that was cancelled meanwhile', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const pacer = new Pacer()
  const work = vi.fn(() => new Promise(() => {}))
  const aborts = Array.from({ length: 40 }, () => new AbortController())
  void Promise.allSettled(aborts.map(({ signal }) => pacer.run(signal, work)))
  aborts.at(-1)!.abort()
  await vi.advanceTimersByTimeAsync(999)
  expect(work).toHaveBeenCalledTimes(32)
  await vi.advanceTimersByTimeAsync(1)
  expect(work).toHaveBeenCalledTimes(39)
})

it('answers every one of more requests than may be open, when they are sent at once', async () => {
  const { client } = await start()
  const ids = Array.from({ length: 5000 }, () => client.call('echo'))
  await until(() => ids.every((id) => client.answers.has(id)))
  expect(ids.filter((id) => client.answers.get(id).error)).toEqual([])
})

it.each([pipe, ...ways.slice(2)])(
  'refuses a $era client on $transport that floods with requests that stay open, and serves others',
  async (way) => {
    const { client, other, count } = await start(way)
    for (let sent = 0; sent < 60; sent++) client.call('wait', oneMebibyte)
    const refusal = await until(() => [...client.answers.values()].find(({ error }) => error))
    expect(refusal.error.message).toContain('limit of 2000 open requests, or 16 MiB')
    expect(await other.call('echo')).toBe('echo')
    expect(count('wait')).toBeLessThan(40)
  },
)

it('fails calls to a server that has stopped reading, instead of keeping them', async () => {
  const { sandbox, other } = await start()
  await other.call('deaf')
  const input = { text: 'x'.repeat(24 * 1024 * 1024) }
  const agents = await Promise.all(
    [1, 2, 3, 4].map(() => joinGateway(sandbox, { transport: 'http', server: 'noisy' })),
  )
  expect(await Promise.any(agents.map(({ call }) => call('echo', input)))).toContain(
    '64 MiB of its input unread',
  )
})

it('lets the host stop while a client is not reading', async () => {
  const { sandbox, host, client, count } = await start()
  client.read(false)
  client.call('flood', JSON.stringify({ kind: 'progress', mebibytes: 16 }))
  await until(() => count('flooded'))
  await sandbox.run('stop')
  expect((await host.ended).exitCode).toBe(0)
})

it('tells a client that was behind of each change once', async () => {
  const stream = new PassThrough()
  const outbox = new Outbox(stream)
  outbox.send(' '.repeat(5 * 1024 * 1024))
  for (let times = 0; times < 3; times++)
    outbox.send('changed', { jsonrpc: '2.0', method: 'notifications/tools/list_changed' })
  const read = text(stream)
  await until(() => outbox.backlog === 0)
  stream.end()
  expect((await read).trim()).toBe('changed')
})
