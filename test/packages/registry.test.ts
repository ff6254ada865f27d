import { readdirSync, writeFileSync } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { fetchEntries } from '#main/registry/pages.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { startHttpServer } from '../support/http-server.ts'
import { entry, npmWay, startRegistry } from './registries.ts'

const many = (length: number) => Array.from({ length }, (_, at) => entry(`com.example/server-${at}`))
const later = { updatedAt: '2025-02-01T00:00:00Z' }
const page = (response: ServerResponse, servers: object[], nextCursor?: string) =>
  response.end(JSON.stringify({ servers, metadata: { nextCursor } }))

async function added(items: unknown[]) {
  const sandbox = createSandbox()
  const registry = await startRegistry(sandbox, items)
  const { run } = await startHost(sandbox)
  const status = await run('registries.add', { name: 'local', url: `${registry.url}/v0.1/servers` })
  const search = async (query = '') => (await run('registries.search', { query, limit: 1000 })).listings
  return {
    sandbox,
    registry,
    run,
    status,
    search,
    update: () => run('registries.update', { registry: 'local' }),
  }
}

describe('a registry’s copy', () => {
  it('is filled page by page past bad entries, then asks only for what is newer, and marks what is withdrawn', async () => {
    const { registry, status, search, update } = await added([null, { server: { name: 7 } }, ...many(250)])
    expect(status).toMatchObject({ entryCount: 250, unreadable: 2, problem: undefined })

    registry.items = [
      ...many(250).slice(2),
      entry('com.example/server-0', {}, { ...later, status: 'deleted' }),
      entry('com.example/server-1', {}, { ...later, status: 'deprecated' }),
      entry('com.example/new', {}, later),
    ]
    registry.requests.length = 0
    expect(await update()).toMatchObject({ entryCount: 251 })
    expect(registry.requests.map(({ search: query }) => decodeURIComponent(query))).toEqual([
      '?limit=100&version=latest&updated_since=2025-01-01T00:00:00.000Z',
    ])
    await registry.stop()
    expect((await search()).slice(-3).map(({ status: state }) => state)).toEqual([
      'active',
      'deleted',
      'deprecated',
    ])
  })

  it('puts a name before a mention, and a namespace that everyone has last', async () => {
    const { search } = await added([
      entry('io.github.ada/tides', { description: 'Tide tables.' }),
      entry('com.example/notes', { description: 'For GitHub.' }),
      entry('com.example/github-issues'),
      entry('com.example/github'),
    ])
    expect((await search('GitHub')).map(({ id }) => id.split('/')[1])).toEqual([
      'github',
      'github-issues',
      'notes',
      'tides',
    ])
  })

  it('keeps what it had when the registry fails, and says why', async () => {
    const { registry, search, update, status } = await added(many(3))
    let turn = 0
    const faults: [typeof registry.misbehave, string][] = [
      [(_url, response) => response.writeHead(403).end(), 'answered with HTTP 403'],
      [(_url, response) => response.end('<html>Sign in to the Wi-Fi'), 'did not answer with a list'],
      [(_url, response) => response.end('{"servers":7}'), 'did not answer with a list'],
      [(_url, response) => page(response, many(1), 'again'), 'repeats a page'],
      [(_url, response) => page(response, [], `${turn++}`), 'does not end'],
      [(_url, response) => response.end(Buffer.alloc(17 * 2 ** 20, ' ')), 'more than the limit of 16 MiB'],
    ]
    for (const [misbehave, message] of faults) {
      registry.misbehave = misbehave
      expect(await update()).toMatchObject({
        problem: { message: expect.stringContaining(message) },
        updatedSince: status.updatedSince,
      })
      expect(await search()).toHaveLength(3)
    }
    registry.misbehave = undefined
    expect((await update()).problem).toBeUndefined()
  })

  it('tries a page again, keeps the pages before one that stays broken, and fetches the rest later', async () => {
    const { registry, update } = await added([])
    registry.items = many(250)
    let failures = 1
    registry.misbehave = ({ searchParams }, response) =>
      searchParams.get('cursor') === '100'
        ? failures-- > 0 && response.writeHead(503).end()
        : searchParams.has('cursor') && response.end('{"servers":[')
    expect(await update()).toMatchObject({ entryCount: 200, problem: { code: 'protocol' } })
    registry.misbehave = undefined
    expect(await update()).toMatchObject({ entryCount: 250, problem: undefined })
  })

  it('gives up on a page that never ends, and keeps nothing of a list that never does', async () => {
    const registry = await startRegistry(createSandbox())
    const read = (limits: object) =>
      fetchEntries(registry, fetch, { signal: new AbortController().signal, progress: () => {} }, limits)
    registry.misbehave = (_url, response) => response.write('{"servers":[') || true
    expect((await read({ pageMs: 100 })).problem?.message).toContain('took more than 0.1 s')
    let turn = 0
    registry.misbehave = (_url, response) =>
      page(response, [entry(`com.example/made-up-${turn}`)], `${++turn}`)
    expect(await read({ pages: 30 })).toMatchObject({ rows: new Map(), problem: { code: 'too-large' } })
  })

  it('is fetched whole again once it is damaged', async () => {
    const { sandbox, search, update } = await added(many(3))
    const folder = join(sandbox.gatehouse, 'registries')
    writeFileSync(join(folder, readdirSync(folder)[0]!), '{"version":1}\n{"id":')
    await expect(search()).rejects.toThrow('is missing or damaged')
    await update()
    expect(await search()).toHaveLength(3)
  })
})

describe('the command line', () => {
  it('searches, shows and plans in the published shapes, with the registry down', async () => {
    const sandbox = createSandbox()
    const way = npmWay('tides', {
      packageArguments: [{ type: 'named', name: '--harbour', isRequired: true, format: 'string' }],
      environmentVariables: [
        { name: 'API_KEY', isRequired: true, isSecret: true },
        { name: 'UNITS', default: 'm' },
      ],
    })
    const description = 'Tides \u001B[2J\u202Eand more'
    const registry = await startRegistry(sandbox, [
      entry('com.example/tides', { description, packages: [way] }),
    ])
    expect((await sandbox.run('registry', 'list')).stdout).toContain(
      'registry add official https://registry.modelcontextprotocol.io',
    )
    await sandbox.json('registry', 'add', 'local', registry.url)
    await registry.stop()
    expect(await sandbox.run('registry', 'update')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/last good copy.*ECONNREFUSED/),
    })

    const inputs = [
      { key: 'harbour', required: true, secret: false },
      { key: 'API_KEY', required: true, secret: true },
      { key: 'UNITS', required: false, secret: false, default: 'm' },
    ]
    const shape = {
      id: 'com.example/tides',
      registry: 'local',
      version: '1.0.0',
      description,
      ways: [{ via: 'npm', inputs }],
    }
    const install = ['mcp', 'install', 'com.example/tides']
    const before = readdirSync(sandbox.home, { recursive: true })
    const [found, shown, text, planned, incomplete, misspelt] = await Promise.all([
      sandbox.json('registry', 'search'),
      sandbox.json('registry', 'show', 'com.example/tides'),
      sandbox.run('registry', 'show', 'com.example/tides'),
      sandbox.json(...install, '--dry-run', '--set', 'harbour=a b; $(c) $HOME', '--set', 'API_KEY=s3cret'),
      sandbox.run(...install, '--yes'),
      sandbox.run(...install, '--dry-run', '--set', 'harbor=a'),
    ])
    expect([found, shown]).toEqual([[shape], shape])
    expect(text.stdout).toMatch(/Publisher +com\.example/)
    expect(['\u001B', '\u202E'].filter((character) => text.stdout.includes(character))).toEqual([])
    expect(planned).toEqual({
      name: 'tides',
      via: 'npm',
      args: ['--harbour', 'a b; $(c) $HOME'],
      env: { API_KEY: '${API_KEY}', UNITS: 'm' },
      package: { name: 'tides', version: '1.0.0' },
    })
    expect(incomplete).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('needs a value for `harbour`, `API_KEY`'),
    })
    expect(misspelt).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no input `harbor`') })
    expect(readdirSync(sandbox.home, { recursive: true })).toEqual(before)
  })
})

describe('several registries', () => {
  it('are searched past a damaged copy, which is named', async () => {
    const { sandbox, registry, run } = await added(many(2))
    const folder = join(sandbox.gatehouse, 'registries')
    writeFileSync(join(folder, readdirSync(folder)[0]!), 'Damaged.')
    await run('registries.add', { name: 'mirror', url: registry.url })
    const { stdout, stderr } = await sandbox.run('registry', 'search', 'server-1')
    expect(stdout).toContain('com.example/server-1@mirror')
    expect(stderr).toContain('`local` is missing or damaged')
  })
})

describe('installing from a registry', () => {
  it('suggests a name that says more than `mcp`, and that is free', async () => {
    const remotes = [{ type: 'sse', url: 'https://example.invalid/sse' }]
    const { sandbox, run } = await added([entry('com.tides.mcp/server', { remotes })])
    const suggested = async () => (await run('packages.plan', { source: 'com.tides.mcp/server' })).definition
    expect((await suggested()).name).toBe('tides')
    sandbox.configure({ mcp_servers: { tides: { command: 'tides', enabled: false } } })
    await run('host.refresh', {})
    expect((await suggested()).name).toMatch(/^tides.2$/)
  })

  it('adds a remote server, which is then ready', async () => {
    const { sandbox, registry, run, update } = await added([])
    const remote = await startHttpServer(sandbox)
    registry.items = [entry('com.example/mcp', { remotes: [{ type: 'streamable-http', url: remote.url }] })]
    await update()
    const { definition, digest } = await run('packages.plan', { source: 'com.example/mcp' })
    await run('packages.install', { source: 'com.example/mcp', server: definition.name, digest })
    expect(await run('servers.check', {})).toMatchObject([{ id: 'example', connection: { state: 'ready' } }])
  })

  it('runs uvx at the exact version, and at a newer one only once that is accepted', async () => {
    const listed = (version: string) => [
      entry(
        'com.example/tides',
        { packages: [npmWay('tides', { registryType: 'pypi', version })] },
        { updatedAt: `202${version[0]}-01-01T00:00:00Z` },
      ),
    ]
    const sandbox = createSandbox()
    const bin = sandbox.write('bin', { uvx: `#!/bin/sh\necho "$@" >> ${sandbox.path('ran')}\n` })
    sandbox.env.PATH = `${bin}:${sandbox.env.PATH}`
    const registry = await startRegistry(sandbox, listed('1.0'))
    const { run } = await startHost(sandbox)
    await run('registries.add', { name: 'local', url: registry.url })
    await run('packages.install', { source: 'com.example/tides', server: 'tides' })
    registry.items = listed('2.0')
    const { update } = await run('packages.checkUpdate', { server: 'tides' })
    await run('servers.restart', { server: 'tides' })
    expect(new Set(sandbox.read('ran').trim().split('\n'))).toEqual(new Set(['tides@1.0']))
    await run('packages.acceptUpdate', { server: 'tides', digest: update!.digest })
    await expect.poll(() => sandbox.read('ran')).toContain('tides@2.0')
  })

  it('refuses, and writes nothing, where it cannot do what was shown', async () => {
    const secret = { environmentVariables: [{ name: 'API_KEY', isSecret: true }] }
    const items = [
      entry('com.example/net', { packages: [npmWay('Tides', { registryType: 'nuget' })] }),
      entry('com.example/secret', { packages: [npmWay('tides', secret)] }),
      entry('com.example/empty'),
      entry('com.example/gone', { packages: [npmWay('tides')] }, { status: 'deleted' }),
    ]
    const sandbox = createSandbox()
    sandbox.env.PATH = sandbox.write('bin', {})
    const { url } = await startRegistry(sandbox, items)
    const { run } = await startHost(sandbox)
    await run('registries.add', { name: 'local', url })
    const install = (name: string, more: object = {}) =>
      run('packages.install', { source: `com.example/${name}`, server: 'new', ...more })
    await expect(install('net')).rejects.toMatchObject({
      message: expect.stringContaining('`dnx`'),
      hint: expect.stringContaining('.NET SDK'),
    })
    await expect(install('secret', { values: { API_KEY: ['s3cret'] } })).rejects.toThrow(
      'Its secret cannot be kept',
    )
    await expect(install('secret', { digest: 'of an earlier entry' })).rejects.toThrow('has changed since')
    await expect(install('secret', { via: 'oci' })).rejects.toThrow('has no way `oci`')
    await expect(install('empty')).rejects.toThrow('lists no package and no address')
    await expect(install('gone')).rejects.toThrow('has been deleted')
    await run('registries.add', { name: 'mirror', url })
    await expect(install('net')).rejects.toMatchObject({
      hint: expect.stringContaining('`com.example/net@mirror`'),
    })
    expect([
      sandbox.read(sandbox.configFile),
      sandbox.read(join(sandbox.gatehouse, 'server-installs.json')),
    ]).toEqual(['', ''])
  })
})
