import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { describe, expect, it } from 'vitest'
import { withGateway } from '../gateway/world.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { trustedProject } from './projects.ts'

const calls = (server: ReturnType<typeof fixture>) => server.events('tools/call').length

describe('a project’s server with the name of the user’s', () => {
  it('wins in that project alone, and takes neither its modes nor its known tools', async () => {
    const { sandbox, fixtures, run } = await withGateway({ db: { tools: ['echo', 'users'] } })
    await run('servers.setMode', { server: 'db', mode: { holdChanges: true } })
    const theirs = fixture(sandbox, 'theirs', { tools: ['echo', 'projects'] })
    const a = await trustedProject(sandbox, 'a', {
      '.grok/config.toml': stringify({ mcp_servers: { db: theirs.entry } }),
    })
    const b = await trustedProject(sandbox, 'b')

    expect(await (await joinGateway(sandbox, { cwd: a, tools: 'all' })).names()).toEqual([
      'db__echo',
      'db__projects',
    ])
    expect(await (await joinGateway(sandbox, { cwd: b, tools: 'all' })).names()).toEqual([
      'db__echo',
      'db__users',
    ])
    await (await joinGateway(sandbox, { cwd: b, server: 'db' })).call('echo')
    expect([calls(fixtures.db!), calls(theirs)]).toEqual([1, 0])
    expect(await sandbox.json('--project', a, 'mcp', 'mode', 'db')).toMatchObject({ holdChanges: false })
    expect(await sandbox.json('--project', b, 'mcp', 'list')).toMatchObject([
      { source: 'user', state: 'ready' },
    ])
  })

  it('is said in the review to win or to lose', async () => {
    const { sandbox } = await withGateway({ db: {}, cache: {} })
    const { entry } = fixture(sandbox, 'theirs')
    sandbox.write(sandbox.project, {
      '.grok/config.toml': stringify({ mcp_servers: { cache: entry } }),
      '.mcp.json': { mcpServers: { db: entry } },
    })
    const { stdout } = await sandbox.run('project', 'trust', '--yes')
    expect(stdout).toContain(`In this project it wins over the \`cache\` in ${sandbox.configFile}.`)
    expect(stdout).toContain(`It will not run: the \`db\` in ${sandbox.configFile} wins.`)
    expect(await sandbox.json('mcp', 'list')).toMatchObject([
      { name: 'cache', source: 'project' },
      { name: 'db', source: 'user' },
    ])
  })
})

describe('two plugins that each name a server `db`', () => {
  async function twoPlugins(behaviours = {}) {
    const world = await withGateway(behaviours)
    const { sandbox, run, allow } = world
    const [reef, tide] = [fixture(sandbox, 'reef'), fixture(sandbox, 'tide')]
    for (const [name, { entry }] of Object.entries({ reef, tide })) {
      const files = { 'plugin.json': { name }, '.mcp.json': { mcpServers: { db: entry } } }
      await run('plugins.install', { plugin: sandbox.write(name, files) })
      await allow(name)
    }
    /** Connects as an agent does, by the entry in the plugin's view. */
    const entryOf = (name: string) => {
      const views = join(sandbox.gatehouse, 'views')
      const view = readdirSync(views).find((each) => each.startsWith(name))!
      const [, , server, , plugin] = JSON.parse(sandbox.read(join(views, view, '.mcp.json'))).mcpServers.db
        .args
      return joinGateway(sandbox, { server, plugin })
    }
    return { ...world, reef, tide, entryOf }
  }

  it('both run, and each entry calls its own', async () => {
    const { sandbox, reef, tide, entryOf } = await twoPlugins()
    await (await entryOf('tide')).call('echo')
    expect([calls(reef), calls(tide)]).toEqual([0, 1])
    await (await entryOf('reef')).call('echo')
    expect([calls(reef), calls(tide)]).toEqual([1, 1])
    expect(await (await joinGateway(sandbox, { tools: 'all' })).names()).toEqual([
      'db__echo',
      'tide-db__echo',
    ])
  })

  it('keep their entries beside the user’s `db`, and a revoked one reaches no other', async () => {
    const { fixtures, reef, tide, entryOf, run, toolIds } = await twoPlugins({ db: {} })
    const { call } = await entryOf('tide')
    await call('echo')
    await run('plugins.revoke', { plugin: 'tide' })
    expect(await call('echo')).toContain('is not trusted')
    expect([calls(fixtures.db!), calls(reef), calls(tide), tide.alive()]).toEqual([0, 0, 1, []])
    expect(toolIds()).toEqual(['db__echo'])
  })

  it('are switched off one at a time, and stay off when the other goes', async () => {
    const { run, host } = await twoPlugins()
    const enabled = () => host.feed.snapshot().servers.map((each) => [each.source.pluginId, each.enabled])
    await run('servers.setEnabled', { server: 'tide-db', enabled: false })
    expect(enabled()).toEqual([
      ['reef@direct', true],
      ['tide@direct', false],
    ])
    await run('plugins.uninstall', { plugin: 'reef' })
    expect(enabled()).toEqual([['tide@direct', false]])
    await run('servers.setEnabled', { server: 'db', enabled: true })
    expect(enabled()).toEqual([['tide@direct', true]])
  })
})

it('gives each of two resources with one URI an entry that reads its own', async () => {
  const { sandbox } = await withGateway({
    first: { resources: { 'db://schema': 'Of the first', 'gatehouse://second/db://schema': 'A pretender' } },
    second: { resources: { 'db://schema': 'Of the second' } },
  })
  const { client } = await joinGateway(sandbox)
  const uris = (await client.listResources()).resources.map(({ uri }) => uri)
  const read = await Promise.all(uris.map(async (uri) => (await client.readResource({ uri })).contents[0]))
  expect(read).toEqual([
    { uri: 'db://schema', text: 'Of the first' },
    { uri: 'gatehouse://first/gatehouse://second/db://schema', text: 'A pretender' },
    { uri: 'gatehouse://second/db://schema', text: 'Of the second' },
  ])
})
