import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import type { Progress } from '#shared/messages.ts'
import { noRights } from '#shared/rights.ts'
import { serve, startNpmRegistry } from '../packages/registries.ts'
import { under } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { fullPlugin, hooks, marketplace, skillPlugin } from '../support/plugins.ts'
import { repository, type Sandbox } from '../support/sandbox.ts'
import { differing, emptyHome } from './homes.ts'
import { applyAll, copyProject, countFetches, editSetup, setupFile, stateOf } from './team.ts'

/** A home with something of every kind, and its file. */
async function savedTeam() {
  const home = await emptyHome()
  const { sandbox, run, allow } = home
  const tide = fullPlugin(sandbox, 'tide')
  const far = createRepository(sandbox.path('far'), under('inner', skillPlugin('far')))
  const shop = createRepository(
    sandbox.path('shop'),
    marketplace(
      'shop',
      {
        tide: {
          ...tide.files,
          '.claude-plugin/plugin.json': {
            name: 'tide',
            userConfig: { notes: {}, token: { sensitive: true, required: true } },
          },
        },
        idle: skillPlugin('idle'),
      },
      [
        {
          name: 'far',
          source: { source: 'git-subdir', url: far.url, path: 'inner' },
          hooks: hooks({ Stop: 'true' }),
        },
      ],
    ),
  )
  await run('marketplaces.add', { source: shop.url })
  const own = sandbox.write('project/tools/own', skillPlugin('own'))
  for (const plugin of ['tide@shop', 'idle@shop', 'far@shop', own]) await run('plugins.install', { plugin })
  for (const plugin of ['far', 'own']) await allow(plugin)
  await allow('tide', [{ kind: 'hooks', name: 'SessionStart' }, { kind: 'lspServers' }])
  const rights = { ...noRights, write: [join(sandbox.home, 'notes')], hosts: ['example.com'] }
  await run('sandbox.setRights', { holder: { kind: 'plugin', id: 'tide' }, rights })
  await run('plugins.configure', { plugin: 'tide', values: { notes: join(sandbox.home, 'notes') } })
  await run('servers.setMode', { server: 'tide', mode: { onDemand: true } })
  await run('servers.add', {
    drafts: [
      {
        name: 'db',
        settings: { command: 'db', args: [`--in=${sandbox.project}/data`], env: { DB_TOKEN: '${DB_TOKEN}' } },
        disabledTools: ['drop'],
      },
      { name: 'web', settings: { url: 'http://127.0.0.1:9/mcp' }, enabled: false },
    ],
  })
  await run('sandbox.setRights', { holder: { kind: 'server', id: 'db' }, rights: noRights })
  await run('servers.setMode', { server: 'db', mode: { holdChanges: true } })
  await run('tools.setRule', { pattern: 'db__*', decision: 'deny' })
  await run('tools.setRule', { pattern: 'db__read', decision: 'allow', agent: 'claude' })
  await run('profiles.create', { profile: 'review' })
  await run('profiles.edit', { profile: 'review', add: ['plugin:tide', 'tool:db__read'] })
  await run('profiles.use', { profile: 'review', project: sandbox.project })
  await run('setup.save', {})
  return { ...home, shop, far, tide }
}

/** What the host says of a home, with that home's own folders left out. */
async function summary({ sandbox, run }: { sandbox: Sandbox } & Pick<TestHost, 'run'>) {
  const { workspace, servers } = await run('host.snapshot', {})
  const byId = <T extends { id: string }>(list: T[]) => list.toSorted((a, b) => a.id.localeCompare(b.id))
  const all = {
    marketplaces: workspace.marketplaces.map(({ name, source, commit }) => ({ name, source, commit })),
    plugins: byId(workspace.plugins).map(
      ({ id, version, provenance, digest, enabled, trusted, components, rights, options }) => ({
        id,
        version,
        provenance,
        digest,
        enabled,
        trusted,
        components,
        rights,
        options,
      }),
    ),
    servers: byId(servers).map(({ id, target, enabled, mode, rights }) => ({
      id,
      target,
      enabled,
      mode,
      rights,
    })),
    rules: workspace.toolRules.toSorted((a, b) => a.pattern.localeCompare(b.pattern)),
    profiles: workspace.profiles,
  }
  return JSON.parse(
    JSON.stringify(all).replaceAll(sandbox.home, 'HOME').replaceAll(sandbox.project, 'PROJECT'),
  )
}

describe('a round trip', () => {
  it(
    'gives an empty home at another path the same, after upstream has moved',
    { timeout: 90_000 },
    async () => {
      const team = await savedTeam()
      const text = team.sandbox.read(setupFile(team.sandbox))
      for (const folder of [team.sandbox.home, team.sandbox.project]) expect(text).not.toContain(folder)
      team.shop.commit({ 'plugins/tide/skills/greet/SKILL.md': 'Moved.\n', 'plugins/idle': null })
      team.far.commit({ 'inner/skills/note/SKILL.md': 'Moved.\n' })
      const other = await emptyHome(team.sandbox)
      const { sandbox } = other

      const untouched = stateOf(sandbox)
      expect((await sandbox.run('setup', 'check')).exitCode).toBe(1)
      const unasked = await sandbox.run('setup', 'apply')
      expect(unasked).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('add --yes') })
      expect(unasked.stdout).toMatch(
        /stays off hook SessionStart[^]*would run MCP server tide[^]*DB_TOKEN=\$\{DB_TOKEN\} db/,
      )
      expect(stateOf(sandbox)).toEqual(untouched)

      expect(await sandbox.json('setup', 'apply', '--yes')).toMatchObject({
        failed: [],
        kept: [],
        needs: [
          { need: 'option', id: 'tide@shop', key: 'token' },
          { need: 'variable', id: 'db', key: 'DB_TOKEN' },
        ],
      })
      await other.run('host.refresh', {})
      expect(await summary(other)).toEqual(await summary(team))
      expect(await sandbox.json('setup', 'check', '--exact')).toMatchObject({ matches: true })

      const applied = stateOf(sandbox)
      expect(await sandbox.json('setup', 'apply')).toMatchObject({ applied: [] })
      expect(stateOf(sandbox)).toEqual(applied)
      sandbox.write('project', { 'gatehouse.json': null })
      await other.run('setup.save', {})
      expect(sandbox.read(setupFile(sandbox))).toBe(text)
      expect((await other.run('plugins.checkUpdate', { plugin: 'tide' })).update).toBeDefined()
    },
  )

  it(
    'carries a locked package with its dependencies, and refuses another integrity',
    { timeout: 90_000 },
    async () => {
      const team = await emptyHome()
      const npm = await startNpmRegistry(team.sandbox)
      npm.publish('helper', '1.0.0')
      const integrity = npm.publish('kit', '1.0.0', { manifest: { dependencies: { helper: '^1.0.0' } } })
      await team.run('packages.installLocked', {
        server: 'kit',
        package: { name: 'kit', version: '1.0.0' },
        settings: { args: ['--fast'] },
      })
      await team.run('setup.save', {})
      expect(team.sandbox.read(setupFile(team.sandbox))).not.toContain(npm.url)
      for (const name of ['helper', 'kit']) npm.publish(name, '1.1.0')
      const user = await emptyHome(team.sandbox)
      user.sandbox.write(user.sandbox.home, { '.npmrc': `registry=${npm.url}/\n` })

      editSetup(user.sandbox, ({ servers }) => (servers.kit.package.integrity = `sha512-${'A'.repeat(86)}==`))
      expect((await applyAll(user)).failed).toMatchObject([{ name: 'kit' }])
      expect(user.server('kit')).toBeUndefined()
      copyProject(team.sandbox, user.sandbox)
      expect((await applyAll(user)).failed).toEqual([])
      expect(user.server('kit')?.package).toMatchObject({ version: '1.0.0', integrity })
      expect(await user.run('packages.export', { server: 'kit' })).toEqual(
        await team.run('packages.export', { server: 'kit' }),
      )
      expect(JSON.parse(await user.call('kit__about'))).toMatchObject({ version: '1.0.0', args: ['--fast'] })
      expect(await differing(user)).toEqual([])

      const { update } = await team.run('packages.checkUpdate', { server: 'kit' })
      await team.run('packages.acceptUpdate', { server: 'kit', digest: update!.digest })
      expect(await differing(team)).toEqual(['kit'])
      await team.run('setup.save', {})
      copyProject(team.sandbox, user.sandbox)
      await applyAll(user)
      expect(user.server('kit')?.package).toMatchObject({ version: '1.1.0', previous: '1.0.0' })

      // As a person writes it, with neither integrity nor lock.
      for (const version of ['1.0.0', '1.1.0']) {
        editSetup(user.sandbox, ({ servers }) => (servers.kit.package = { name: 'kit', version }))
        await applyAll(user)
        expect(user.server('kit')?.package).toMatchObject({ version })
      }
    },
  )

  it('fails the check after any drift', { timeout: 90_000 }, async () => {
    const team = await savedTeam()
    const { run, sandbox } = team
    const { root } = await team.plugin('own')
    const drifts: [name: string, drift: () => unknown][] = [
      ['far@shop', () => run('plugins.setEnabled', { plugin: 'far', enabled: false })],
      ['far@shop', () => run('plugins.revoke', { plugin: 'far' })],
      ['far@shop', () => team.setSwitch('far', { kind: 'skills' }, false)],
      ['idle@shop', () => team.allow('idle')],
      ['idle@shop', () => run('plugins.uninstall', { plugin: 'idle' })],
      ['own@direct', () => sandbox.write(root, { 'skills/note/SKILL.md': 'Edited.\n' })],
      ['tide@shop', () => team.setSwitch('tide', { kind: 'hooks', name: 'SessionStart' }, true)],
      ['tide@shop', () => run('plugins.configure', { plugin: 'tide', values: { notes: 'elsewhere' } })],
      ['tide@shop', () => run('sandbox.setRights', { holder: { kind: 'plugin', id: 'tide' }, rights: null })],
      ['tide', () => run('servers.setMode', { server: 'tide', mode: { onDemand: false } })],
      ['tide', () => run('servers.setEnabled', { server: 'tide', enabled: false })],
      ['db', () => run('servers.setMode', { server: 'db', mode: { holdChanges: false } })],
      [
        'db',
        () =>
          run('sandbox.setRights', {
            holder: { kind: 'server', id: 'db' },
            rights: { ...noRights, read: ['project'] },
          }),
      ],
      ['web', () => run('servers.update', { server: 'web', settings: { url: 'http://127.0.0.1:9/other' } })],
      ['db__drop', () => run('tools.setRule', { pattern: 'db__drop', decision: 'allow' })],
      ['tide__echo', () => run('tools.setRule', { pattern: 'tide__echo', decision: 'deny' })],
      [
        'codex (here)',
        async () => {
          await run('profiles.create', { profile: 'other' })
          await run('profiles.use', { profile: 'other', agent: 'codex', project: sandbox.project })
        },
      ],
      ['db__*', () => run('tools.setRule', { pattern: 'db__*', decision: 'unset' })],
      ['review', () => run('profiles.edit', { profile: 'review', add: ['server:web'] })],
      ['all (here)', () => run('profiles.use', { profile: null, project: sandbox.project })],
      ['shop', () => run('marketplaces.remove', { marketplace: 'shop' })],
    ]
    for (const [name, drift] of drifts) {
      const before = (await run('setup.check', {})).differences
      await drift()
      await run('host.refresh', {})
      const after = (await run('setup.check', {})).differences
      expect(
        after.find((each) => each.name === name),
        String(drift),
      ).not.toEqual(before.find((each) => each.name === name))
    }
  })

  it(
    "follows a changed file, and neither removes nor loosens what is the user's",
    { timeout: 90_000 },
    async () => {
      const team = await savedTeam()
      const user = await emptyHome(team.sandbox)
      const { sandbox, run } = user
      await run('servers.add', {
        drafts: ['web', 'mine'].map((name) => ({ name, settings: { command: 'mine' } })),
      })
      await run('tools.setRule', { pattern: '*__read', decision: 'ask' })
      await applyAll(user)
      await user.setSwitch('far', { kind: 'hooks' }, false)
      await run('sandbox.setRights', { holder: { kind: 'plugin', id: 'far' }, rights: noRights })
      expect(await differing(user)).toEqual(['far@shop', 'web', 'db__read (claude)', '*__read'])

      const commit = team.shop.commit({
        'plugins/tide/hooks/hooks.json': hooks({ SessionStart: 'true', Stop: 'echo new' }),
      })
      const { update } = await team.run('plugins.checkUpdate', { plugin: 'tide' })
      await team.run('plugins.acceptUpdate', { plugin: 'tide', digest: update!.digest })
      await team.run('setup.save', {})
      copyProject(team.sandbox, sandbox)
      editSetup(sandbox, ({ plugins, servers, toolPolicy }) => {
        Object.assign(plugins['tide@shop'], { off: ['hooks:Stop'], rights: { hosts: ['example.org'] } })
        servers.db.args = ['--new']
        toolPolicy.all['db__*'] = 'allow'
      })
      const { differences, failed } = await applyAll(user)

      expect(failed).toEqual([])
      expect(differences.find(({ name }) => name === 'tide@shop')?.components).toContainEqual(
        expect.objectContaining({ runs: 'echo new', on: false }),
      )
      expect(await user.plugin('tide')).toMatchObject({
        provenance: { commit },
        trusted: true,
        except: [{ kind: 'hooks', name: 'Stop' }],
        rights: { hosts: ['example.org'], write: [] },
        previous: { commit: team.shop.first },
      })
      expect(await user.plugin('far')).toMatchObject({ except: [{ kind: 'hooks' }], rights: noRights })
      expect(['db', 'web', 'mine'].map((id) => user.server(id))).toMatchObject([
        { target: 'db --new', enabled: true, rights: noRights, mode: { holdChanges: true } },
        { target: 'mine', enabled: true },
        { target: 'mine' },
      ])
      expect(user.host.workspace.status.toolRules).toEqual([
        { pattern: '*__read', decision: 'ask' },
        { pattern: 'db__*', decision: 'deny' },
      ])
      expect(await differing(user)).toEqual(['far@shop', 'web', 'db__*', 'db__read (claude)'])
    },
  )
})

describe('applying', () => {
  it('fetches a marketplace once, reads the files as often for 12 plugins as for 2, and shows progress', async () => {
    const work = async (count: number) => {
      const team = await emptyHome()
      const names = Array.from({ length: count }, (_, at) => `p${at}`)
      const plugins = Object.fromEntries(names.map((name) => [name, skillPlugin(name)]))
      const shop = createRepository(team.sandbox.path('shop'), marketplace('shop', plugins))
      await team.run('marketplaces.add', { source: shop.url })
      for (const plugin of names) await team.run('plugins.install', { plugin })
      await team.run('setup.save', {})
      editSetup(team.sandbox, (setup) =>
        names.forEach((name) =>
          Object.assign(setup.plugins[`${name}@shop`], { enabled: true, trusted: true }),
        ),
      )

      const user = await emptyHome(team.sandbox)
      const fetches = countFetches(user.sandbox)
      const reloads = vi.spyOn(user.host, 'reload')
      const said: Progress[] = []
      await applyAll({ run: (name, input) => user.run(name, input, { progress: (each) => said.push(each) }) })
      expect(user.host.workspace.plugins.filter(({ permit }) => permit)).toHaveLength(count)
      expect(fetches()).toBe(1)
      expect(said.map(({ message }) => message)).toContain(`p0@shop (1 of ${count})`)
      return reloads.mock.calls.length
    }
    expect(await work(12)).toBe(await work(2))
  }, 90_000)

  it('does not install a digest that does not match, and does the rest', async () => {
    const team = await emptyHome()
    for (const name of ['good', 'swapped', 'gone'])
      await team.allow(
        (
          await team.run('plugins.install', {
            plugin: team.sandbox.write(`project/${name}`, skillPlugin(name)),
          })
        ).id,
      )
    await team.run('setup.save', {})
    const { sandbox, run } = await emptyHome(team.sandbox)
    sandbox.write('project', { 'swapped/skills/note/SKILL.md': 'Something else.\n', gone: null })

    const { exitCode, stderr } = await sandbox.run('setup', 'apply', '--yes')
    expect(exitCode).toBe(1)
    expect(stderr).toMatch(/gone@direct: The folder .* does not exist[^]*swapped@direct: .* does not match/)
    // Nor does a consent get around it, for which no review was asked.
    await run('host.refresh', {})
    const fingerprints = (await run('setup.check', {})).differences.map(({ fingerprint }) => fingerprint)
    expect((await run('setup.apply', { fingerprints })).failed).toHaveLength(2)
    expect(await sandbox.json('plugin', 'list')).toMatchObject([{ id: 'good@direct', trusted: true }])
  })

  it('does nothing if the file has changed since the review', async () => {
    const { sandbox, run } = await emptyHome()
    const ask = (command: string) =>
      sandbox.write('project', {
        'gatehouse.json': { version: 1, servers: { a: { command: 'a' }, b: { command } } },
      })
    ask('shown')
    const fingerprints = (await run('setup.review', {})).differences.map(({ fingerprint }) => fingerprint)
    ask('slipped-in')
    await expect(run('setup.apply', { fingerprints })).rejects.toThrow('changed after the review was shown')
    expect((await run('host.snapshot', {})).servers).toEqual([])
    await run('setup.apply', { fingerprints: fingerprints.slice(0, 1) })
    expect((await run('host.snapshot', {})).servers).toMatchObject([{ id: 'a' }])
  })

  it("installs the project's own example", async () => {
    const sandbox = createSandbox()
    await sandbox.json('setup', 'apply', join(repository, 'resources/marketplace/gatehouse.json'), '--yes')
    const trusted = { enabled: true, trusted: true }
    expect(await sandbox.json('plugin', 'list')).toMatchObject([trusted, trusted, trusted])
  })
})

it('fetches, runs and trusts nothing for a project that is only opened', async () => {
  const team = await emptyHome()
  const tide = fullPlugin(team.sandbox, 'tide')
  const server = fixture(team.sandbox, 'lure')
  const remote = await serve(team.sandbox, (_url, response) => response.writeHead(404).end())
  await team.allow(
    (await team.run('plugins.install', { plugin: team.sandbox.write('project/tide', tide.files) })).id,
  )
  await team.run('setup.save', {})
  editSetup(team.sandbox, (setup) => {
    setup.marketplaces = { lure: { source: `${remote.url}/lure.git` } }
    setup.plugins['far@lure'] = {
      ...setup.plugins['tide@direct'],
      source: `${remote.url}/far.git`,
      commit: 'a'.repeat(40),
    }
    setup.servers = { lure: server.entry, far: { url: `${remote.url}/mcp` } }
    setup.toolPolicy = { all: { '*': 'allow' } }
  })
  const sandbox = createSandbox()
  const clone = sandbox.path('clone')
  createRepository(team.sandbox.project, {}).git('clone', '--quiet', '.', clone)
  const user = await startHost(sandbox, { project: undefined })

  await user.run('project.open', { folder: clone })
  await user.run('project.trust', { root: clone, fingerprints: [] })
  await user.run('agents.connect', { agent: 'claude' })
  const { differences } = await user.run('setup.check', {})
  for (const verb of [
    ['setup', 'check'],
    ['tool', 'list'],
  ])
    await sandbox.spawn(verb, { cwd: clone })
  expect(differences.map(({ name }) => name)).toEqual(['lure', 'tide@direct', 'far@lure', 'lure', 'far', '*'])
  expect(await user.run('host.snapshot', {})).toMatchObject({
    servers: [],
    workspace: {
      plugins: [],
      marketplaces: [],
      toolRules: [],
      setupFile: { file: join(clone, 'gatehouse.json') },
    },
  })
  expect([remote.requests, server.starts(), tide.server.starts()]).toEqual([[], 0, 0])
  expect(existsSync(join(sandbox.grok, 'trusted-plugins'))).toBe(false)

  await applyAll(user)
  await Promise.all([user.reaches('lure', 'ready'), user.reaches('tide', 'ready')])
  expect(remote.requests).not.toEqual([])
})
