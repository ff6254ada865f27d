import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, it } from 'vitest'
import { under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { withHookCommands } from '../support/hooks.ts'
import { createSandbox } from '../support/host.ts'
import { hooks, marketplace, skillPlugin } from '../support/plugins.ts'
import { builtCli, until } from '../support/sandbox.ts'
import { installed } from './installed.ts'

const twoHooks = { 'hooks/hooks.json': hooks({ Stop: ['echo first', 'echo second'] }) }

/** The plugin is installed and trusted, and no host runs. */
async function trusted(...more: Parameters<typeof installed>) {
  const world = await installed(...more)
  await world.allow('tide')
  const view = await world.view()
  await world.host.stop()
  return { ...world, view }
}

it('shows pre-approved tools, and what tells hooks apart, in the review', async () => {
  const handler = (more: object) => ({ type: 'command', command: 'check', ...more })
  const { sandbox } = await trusted({
    'commands/push.md': '---\nallowed-tools: Bash(git add:*), Bash(git push:*)\nmodel: small\n---\nPush.\n',
    'hooks/hooks.json': {
      hooks: {
        PostToolUse: [
          { matcher: 'Edit|Write', hooks: [handler({})] },
          { matcher: 'Bash', hooks: [handler({ if: 'Bash(git commit:*)' })] },
        ],
      },
    },
  })
  const { stdout } = await sandbox.run('plugin', 'trust', 'tide')
  for (const line of [
    'Pre-approves: Bash(git add:*), Bash(git push:*)',
    'model: small',
    'Matches Edit|Write',
    'Matches Bash; if: Bash(git commit:*)',
  ])
    expect(stdout).toContain(line)
})

describe('plugin switch', () => {
  it('sets one switch, and needs consent only to turn one on', async () => {
    const { sandbox } = await trusted(twoHooks)
    await sandbox.json('plugin', 'switch', 'tide', 'skills', 'off', '--yes')
    const off = [{ kind: 'skills' }, { kind: 'hooks', name: 'Stop#2' }]
    expect((await sandbox.json('plugin', 'switch', 'tide', 'hooks:Stop#2', 'off')).except).toEqual(off)

    expect(await sandbox.run('plugin', 'switch', 'tide', 'hooks:Stop#2', 'on')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('echo second'),
      stderr: expect.stringContaining('add --yes'),
    })
    expect((await sandbox.json('plugin', 'show', 'tide')).except).toEqual(off)
    expect((await sandbox.json('plugin', 'switch', 'tide', 'hooks:Stop#2', 'on', '--yes')).except).toEqual([
      { kind: 'skills' },
    ])
  })

  it.each([
    ['hooks:Stopp', 'off', 'It has Stop, Stop#2.'],
    ['gadgets', 'off', 'KIND is one of'],
    ['scripts:server.mjs', 'off', 'only be switched off together'],
    ['hooks', 'maybe', 'on, off'],
  ])('refuses %s %s', async (target, state, cause) => {
    const { sandbox } = await trusted(twoHooks)
    expect(await sandbox.run('plugin', 'switch', 'tide', target, state)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(cause),
    })
  })

  it('is undone by `plugin trust`, which says so', async () => {
    const { sandbox } = await trusted(twoHooks)
    await sandbox.json(
      'plugin',
      'trust',
      'tide',
      '--yes',
      '--except',
      'hooks:Stop',
      '--except',
      'hooks:Stop#2',
      '--except',
      'scripts',
    )
    const { stdout } = await sandbox.run('plugin', 'trust', 'tide', '--yes', '--except', 'hooks:Stop')
    expect(stdout).toContain('This switches back on: scripts, hooks:Stop#2.')
    expect((await sandbox.json('plugin', 'show', 'tide')).except).toEqual([{ kind: 'hooks', name: 'Stop' }])
  })
})

describe('consent is for what was shown', () => {
  it('`plugin update --yes` takes the staged version, and mentions a newer one', async () => {
    const { sandbox, shop, view } = await trusted()
    const shown = shop.commit({ 'plugins/tide/README.md': 'Second.' })
    await sandbox.run('plugin', 'update', 'tide')
    shop.commit(under('plugins/tide', twoHooks))
    expect((await sandbox.run('plugin', 'update', 'tide', '--yes')).stdout).toContain(
      'A newer version exists',
    )
    expect((await sandbox.json('plugin', 'show', 'tide')).provenance.commit).toBe(shown)
    const { components } = await sandbox.json('plugin', 'show', 'tide')
    expect(withHookCommands(sandbox.read(join(view, 'hooks/hooks.json')), components.hooks)).not.toContain(
      'echo',
    )
  })

  it('the command that it suggests refuses a version that was staged later', async () => {
    const { sandbox, shop } = await trusted()
    shop.commit({ 'plugins/tide/README.md': 'Second.' })
    const suggested = /`gatehouse (plugin update .*)`/.exec(
      (await sandbox.run('plugin', 'update', 'tide')).stdout,
    )![1]!
    shop.commit(under('plugins/tide', twoHooks))
    await sandbox.run('plugin', 'update', 'tide')
    expect(await sandbox.run(...suggested.split(' '))).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('changed after it was shown'),
    })
    expect((await sandbox.json('plugin', 'show', 'tide')).provenance.commit).toBe(shop.first)
  })

  it('an install gets the files that were inspected, or none', async () => {
    const sandbox = createSandbox()
    const remote = createRepository(sandbox.path('reef'), skillPlugin('reef'))
    await sandbox.json(
      'marketplace',
      'add',
      sandbox.write(
        'shop',
        marketplace('shop', {}, [{ name: 'reef', source: { source: 'url', url: remote.url } }]),
      ),
    )
    const install = async ({ digest }: any) => sandbox.run('plugin', 'install', 'reef', '--digest', digest)
    const inspected = await sandbox.json('plugin', 'inspect', 'reef')
    remote.commit(twoHooks)
    expect(await install(inspected)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('changed since it was inspected'),
    })
    expect(await sandbox.json('plugin', 'list')).toEqual([])
    expect((await install(await sandbox.json('plugin', 'inspect', 'reef'))).exitCode).toBe(0)
  })
})

// With no room for a single byte, writes fail as they do on a full disk. The system tests fill a real one.
it.skipIf(process.platform === 'win32')('revokes when no file can be written', async () => {
  const { sandbox, tide, view } = await trusted()
  await sandbox.json('agent', 'connect', 'codex')
  const copy = sandbox.path('home/.codex/plugins/cache/gatehouse/tide')
  expect(existsSync(copy)).toBe(true)
  await sandbox.serve()
  await until(() => tide.server.alive().length > 0)

  const untrust = [process.execPath, builtCli, 'plugin', 'untrust', 'tide']
  const { exitCode } = await execa('sh', ['-c', 'ulimit -f 0 && exec "$@"', 'sh', ...untrust], {
    env: sandbox.env,
    extendEnv: false,
    cwd: sandbox.project,
    reject: false,
  })
  expect([exitCode, existsSync(view), existsSync(copy), tide.server.alive()]).toEqual([0, false, false, []])
  expect((await sandbox.json('plugin', 'show', 'tide')).trusted).toBe(false)
  expect((await sandbox.json('plugin', 'trust', 'tide', '--yes')).trusted).toBe(true)
})
