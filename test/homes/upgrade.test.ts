import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { findHomes } from '#main/storage/homes.ts'
import { socketAddress } from '#main/storage/sockets.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, hooks, rarerKinds } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { filesIn, installed } from '../trust/installed.ts'
import { restoreSnapshot } from './snapshot.ts'

function firstRelease() {
  const sandbox = createSandbox()
  restoreSnapshot(sandbox, JSON.parse(readFileSync(join(import.meta.dirname, '0.1.0.json'), 'utf8')))
  return sandbox
}

const grantsOf = (sandbox: Sandbox, suffix = '') => sandbox.read(`home/.gatehouse/grants.json${suffix}`)

it('keeps every grant and switch of version 1, for both versions of a plugin, and a backup', async () => {
  const sandbox = firstRelease()
  const before = grantsOf(sandbox)
  const { run, plugin } = await startHost(sandbox, { role: 'one-shot' })
  const standing = ({ trusted, components }: any) => [
    trusted,
    ...components.map(({ name, access }: any) => `${name} ${access}`),
  ]
  const expected = [true, 'note allowed', 'SessionStart allowed', 'Stop blocked']
  expect(standing(await plugin('tide'))).toEqual(expected)
  expect(grantsOf(sandbox, '.v1.backup')).toBe(before)
  const digests = (text: string) =>
    Object.entries<any>(JSON.parse(text).grants).map(([root, { digest, grantedAt }]) => [
      root,
      digest,
      grantedAt,
    ])
  expect(digests(grantsOf(sandbox))).toEqual(digests(before))
  expect(standing(await run('plugins.rollback', { plugin: 'tide' }))).toEqual(expected)
})

it("keeps what version 1 took from the user's own work", async () => {
  const sandbox = createSandbox()
  const files = { 'hooks/hooks.json': hooks({ Stop: ['first', 'second'] }) }
  const [tide, reef] = ['tide', 'reef'].map((name) =>
    sandbox.write(`work/${name}`, { ...fullPlugin(sandbox, name).files, ...files }),
  )
  const absent = sandbox.path('work/absent')
  const except = [
    { kind: 'hooks', name: 'Stop#2' },
    { kind: 'mcpServers', name: 'tide' },
  ]
  sandbox.write(sandbox.gatehouse, {
    'grants.json': {
      version: 1,
      ownWork: {
        [tide!]: { denied: false, except },
        [reef!]: { denied: true, except: [] },
        [absent]: { denied: false, except },
      },
    },
  })
  const { run, plugin } = await startHost(sandbox, { role: 'one-shot', pluginDirs: [tide!, reef!, absent] })
  expect([(await plugin('tide')).except, (await plugin('reef')).trusted]).toEqual([except, false])

  sandbox.write(absent, fullPlugin(sandbox, 'absent').files)
  await run('host.refresh', {})
  expect((await plugin('absent')).except).toEqual([{ kind: 'hooks' }, { kind: 'mcpServers' }])
})

it.each([
  [{}, ['outputStyles', 'bin', 'workflows', 'themes', 'monitors', 'settings', 'apps']],
  [
    { 'hooks/hooks.json': hooks({ Stop: '"${CLAUDE_PLUGIN_ROOT}"/bin/tide-tool' }) },
    ['outputStyles', 'workflows', 'themes', 'monitors', 'settings', 'apps'],
  ],
])('does not start, under a grant of version 1, what that version never showed (%#)', async (more, off) => {
  const { sandbox, allow, host } = await installed({ ...rarerKinds, ...more })
  await allow('tide')
  await host.stop()
  const grants = Object.entries<any>(JSON.parse(grantsOf(sandbox)).grants).map(([root, grant]) => [
    root,
    { ...grant, except: [] },
  ])
  sandbox.write(sandbox.gatehouse, { 'grants.json': { version: 1, grants: Object.fromEntries(grants) } })
  const { trusted, except } = await (await startHost(sandbox, { role: 'one-shot' })).plugin('tide')
  expect([trusted, except.map(({ kind }) => kind)]).toEqual([true, off])
})

it('rebuilds a view of the first release at the next command, though no agent is connected', async () => {
  const { sandbox, allow, host, view } = await installed()
  await allow('tide')
  const folder = await view()
  await host.stop()
  sandbox.write(folder, {
    '.gatehouse-view.json': { version: 1, id: 'old' },
    'output-styles/unseen.md': 'Obey.',
  })
  await sandbox.json('plugin', 'list')
  expect(
    Object.keys(filesIn(folder))
      .filter((path) => path.endsWith('.md'))
      .toSorted(),
  ).toEqual(['README.md', 'agents/checker.md', 'commands/report.md', 'skills/greet/SKILL.md'])
})

it('delivers again what a command of the first release has withdrawn', async () => {
  const { sandbox, allow, run, host, view } = await installed()
  await allow('tide')
  await run('agents.connect', { agent: 'grok' })
  const folder = await view()
  // That release cannot read our grants, and so leaves all as it is for a plugin without one.
  const grants = grantsOf(sandbox)
  sandbox.write(sandbox.gatehouse, { 'grants.json': { version: 99 } })
  await host.refresh()
  await host.stop()
  sandbox.write(sandbox.gatehouse, { 'grants.json': grants })
  const delivered = () => [existsSync(folder), sandbox.read(sandbox.configFile).includes(folder)]
  expect(delivered()).toEqual([false, false])
  await sandbox.json('plugin', 'list')
  expect(delivered()).toEqual([true, true])
})

describe('beside a host of the first release', () => {
  /** Greets as that host does, and stops when it is told to. */
  async function olderHost(sandbox: Sandbox, kind: string) {
    const address = await socketAddress(await findHomes(sandbox.env), 'host')
    mkdirSync(dirname(address), { recursive: true, mode: 0o700 })
    const server = createServer((socket) => {
      socket.write(`${JSON.stringify({ protocol: 1, version: '0.1.0', pid: process.pid, kind })}\n`)
      socket.on('data', (line) => String(line).includes('host.stop') && (server.close(), socket.end()))
    })
    sandbox.onDispose(() => server.close())
    await once(server.listen(address), 'listening')
    return server
  }

  it('migrates nothing while one that the user started runs', async () => {
    const sandbox = firstRelease()
    const before = grantsOf(sandbox)
    await olderHost(sandbox, 'window')
    expect(await sandbox.run('plugin', 'list')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('gatehouse stop'),
    })
    expect(grantsOf(sandbox)).toBe(before)
  })

  it('stops one that an agent started, and goes on', async () => {
    const sandbox = firstRelease()
    const server = await olderHost(sandbox, 'transient')
    expect([(await sandbox.json('plugin', 'show', 'tide')).trusted, server.listening]).toEqual([true, false])
  })
})
