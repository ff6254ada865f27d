import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { findPluginState } from '#main/host/workflows/plugin-lookup.ts'
import { placeOf } from '#main/trust/views.ts'
import { installWithClaude, installWithGrok } from '../support/agent-installs.ts'
import { link, under } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, marketplace, skillPlugin } from '../support/plugins.ts'

describe('sources', () => {
  it('rank in order, and the losers say to whom', async () => {
    const sandbox = createSandbox()
    const place = (folder: string) => sandbox.write(folder, skillPlugin('tide'))
    for (const folder of ['project/.grok/plugins/tide', 'home/.grok/plugins/tide']) place(folder)
    sandbox.configure({ plugins: { paths: [place('home/work/tide')] } })
    const { run, host } = await startHost(sandbox, { pluginDirs: [place('cli')] })
    await run('plugins.install', { plugin: place('download') })
    const [winner, ...losers] = host.workspace.status.plugins
    expect([winner!, ...losers].map(({ scope }) => scope)).toEqual([
      'cli',
      'project',
      'user',
      'install',
      'config',
    ])
    expect(winner!.winsOver.map(({ id }) => id)).toEqual(losers.map(({ id }) => id))
    for (const loser of losers)
      expect(loser).toMatchObject({ losesTo: { id: winner!.id }, components: [{ access: 'metadata' }] })
    await expect(run('plugins.show', { plugin: 'tide' })).rejects.toMatchObject({ code: 'ambiguous' })
  })

  it('that name one folder give one plugin', async () => {
    const sandbox = createSandbox()
    const root = sandbox.write('home/work/tide', skillPlugin('tide'))
    sandbox.write('home/.grok/plugins', { alias: link(root), 'not-a-plugin/readme.txt': '' })
    sandbox.configure({ plugins: { paths: [`${root}/../tide`] } })
    expect((await startHost(sandbox)).host.workspace.status.plugins).toMatchObject([
      { root, scope: 'user', winsOver: [] },
    ])
  })

  it('let the user choose between two marketplaces that offer one name', async () => {
    const sandbox = createSandbox()
    const { run, allow, plugin } = await startHost(sandbox)
    for (const name of ['north', 'south']) {
      await run('marketplaces.add', {
        source: sandbox.write(name, marketplace(name, { tide: skillPlugin('tide') })),
      })
      await run('plugins.install', { plugin: `tide@${name}` })
    }
    expect((await allow('tide@south')).components).toMatchObject([{ access: 'allowed' }])
    expect(await plugin('tide@north')).toMatchObject({
      enabled: false,
      trusted: false,
      losesTo: { id: 'tide@south' },
    })
    expect(sandbox.read(sandbox.configFile)).not.toContain('tide')
  })

  it('are enabled by id, so that a namesake is not enabled with them', async () => {
    const sandbox = createSandbox()
    const [mine, theirs] = ['home/.grok/plugins/tide', 'home/work/tide'].map((folder) =>
      sandbox.write(folder, skillPlugin('tide')),
    )
    sandbox.configure({ plugins: { disabled: ['tide'], paths: [theirs] } })
    const { run, plugin, host } = await startHost(sandbox)
    const { id } = await run('plugins.setEnabled', { plugin: mine!, enabled: true })
    expect(id).toMatch(/^user\/[0-9a-f]{8}\/tide$/)
    expect(host.workspace.config.plugins.enabled).toEqual([id])
    expect((await plugin(theirs!)).enabled).toBe(false)
  })

  it("do not let an untrusted plugin take the name of the project's or user's server", async () => {
    const sandbox = createSandbox()
    const [plugin, own] = [fullPlugin(sandbox, 'tide'), fixture(sandbox, 'own')]
    sandbox.write('project/.grok/plugins/tide', plugin.files)
    sandbox.configure({ mcp_servers: { tide: own.entry } })
    await (await startHost(sandbox)).call('tide__echo')
    expect([own.starts(), plugin.server.starts()]).toEqual([1, 0])
  })
})

describe('what another agent installed', () => {
  it('shows that Grok will run it although we would not, until it is revoked', async () => {
    const sandbox = createSandbox()
    const tide = fullPlugin(sandbox, 'tide')
    installWithGrok(sandbox, tide.files)
    const { run, plugin, host } = await startHost(sandbox)
    const status = await plugin('tide')
    expect(status).toMatchObject({
      enabled: true,
      trusted: false,
      adoptable: true,
      provenance: { commit: 'a'.repeat(40) },
      outlook: [{ loads: true }],
    })
    expect((await run('plugins.revoke', { plugin: 'tide' })).outlook).toMatchObject([{ loads: false }])
    expect(host.workspace.config.plugins.disabled).toEqual([status.id, 'tide'])
    expect(tide.server.starts()).toBe(0)
  })

  it("is switched off in Claude Code's settings on revoking, with the rest untouched", async () => {
    const sandbox = createSandbox()
    installWithClaude(sandbox, skillPlugin('tide'))
    const before = sandbox.read('home/.claude/settings.json')
    const { run, plugin } = await startHost(sandbox)
    expect((await plugin('tide@shop')).outlook).toMatchObject([
      { agent: 'Grok Build', loads: true },
      { agent: 'Claude Code', loads: true },
    ])
    expect((await run('plugins.revoke', { plugin: 'tide' })).outlook).toMatchObject([
      { loads: false },
      { loads: false },
    ])
    expect(sandbox.read('home/.claude/settings.json')).toBe(before.replace('true', 'false'))
  })

  it("is switched off in the project too, where that outranks the user's settings", async () => {
    const sandbox = createSandbox()
    installWithClaude(sandbox, skillPlugin('tide'))
    sandbox.write('home/.claude', { 'settings.json': {} })
    sandbox.write('project/.claude', { 'settings.json': { enabledPlugins: { 'tide@shop': true } } })
    const shared = sandbox.read('project/.claude/settings.json')
    const { run, plugin } = await startHost(sandbox)
    expect((await plugin('tide')).outlook[1]).toMatchObject({ agent: 'Claude Code', loads: true })
    expect((await run('plugins.revoke', { plugin: 'tide' })).outlook[1]).toMatchObject({ loads: false })
    expect(JSON.parse(sandbox.read('project/.claude/settings.local.json'))).toEqual({
      enabledPlugins: { 'tide@shop': false },
    })
    expect(sandbox.read('project/.claude/settings.json')).toBe(shared)
  })

  it('moves from Grok into our store with its grant, and leaves its other records', async () => {
    const sandbox = createSandbox()
    const original = installWithGrok(sandbox, fullPlugin(sandbox, 'tide').files)
    const { run, allow, reaches } = await startHost(sandbox)
    await allow('tide')
    const adopted = await run('plugins.adopt', { plugin: 'tide' })
    expect(adopted).toMatchObject({
      enabled: true,
      trusted: true,
      outlook: [],
      provenance: { source: 'https://example.invalid/tide.git' },
    })
    expect(adopted.root.startsWith(sandbox.gatehouse) && !existsSync(original)).toBe(true)
    expect(JSON.parse(sandbox.read('home/.grok/installed-plugins/registry.json')).repos).toEqual({
      'reef-1': expect.objectContaining({ extra: 1 }),
    })
    await reaches('tide', 'ready')
  })

  it("leaves Claude Code's installs of it for other projects, coming and going", async () => {
    const sandbox = createSandbox()
    installWithClaude(sandbox, skillPlugin('tide'))
    const file = 'home/.claude/plugins/installed_plugins.json'
    const records = () => JSON.parse(sandbox.read(file)).plugins['tide@shop']
    const other = { ...records()[0], scope: 'project', projectPath: sandbox.path('other'), extra: 1 }
    sandbox.write('', { [file]: { version: 2, plugins: { 'tide@shop': [...records(), other] } } })
    const { run, allow } = await startHost(sandbox)
    await allow('tide')
    await run('plugins.adopt', { plugin: 'tide' })
    expect(records()).toEqual([other])
    await run('agents.eject', {})
    expect(records()).toMatchObject([{ scope: 'user' }, other])
  })

  it('keeps its data and its options when it moves', async () => {
    const sandbox = createSandbox()
    installWithGrok(
      sandbox,
      skillPlugin('tide', { 'plugin.json': { name: 'tide', userConfig: { region: {} } } }),
    )
    const { run, allow, host } = await startHost(sandbox)
    await allow('tide')
    const data = async () => placeOf(host.homes, (await findPluginState(host.workspace, 'tide')).plugin).data
    sandbox.write(await data(), { 'notes/first.md': 'Kept.' })
    await run('plugins.configure', { plugin: 'tide', values: { region: 'north' } })
    expect((await run('plugins.adopt', { plugin: 'tide' })).options).toMatchObject([{ value: 'north' }])
    expect(sandbox.read(join(await data(), 'notes/first.md'))).toBe('Kept.')

    sandbox.write(await data(), { 'notes/second.md': 'Kept too.' })
    await run('agents.eject', {})
    expect(readdirSync(join(await data(), 'notes'))).toEqual(['first.md', 'second.md'])
  })

  it('is updated from its own subfolder of a local source', async () => {
    const sandbox = createSandbox()
    const [source, path] = ['work/all', 'home/.grok/installed-plugins/all-1'].map((folder) =>
      sandbox.write(folder, under('tide', skillPlugin('tide'))),
    )
    const record = {
      kind: { type: 'Local', source_path: source },
      path,
      plugins: { tide: { subdir: 'tide' } },
    }
    sandbox.write('home/.grok/installed-plugins', {
      'registry.json': { version: 1, repos: { 'all-1': record } },
    })
    const { run } = await startHost(sandbox)
    await run('plugins.adopt', { plugin: 'tide' })
    sandbox.write('work/all/tide', { 'README.md': 'New.' })
    expect((await run('plugins.checkUpdate', { plugin: 'tide' })).update?.files).toEqual([
      { path: 'README.md', change: 'added' },
    ])
  })

  it("is switched off in the project when its marketplace's copy is adopted", async () => {
    const sandbox = createSandbox()
    const installLocation = sandbox.write('shop', marketplace('shop', { tide: skillPlugin('tide') }))
    const settings = { 'settings.json': { enabledPlugins: { 'tide@shop': true } } }
    const shop = { installLocation, source: { source: 'directory', path: installLocation } }
    sandbox.write('home/.claude', { ...settings, 'plugins/known_marketplaces.json': { shop } })
    sandbox.write('project/.claude', settings)
    await sandbox.json('plugin', 'adopt', 'tide', '--yes')
    expect(JSON.parse(sandbox.read('project/.claude/settings.local.json'))).toEqual({
      enabledPlugins: { 'tide@shop': false, 'tide@gatehouse': true },
    })
  })

  it('moves from Claude Code at once if it is off there, and is not trusted by that', async () => {
    const sandbox = createSandbox()
    installWithClaude(sandbox, skillPlugin('tide'))
    sandbox.write('home/.claude', { 'settings.json': { enabledPlugins: { 'tide@shop': false } } })
    const { run, host } = await startHost(sandbox)
    await run('plugins.adopt', { plugin: 'tide' })
    expect(host.workspace.status.plugins).toMatchObject([{ adoptable: false, trusted: false }])
    expect(
      sandbox.read('home/.claude/settings.json') +
        sandbox.read('home/.claude/plugins/installed_plugins.json'),
    ).not.toContain('tide')
  })
})

describe('options', () => {
  async function withOptions(env: object = {}) {
    const sandbox = createSandbox()
    Object.assign(sandbox.env, env)
    const server = fixture(sandbox, 'tide', { tools: ['env'] })
    const userConfig = {
      region: { title: 'Region', required: true },
      depth: { type: 'number', default: 3 },
      api_key: { sensitive: true },
    }
    const variables = { ALL: '${user_config.region}/${user_config.depth}/${user_config.api_key}' }
    const manifest = { name: 'tide', userConfig, mcpServers: { tide: { ...server.entry, env: variables } } }
    return {
      sandbox,
      ...(await startHost(sandbox, { pluginDirs: [sandbox.write('tide', { 'plugin.json': manifest })] })),
    }
  }

  it('hold a server until the required ones have values', async () => {
    const { run, reaches, call } = await withOptions()
    expect((await reaches('tide', 'disabled')).hold.reason).toBe('Its plugin needs a value for Region.')
    await expect(
      run('plugins.configure', { plugin: 'tide', values: { region: 'north', depth: 'deep' } }),
    ).rejects.toThrow(/a number/)
    await run('plugins.configure', { plugin: 'tide', values: { region: 'north' } })
    expect(await call('env', { name: 'ALL' })).toBe('north/3/')
  })

  it('that are sensitive come from the environment where there is no keychain, and are never shown', async () => {
    const { run, call, host } = await withOptions({ CLAUDE_PLUGIN_OPTION_API_KEY: 'planted' })
    await run('plugins.configure', { plugin: 'tide', values: { region: 'north' } })
    expect(await call('env', { name: 'ALL' })).toBe('north/3/planted')
    expect(JSON.stringify(host.feed.snapshot())).not.toContain('planted')
  })
})
