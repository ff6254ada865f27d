import { describe, expect, it } from 'vitest'
import { matchesWildcard } from '#main/config/policy/url-pattern.ts'
import { under } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, marketplace, skillPlugin } from '../support/plugins.ts'
import {
  allowedOrigins,
  allowedServers,
  claudeCases,
  claudeOriginCases,
  dropIn,
  fleet,
  grokCases,
  grokOriginCases,
  own,
  type ServerCase,
  system,
  writePolicy,
} from './policy-cases.ts'

/** Here Gatehouse refuses more than an agent might. */
const strictCases: ServerCase[] = [
  ['a file of Grok’s that cannot be read', { [system]: 'denied = [' }, []],
  ['a drop-in that cannot be read', { [dropIn]: '{' }, []],
  [
    'a variable in an allowance',
    { [own]: { allowed_mcp_servers: [{ server_url: 'https://${TARGET}/*' }, { command: 'false' }] } },
    ['other'],
  ],
]

describe('servers', () => {
  it.each([...grokCases, ...claudeCases, ...strictCases])('under %s (%#)', async (_title, files, allowed) => {
    expect(await allowedServers(createSandbox(), files)).toEqual(allowed.toSorted())
  })

  it('stop when a denial appears, which names its file', async () => {
    const sandbox = createSandbox()
    const atlas = fixture(sandbox, 'atlas')
    sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
    const { reaches } = await startHost(sandbox, { system: writePolicy(sandbox, {}) })
    await reaches('atlas', 'ready')
    writePolicy(sandbox, { [dropIn]: { deniedMcpServers: [{ command: atlas.entry.command }] } })
    expect((await reaches('atlas', 'disabled')).hold.reason).toContain(sandbox.path(dropIn))
    await expect.poll(atlas.alive).toEqual([])
  })

  it('are judged at the start, where only that knows their variables', async () => {
    const sandbox = createSandbox()
    const tide = fullPlugin(sandbox, 'tide')
    const folders = writePolicy(sandbox, { [system]: { allowed_mcp_servers: [{ command: 'other' }] } })
    const { run, allow, reaches } = await startHost(sandbox, { system: folders })
    await run('plugins.install', { plugin: sandbox.write('tide', tide.files) })
    await allow('tide')
    expect((await reaches('tide', 'unavailable')).cause.message).toContain(sandbox.path(system))
    expect(tide.server.starts()).toBe(0)
    writePolicy(sandbox, { [system]: { allowed_mcp_servers: [{ command: 'node' }] } })
    await reaches('tide', 'ready')
    writePolicy(sandbox, { [system]: { allowed_mcp_servers: [] } })
    await expect.poll(tide.server.alive).toEqual([])
  })

  it('show as blocked in their plugin, which says why', async () => {
    const sandbox = createSandbox()
    const folders = writePolicy(sandbox, { [system]: { denied_mcp_servers: [{ server_name: 'tide' }] } })
    const { run, allow } = await startHost(sandbox, { role: 'one-shot', system: folders })
    await run('plugins.install', { plugin: sandbox.write('tide', fullPlugin(sandbox, 'tide').files) })
    const { components, warnings } = await allow('tide')
    expect(components.filter(({ access }) => access !== 'allowed')).toMatchObject([
      { kind: 'mcpServers', access: 'blocked', on: true },
    ])
    expect(warnings).toEqual([expect.stringContaining(sandbox.path(system))])
  })

  it('come from the system’s config too, whose demand for pins stands', async () => {
    const sandbox = createSandbox()
    sandbox.configure({ marketplace: { require_sha: false } })
    const config = { mcp_servers: { fleet: { command: 'true' } }, marketplace: { require_sha: true } }
    const folders = writePolicy(sandbox, { [fleet]: config })
    const { host, server } = await startHost(sandbox, { role: 'one-shot', system: folders })
    expect(server('fleet')!.source).toMatchObject({ kind: 'managed', file: sandbox.path(fleet) })
    expect(host.workspace.config.marketplace.require_sha).toBe(true)
  })
})

describe('marketplaces', () => {
  it.each([...grokOriginCases, ...claudeOriginCases])('under %s (%#)', async (_title, files, allowed) => {
    expect(await allowedOrigins(createSandbox(), files)).toEqual(allowed)
  })

  it('are refused when added, when already listed, and as direct installs', async () => {
    const sandbox = createSandbox()
    const shop = createRepository(sandbox.path('shop'), marketplace('shop', { tide: skillPlugin('tide') }))
    const direct = createRepository(sandbox.path('reef'), skillPlugin('reef'))
    const folder = sandbox.write('stall', marketplace('stall', { kelp: skillPlugin('kelp') }))
    const { host, run } = await startHost(sandbox, { system: writePolicy(sandbox, {}) })
    await run('marketplaces.add', { source: shop.url })
    await run('plugins.install', { plugin: direct.url })
    const strict = (...urls: string[]) => ({
      strict_known_marketplaces: urls.map((url) => ({ source: 'git', url })),
    })
    const pin = { extra_known_marketplaces: { stall: { source: { source: 'local', path: folder } } } }

    writePolicy(sandbox, { [own]: { ...strict(), ...pin } })
    await host.refresh()
    shop.commit(under('plugins/tide', { 'README.md': 'Newer.\n' }))
    for (const refused of [
      () => run('marketplaces.add', { source: folder }),
      () => run('marketplaces.update', { marketplace: 'shop' }),
      () => run('plugins.install', { plugin: `${shop.url}#plugins/tide` }),
      () => run('plugins.install', { plugin: `${folder}/plugins/kelp` }),
      () => run('plugins.checkUpdate', { plugin: 'reef' }),
    ])
      await expect(refused()).rejects.toThrow(sandbox.path(own))
    await expect(run('plugins.install', { plugin: 'tide@shop' })).rejects.toThrow(sandbox.path(own))
    expect(await run('marketplaces.listings', {})).toEqual([])

    writePolicy(sandbox, { [own]: strict(shop.url), [system]: pin })
    await host.refresh()
    await run('marketplaces.add', { source: folder })
    expect(await run('plugins.install', { plugin: 'tide@shop' })).toMatchObject({ id: 'tide@shop' })
  })
})

it('matches a wildcard without going back', () => {
  expect(matchesWildcard(`${'*a'.repeat(50)}*b`, 'a'.repeat(1_000_000))).toBe(false)
  expect(['ab*ba', 'a*a', '*b*', '*'].map((pattern) => matchesWildcard(pattern, 'aba'))).toEqual([
    false,
    true,
    true,
    true,
  ])
})
