import { describe, expect, it } from 'vitest'
import { createRepository } from '../support/git.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'
import { differing, emptyHome } from './homes.ts'
import { applyAll, copyProject, editSetup } from './team.ts'

/** A team with one plugin from git, whose first hook it has switched off, and a user who has applied its file. */
async function withPlugin() {
  const team = await emptyHome()
  const upstream = createRepository(
    team.sandbox.path('tide'),
    skillPlugin('tide', {
      'plugin.json': { name: 'tide', userConfig: { region: {}, notes: {} } },
      'hooks/hooks.json': hooks({ SessionStart: 'start', Stop: ['first', 'second'] }),
    }),
  )
  await team.run('plugins.install', { plugin: upstream.url })
  await team.allow('tide', [{ kind: 'hooks', name: 'SessionStart' }])
  await team.run('plugins.configure', { plugin: 'tide', values: { region: 'north', notes: 'ours' } })
  await team.run('setup.save', {})
  const user = await emptyHome(team.sandbox)
  await applyAll(user)
  return { team, user, upstream }
}

describe("what is the user's", () => {
  it('keeps a hook off under its new name, through an update that drops others that were off', async () => {
    const { team, user, upstream } = await withPlugin()
    await user.setSwitch('tide', { kind: 'hooks', name: 'Stop#2' }, false)
    await user.setSwitch('tide', { kind: 'skills', name: 'note' }, false)
    upstream.commit({ 'hooks/hooks.json': hooks({ Stop: ['second', 'first'] }), 'skills/note': null })
    const { update } = await team.run('plugins.checkUpdate', { plugin: 'tide' })
    await team.run('plugins.acceptUpdate', { plugin: 'tide', digest: update!.digest })
    await team.run('setup.save', {})
    copyProject(team.sandbox, user.sandbox)

    const { differences, failed } = await applyAll(user)
    expect(failed).toEqual([])
    expect(differences[0]?.components).toMatchObject([
      { runs: 'second', on: false },
      { runs: 'first', on: true },
    ])
    expect(await user.plugin('tide')).toMatchObject({
      digest: update!.digest,
      except: [{ kind: 'hooks', name: 'Stop' }],
    })
  })

  it('keeps an option that they have changed, and takes no commit from another source', async () => {
    const { team, user, upstream } = await withPlugin()
    await user.run('plugins.configure', { plugin: 'tide', values: { notes: 'mine' } })
    editSetup(user.sandbox, ({ plugins }) => (plugins['tide@direct'].options.region = 'south'))
    await applyAll(user)
    expect((await user.plugin('tide')).options).toMatchObject([{ value: 'south' }, { value: 'mine' }])

    // The same files, from a source that could then replace them.
    const fork = team.sandbox.path('fork')
    const commit = upstream.commit({ 'README.md': 'A fork.\n' })
    upstream.git('clone', '--quiet', '.', fork)
    editSetup(team.sandbox, ({ plugins }) =>
      Object.assign(plugins['tide@direct'], { source: `file://${fork}`, commit }),
    )
    expect((await team.run('setup.check', {})).differences).toMatchObject([
      { changes: [], kept: [{ id: 'Yours comes from {source}.' }] },
    ])
  })

  it('keeps a tool off that they switched off before its server came', async () => {
    const user = await emptyHome()
    user.sandbox.configure({ disabled_mcp_tools: { db: ['drop'] } })
    user.sandbox.write('project', {
      'gatehouse.json': { version: 1, servers: { db: { command: 'db', disabledTools: ['wipe'] } } },
    })
    await applyAll(user)
    expect(user.host.workspace.config.disabled_mcp_tools).toEqual({ db: ['drop', 'wipe'] })
  })

  it.each([
    ['for everyone, which the file repeats', false],
    ['for a folder around the project', true],
  ])('keeps their profile %s', async (_place, isOuter) => {
    const user = await emptyHome()
    const { sandbox, run } = user
    await run('profiles.create', { profile: 'tight' })
    await run('profiles.use', { profile: 'tight', project: isOuter ? sandbox.root : undefined })
    const use = [{ profile: 'tight' }, { profile: 'wide', here: true }]
    sandbox.write('project', {
      'gatehouse.json': { version: 1, profiles: { tight: [], wide: ['tool:*'] }, use },
    })
    await applyAll(user)
    expect(await differing(user)).toEqual(['all (here)'])
    expect(user.host.workspace.status.profiles.uses).not.toContainEqual(
      expect.objectContaining({ profile: 'wide' }),
    )
  })
})

describe("a plugin's server", () => {
  async function withNamesakes() {
    const team = await emptyHome()
    for (const name of ['one', 'two', 'three']) {
      const files = skillPlugin(name, { '.mcp.json': { mcpServers: { db: { command: name } } } })
      await team.run('plugins.install', { plugin: team.sandbox.write(`project/${name}`, files) })
      if (name !== 'one') await team.allow(name)
    }
    await team.run('servers.setEnabled', { server: 'db', enabled: false })
    await team.run('setup.save', {})
    return emptyHome(team.sandbox)
  }

  it('gets its own switches, whoever has its name here', async () => {
    const user = await withNamesakes()
    const { differences, failed } = await applyAll(user)
    expect(failed).toEqual([])
    // Nothing of a plugin that is only installed would run.
    expect(differences.find(({ name }) => name === 'one@direct')).not.toHaveProperty('components')
    const { servers } = await user.run('host.snapshot', {})
    expect(servers.filter(({ enabled }) => !enabled)).toMatchObject([{ target: 'two' }])
    expect(await differing(user)).toEqual([])
  })

  it('keeps its plugin disabled if its switches cannot be set', async () => {
    const user = await withNamesakes()
    editSetup(user.sandbox, ({ servers }) => (servers.db.mode = { shared: true, perClient: true }))
    expect((await applyAll(user)).failed).toMatchObject([{ name: 'db' }, { name: 'two@direct' }])
    expect(await user.plugin('two')).toMatchObject({ enabled: false })
    expect(await user.plugin('three')).toMatchObject({ enabled: true })
  })
})

it('carries a server for one project, with its switches and its sandbox', async () => {
  const user = await emptyHome()
  const db = { command: 'db', cwd: '${PROJECT}', here: true, disabledTools: ['drop'], rights: {} }
  user.sandbox.write('project', { 'gatehouse.json': { version: 1, servers: { db } } })
  expect((await applyAll(user)).failed).toEqual([])
  expect(user.server('db')).toMatchObject({ source: { kind: 'local' }, enabled: true, rights: { read: [] } })
  expect(await user.run('setup.save', {})).toMatchObject({ changed: false })

  editSetup(user.sandbox, ({ servers }) => delete servers.db.here)
  expect((await applyAll(user)).applied).toEqual([])
})
