import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createRepository } from '../support/git.ts'
import { createSandbox } from '../support/host.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'

it('switches the ref of a source that Claude Code named, and back to the default branch', async () => {
  const sandbox = createSandbox()
  const shop = createRepository(sandbox.path('shop'), marketplace('shop', { tide: skillPlugin('tide') }))
  shop.git('tag', 'v1')
  const newest = shop.commit({ 'README.md': 'Newer' })
  const known = '.claude/plugins/known_marketplaces.json'
  sandbox.write(sandbox.home, {
    [known]: { shop: { source: { source: 'git', url: shop.url, ref: 'main' } } },
  })
  const before = sandbox.read(join(sandbox.home, known))

  expect(await sandbox.json('marketplace', 'add', `${shop.url}@v1`)).toMatchObject({
    ref: 'v1',
    commit: shop.first,
  })
  expect((await sandbox.run('marketplace', 'list')).stdout).toContain(`${shop.url}@v1`)
  await sandbox.json('marketplace', 'add', shop.url)
  const listed = await sandbox.json('marketplace', 'list')
  expect(listed.map(({ name, ref, commit }: any) => [name, ref, commit])).toEqual([
    ['shop', undefined, newest],
  ])
  expect(readdirSync(join(sandbox.gatehouse, 'marketplaces'))).toHaveLength(1)
  expect(sandbox.read(join(sandbox.home, known))).toBe(before)
})

it('passes over a skipped version, until the plugin is named and the update accepted', async () => {
  const sandbox = createSandbox()
  const folder = sandbox.write('tide', skillPlugin('tide'))
  await sandbox.json('plugin', 'install', folder)
  sandbox.write(folder, { 'plugin.json': { name: 'tide', version: '2.0.0' } })
  await sandbox.json('plugin', 'update', 'tide')
  await sandbox.json('plugin', 'update', 'tide', '--skip')
  expect((await sandbox.run('plugin', 'update', '--yes')).stdout).toContain('the one that you skipped')
  expect(await sandbox.json('plugin', 'update', 'tide', '--yes')).toMatchObject([{ version: '2.0.0' }])
})
