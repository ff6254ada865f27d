import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createSandbox, startHost } from '../support/host.ts'
import { restoreSnapshot } from './snapshot.ts'

const recordings = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.json'))

function restore(recording: string) {
  const sandbox = createSandbox()
  restoreSnapshot(sandbox, JSON.parse(readFileSync(join(import.meta.dirname, recording), 'utf8')))
  return sandbox
}

it.each(recordings)('opens the home in %s whole, and goes on from it', async (recording) => {
  const sandbox = restore(recording)
  const { host, run, plugin, call, server, reaches } = await startHost(sandbox)
  await host.refresh()
  const { status } = host.workspace
  expect(status).toMatchObject({
    problems: [],
    settings: { theme: 'dark' },
    marketplaces: [{ name: 'shop' }],
    project: { trusted: true },
  })
  expect(
    status.agents
      .filter(({ connected }) => connected)
      .map(({ id, delivered, problem }) => [id, delivered, problem]),
  ).toEqual([
    ['grok', ['tide@shop'], undefined],
    ['claude', ['tide@shop'], undefined],
    ['codex', ['tide@shop'], undefined],
    ['cursor', [], undefined],
  ])
  expect(await plugin('reef')).toMatchObject({ enabled: false, trusted: false })
  expect(await plugin('tide')).toMatchObject({
    version: '2.0.0',
    enabled: true,
    trusted: true,
    except: [{ kind: 'hooks', name: 'Stop' }],
    options: [{ value: 'north' }],
    update: { version: '3.0.0' },
  })

  // Releases before 0.4.0 had no permissions, and what they trusted keeps full rights.
  const permissions = [(await plugin('tide')).rights, server('chart')?.rights, ...status.toolRules]
  expect(permissions).toMatchObject(
    recording < '0.4'
      ? [undefined, undefined]
      : [{ read: ['project'], hosts: ['api.example.com'] }, { write: ['project'] }, { decision: 'deny' }],
  )

  await reaches('atlas', 'ready')
  expect(server('atlas')!.mode).toMatchObject({ routed: true, holdChanges: true })
  expect(await run('servers.toolChanges', { server: 'atlas' })).toEqual([])
  expect(server('ledger')).toMatchObject({ connection: { state: 'disabled' } })
  expect(await host.services.credentials.problems()).toEqual([])
  expect((await run('activity.list', { limit: 100 })).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['install', 'grant', 'update', 'call', 'sign-in']),
  )

  expect(await call('atlas__echo')).toBe('echo: ')
  expect(await run('plugins.rollback', { plugin: 'tide' })).toMatchObject({ version: '1.0.0' })
  await run('agents.eject', {})
  for (const file of [sandbox.configFile, 'home/.claude.json'])
    expect(sandbox.read(file)).not.toContain(sandbox.gatehouse)
})

it.each(recordings.filter((recording) => recording > '0.5'))(
  'keeps the registry, the locked package and the team file of %s',
  async (recording) => {
    const sandbox = restore(recording)
    const versionOfMoon = async () =>
      JSON.parse((await sandbox.run('tool', 'call', 'moon__about')).stdout).version
    expect(await sandbox.json('registry', 'search')).toMatchObject([
      { id: 'com.example/moon', registry: 'harbour' },
    ])
    expect(await versionOfMoon()).toBe('1.0.0')
    const [update] = (await sandbox.json('updates')).filter(({ kind }: any) => kind === 'server')
    await sandbox.json('updates', 'accept', update.digest, '--yes')
    expect(await versionOfMoon()).toBe('2.0.0')

    // The profile came from the file, so the file may change it.
    expect(await sandbox.run('setup', 'check')).toMatchObject({ exitCode: 0 })
    sandbox.write(sandbox.project, {
      'gatehouse.json': { version: 1, profiles: { review: ['server:moon'] } },
    })
    await sandbox.json('setup', 'apply', '--yes')
    expect((await sandbox.run('profile', 'list')).stdout).toBe('review (for cursor)\n  server:moon')
  },
)
