import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { describe, expect, it, onTestFinished } from 'vitest'
import { relativePath } from '#main/manifest/relative-path.ts'
import { treeLimits } from '#main/manifest/tree.ts'
import { gitLocation } from '#main/marketplace/git-location.ts'
import { checkOut } from '#main/marketplace/git.ts'
import { limitedFetch } from '#main/mcp/limited-fetch.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox } from '../support/host.ts'

const mebibyte = 1024 * 1024
const task = { signal: new AbortController().signal, progress: () => {} }

/** A repository whose trees are written directly, so that what they stand for never exists on disk. */
function start({ filters = false } = {}) {
  const sandbox = createSandbox()
  const { folder, url, git } = createRepository(sandbox.path('source'), {})
  git('config', 'uploadpack.allowFilter', String(filters))
  const feed = (input: string | Buffer, ...args: string[]) =>
    execaSync('git', args, { cwd: folder, input }).stdout
  const file = (content: string | Buffer) => `100644 blob ${feed(content, 'hash-object', '-w', '--stdin')}`
  const tree = (entries: Record<string, string>) => {
    const lines = Object.entries(entries).map(([name, entry]) => `${entry}\t${name}\n`)
    return `040000 tree ${feed(lines.join(''), 'mktree')}`
  }
  const copies = (count: number, entry: string) =>
    tree(Object.fromEntries(Array.from({ length: count }, (_, at) => [`n${at}`, entry])))
  const nested = (levels: number, width: number, entry: string): string =>
    levels === 0 ? entry : nested(levels - 1, width, copies(width, entry))
  const publish = (root: string) =>
    git('update-ref', 'HEAD', git('commit-tree', '-m', 'Change', root.split(' ')[2]!))
  return { sandbox, url, file, tree, copies, nested, publish }
}

type Source = ReturnType<typeof start>

const shapes: [string, (source: Source) => string, string, string][] = [
  ['8 GiB', ({ copies, file }) => copies(1024, file(Buffer.alloc(8 * mebibyte))), '256 MiB', '1,024 MiB'],
  ['100,000 files', ({ nested, file }) => nested(5, 10, file('x')), '20,000 files', '80,000 files'],
  ['a billion empty folders', ({ nested, tree }) => nested(9, 10, tree({})), '20,000 files', '80,000 files'],
  ['deep folders', ({ nested, file }) => nested(50, 1, file('x')), 'folders 32 deep', 'folders 40 deep'],
]

describe.each(shapes)('a tiny repository of %s', (_shape, build, pluginLimit, marketplaceLimit) => {
  it('is refused as a plugin and as a marketplace, and leaves nothing behind', async () => {
    const source = start()
    const { sandbox, url } = source
    source.publish(build(source))
    expect((await sandbox.run('plugin', 'install', url)).stderr).toContain(
      `${url} is over the limit for a plugin: ${pluginLimit}`,
    )
    expect((await sandbox.run('marketplace', 'add', url)).stderr).toContain(
      `${url} is over the limit for a marketplace: ${marketplaceLimit}`,
    )
    expect(readdirSync(join(sandbox.gatehouse, 'scratch'))).toEqual([])
    expect(existsSync(join(sandbox.gatehouse, 'marketplaces'))).toBe(false)
  })

  it.each([true, false])('unpacks none of it, in or beside a subfolder (filters: %s)', async (filters) => {
    const source = start({ filters })
    const { sandbox, url, tree, file } = source
    source.publish(
      tree({ bad: build(source), good: tree({ inner: tree({ 'a.md': file('a') }) }), top: file('b') }),
    )
    const fetch = (subdir: string, into: string) =>
      checkOut(gitLocation({ url, subdir: relativePath(subdir) }), sandbox.path(into), sandbox.env, task)

    await expect(fetch('bad', 'refused')).rejects.toThrow(`over the limit for a plugin: ${pluginLimit}`)
    expect(readdirSync(sandbox.path('refused'))).toEqual(['.git'])
    await fetch('good/inner', 'fetched')
    expect(readdirSync(sandbox.path('fetched'))).toEqual(['good'])
    expect(sandbox.read('fetched/good/inner/a.md')).toBe('a')
  })
})

it("ends a remote server's message at the limit, but not a long stream of short ones", async () => {
  const server = createServer(({ url }, response) => {
    response.setHeader('content-type', url === '/json' ? 'application/json' : 'text/event-stream')
    response.end(`data: ${'x'.repeat(mebibyte)}${url === '/event' ? '\n' : '\n\n'}`.repeat(65))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const read = async (path: string) =>
    (await limitedFetch(fetch)(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`)).text()

  await expect(read('/json')).rejects.toThrow('over the limit of 64 MiB')
  await expect(read('/event')).rejects.toThrow('over the limit of 64 MiB')
  expect((await read('/events')).length).toBeGreaterThan(65 * mebibyte)
})

it('refuses one huge file without inflating it', async () => {
  const { sandbox, url, tree, file, publish } = start()
  publish(tree({ huge: file(Buffer.alloc(257 * mebibyte)) }))
  expect((await sandbox.run('marketplace', 'add', url)).stderr).toContain(
    'over the limit for one file: 256 MiB',
  )
})

it.each([undefined, 'inner'])('ends a download that passes the limit (subfolder: %s)', async (subdir) => {
  const { sandbox, url, tree, file, publish } = start({ filters: true })
  const noise = Array.from({ length: 5 }, (_, at) => [`n${at}`, file(randomBytes(4 * mebibyte))])
  // The server never finishes a large pack, so only a limit on the download itself can end the fetch.
  const most = 19 * mebibyte
  const serve = `"$@" > ../pack; head -c ${most} ../pack; while [ $(wc -c < ../pack) -gt ${most} ] && echo >&2; do sleep 0.1; done`
  sandbox.write(sandbox.home, {
    serve,
    '.gitconfig': `[uploadpack]\npackObjectsHook = sh ${sandbox.home}/serve\n[pack]\nwindow = 0\n`,
  })
  publish(tree({ inner: tree(Object.fromEntries(noise)) }))
  const location = gitLocation({ url, subdir: relativePath(subdir ?? '') })
  const limits = { ...treeLimits, bytes: mebibyte }
  await expect(checkOut(location, sandbox.path('into'), sandbox.env, task, limits)).rejects.toThrow(
    'over the limit for a plugin: 1 MiB',
  )
  expect(readdirSync(sandbox.path('into'))).toEqual(['.git'])
})
