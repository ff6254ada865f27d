import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'
import { installed } from './installed.ts'

const plugin = 'tide'
const change = under('plugins/tide', {
  'hooks/hooks.json': hooks({ SessionStart: 'echo changed', Stop: 'echo new' }),
  'commands/report.md': null,
})

it('stages an update beside the approved version, which keeps running', async () => {
  const { sandbox, shop, tide, allow, reaches, run, hooksInView } = await installed()
  await allow(plugin)
  await reaches('tide', 'ready')
  expect((await run('plugins.checkUpdate', { plugin })).update).toBeUndefined()

  const commit = shop.commit(change)
  const { update, trusted, provenance } = await run('plugins.checkUpdate', { plugin })
  expect(update?.capabilities.map(({ change: how, component, was }) => [how, component.name, was])).toEqual([
    ['added', 'Stop', undefined],
    ['changed', 'SessionStart', '"${CLAUDE_PLUGIN_ROOT}/scripts/mark.sh"'],
    ['removed', 'report', undefined],
  ])
  expect(update).toMatchObject({
    commit,
    version: '1.0.0',
    files: [{ path: 'commands/report.md' }, { path: 'hooks/hooks.json' }],
  })
  expect(await run('plugins.diff', { plugin, digest: update!.digest, path: 'hooks/hooks.json' })).toMatch(
    /^\+.*echo new/m,
  )
  expect([trusted, provenance?.commit, tide.server.starts(), tide.server.alive().length]).toEqual([
    true,
    shop.first,
    1,
    1,
  ])
  expect(await hooksInView()).not.toContain('echo')

  expect((await run('plugins.skipUpdate', { plugin })).update).toBeUndefined()
  expect(readdirSync(join(sandbox.gatehouse, 'store'))).toHaveLength(1)
})

it('moves trust and the view to an accepted version, and back on rollback', async () => {
  const { sandbox, shop, allow, run, view, resolved, reaches, tide } = await installed()
  await allow(plugin)
  await reaches('tide', 'ready')
  const folder = await view()
  const commit = shop.commit(change)
  const { update } = await run('plugins.checkUpdate', { plugin })
  const accepted = await run('plugins.acceptUpdate', { plugin, digest: update!.digest })
  expect(accepted).toMatchObject({
    trusted: true,
    enabled: true,
    provenance: { commit },
    previous: { commit: shop.first },
  })
  expect(await resolved(sandbox.read(join(folder, 'hooks/hooks.json')))).toContain('echo new')
  expect(sandbox.read('home/.grok/trusted-plugins')).toBe(`${accepted.root}\n`)
  await reaches('tide', 'ready')
  expect([tide.server.starts(), tide.server.alive().length]).toEqual([2, 1])

  expect(await run('plugins.rollback', { plugin })).toMatchObject({
    trusted: true,
    provenance: { commit: shop.first },
  })
  expect(await resolved(sandbox.read(join(folder, 'hooks/hooks.json')))).not.toContain('echo')
})

it('never makes a plugin trusted by an update or a rollback', async () => {
  const { shop, allow, run } = await installed()
  await allow(plugin)
  const updateTo = async (readme: string) => {
    shop.commit({ 'plugins/tide/README.md': readme })
    return run('plugins.acceptUpdate', {
      plugin,
      digest: (await run('plugins.checkUpdate', { plugin })).update!.digest,
    })
  }
  await updateTo('second')
  await run('plugins.revoke', { plugin })
  expect((await run('plugins.rollback', { plugin })).trusted).toBe(false)
  expect((await updateTo('third')).trusted).toBe(false)
})

it('rolls back with the switches as they are now, and not into a trust that has lapsed', async () => {
  const { sandbox, shop, allow, run, setSwitch } = await installed()
  await allow(plugin)
  shop.commit({ 'plugins/tide/README.md': 'second' })
  await run('plugins.acceptUpdate', {
    plugin,
    digest: (await run('plugins.checkUpdate', { plugin })).update!.digest,
  })
  await setSwitch(plugin, { kind: 'hooks', name: 'SessionStart' }, false)
  const { trusted, components } = await run('plugins.rollback', { plugin })
  expect([trusted, components.find(({ kind }) => kind === 'hooks')?.access]).toEqual([true, 'blocked'])

  sandbox.write('home/.grok', { 'trusted-plugins': '' })
  expect((await run('plugins.rollback', { plugin })).trusted).toBe(false)
})

it('refuses an update that is not the one that was shown', async () => {
  const { shop, allow, run } = await installed()
  await allow(plugin)
  shop.commit(change)
  const shown = await run('plugins.checkUpdate', { plugin })
  shop.commit({ 'plugins/tide/extra.sh': '#!/bin/sh\n' })
  await run('plugins.checkUpdate', { plugin })
  await expect(run('plugins.acceptUpdate', { plugin, digest: shown.update!.digest })).rejects.toThrow(
    /changed after it was shown/,
  )
})

it('keeps a hook switched off when an update moves it', async () => {
  const { shop, allow, run } = await installed({ 'hooks/hooks.json': hooks({ Stop: 'echo unwanted' }) })
  await allow(plugin, [{ kind: 'hooks', name: 'Stop' }])
  shop.commit({ 'plugins/tide/hooks/hooks.json': hooks({ Stop: ['echo other', 'echo unwanted'] }) })
  const { components } = await run('plugins.acceptUpdate', {
    plugin,
    digest: (await run('plugins.checkUpdate', { plugin })).update!.digest,
  })
  expect(components.find(({ runs }) => runs === 'echo unwanted')?.access).toBe('blocked')
})

it('follows a rename, and keeps the view where it was', async () => {
  const { shop, allow, run, host, view, sandbox } = await installed()
  await allow(plugin)
  const folder = await view()
  shop.commit({
    '.grok-plugin/marketplace.json': {
      name: 'shop',
      renames: { tide: 'wave' },
      plugins: [{ name: 'wave', source: './plugins/tide' }],
    },
  })
  await run('plugins.acceptUpdate', {
    plugin,
    digest: (await run('plugins.checkUpdate', { plugin })).update!.digest,
  })
  expect(host.workspace.status.plugins).toMatchObject([{ id: 'wave@shop', trusted: true }])
  expect(JSON.parse(sandbox.read(join(folder, '.claude-plugin/plugin.json'))).name).toBe('wave')
})

it('updates a direct install along its branch, but not one that is pinned', async () => {
  const sandbox = createSandbox()
  const [loose, fixed] = ['loose', 'fixed'].map((name) =>
    createRepository(sandbox.path(name), under('sub', skillPlugin(name))),
  )
  const { run } = await startHost(sandbox)
  await run('plugins.install', { plugin: `${loose!.url}@main#sub` })
  await run('plugins.install', { plugin: `${fixed!.url}@${fixed!.first}#sub` })
  const commit = loose!.commit({ 'sub/new.md': '' })
  fixed!.commit({ 'sub/new.md': '' })
  expect((await run('plugins.checkUpdate', { plugin: 'loose' })).update?.commit).toBe(commit)
  expect((await run('plugins.checkUpdate', { plugin: 'fixed' })).update).toBeUndefined()
})
