import { lstatSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { submoduleLocation } from '#main/marketplace/submodules.ts'
import { type Files, link, under } from '../support/files.ts'
import { addSubmodule, createRepository } from '../support/git.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'

const manifest = (name: string, more = {}) => ({ '.claude-plugin/plugin.json': { name, ...more } })
const names = ({ components }: any) => components.map(({ name }: any) => name)

async function shopWith(files: Files) {
  const sandbox = createSandbox()
  const shop = createRepository(sandbox.path('shop'), files)
  return { sandbox, shop, ...(await startHost(sandbox, { role: 'one-shot' })) }
}

describe('a submodule', () => {
  async function withSubmodule() {
    const world = await shopWith(marketplace('shop', { tide: manifest('tide') }))
    const module = createRepository(world.sandbox.path('module'), { 'pinned/SKILL.md': 'Pinned.' })
    addSubmodule(world.shop, 'plugins/tide/skills', module, '../module')
    module.commit({ 'later/SKILL.md': 'Later.' })
    return { ...world, module }
  }

  it('is installed at the commit that its repository records, from a marketplace or on its own', async () => {
    const { shop, run } = await withSubmodule()
    await run('marketplaces.add', { source: shop.url })
    for (const plugin of ['tide@shop', `${shop.url}#plugins/tide`]) {
      const status = await run('plugins.install', { plugin })
      expect([names(status), status.warnings]).toEqual([['pinned'], []])
    }
  })

  it('may be the whole plugin, and have submodules of its own', async () => {
    const { sandbox, shop, run } = await shopWith(marketplace('shop', { reef: {} }))
    const reef = createRepository(sandbox.path('reef'), manifest('reef'))
    addSubmodule(reef, 'skills', createRepository(sandbox.path('inner'), { 'inner/SKILL.md': 'Inner.' }))
    addSubmodule(shop, 'plugins/reef', reef)
    await run('marketplaces.add', { source: shop.url })
    for (const plugin of ['reef@shop', `${shop.url}#plugins/reef`])
      expect(names(await run('plugins.install', { plugin }))).toEqual(['inner'])
  })

  it('is announced while it cannot be fetched, and comes with the next update', async () => {
    const { shop, run, module } = await withSubmodule()
    renameSync(module.folder, `${module.folder}.away`)
    await run('marketplaces.add', { source: shop.url })
    const warnings = [expect.stringContaining('skills is a git submodule')]
    expect(await run('marketplaces.inspect', { plugin: 'tide' })).toMatchObject({ warnings })
    expect(await run('plugins.install', { plugin: 'tide' })).toMatchObject({ warnings })

    renameSync(`${module.folder}.away`, module.folder)
    const { update } = await run('plugins.checkUpdate', { plugin: 'tide' })
    const status = await run('plugins.acceptUpdate', { plugin: 'tide', digest: update!.digest })
    expect([names(status), status.warnings]).toEqual([['pinned'], []])
  })

  it('is found from the URL of its repository, and never on this computer for one on the network', () => {
    const urlOf = (parent: string, url: string) => submoduleLocation(parent, url, 'a'.repeat(40)).url
    expect(urlOf('https://git.invalid/acme/shop.git', '../x.git')).toBe('https://git.invalid/acme/x.git')
    expect(urlOf('git@git.invalid:acme/shop.git', '../x.git')).toBe('git@git.invalid:acme/x.git')
    expect(() => urlOf('https://git.invalid/shop', 'file:///srv/x')).toThrow(/from this computer/)
    expect(() => urlOf('https://git.invalid/shop', '--upload-pack=x')).toThrow(/not an https/)
  })
})

describe('a link out of a plugin', () => {
  it('is replaced by its content if that is in the marketplace, so that the digest covers it', async () => {
    const { shop, run } = await shopWith({
      ...marketplace('shop', { tide: { ...manifest('tide'), skills: link('../../skills') } }),
      'skills/shared/SKILL.md': 'Shared.',
      'skills/shared/notes.md': link('../../notes.md'),
      'notes.md': 'Old.',
    })
    await run('marketplaces.add', { source: shop.url })
    expect(await run('marketplaces.listings', {})).toMatchObject([{ counts: { skills: 1 } }])
    const { digest } = await run('marketplaces.inspect', { plugin: 'tide' })
    const status = await run('plugins.install', { plugin: 'tide', digest })
    expect([names(status), lstatSync(join(status.root, 'skills')).isDirectory()]).toEqual([['shared'], true])

    shop.commit({ 'notes.md': 'New.' })
    expect((await run('plugins.checkUpdate', { plugin: 'tide' })).update?.files).toEqual([
      { path: 'skills/shared/notes.md', change: 'modified' },
    ])
  })

  it.each([
    ['out of the marketplace', '../../../private', /leads outside/],
    ['out by way of another', '../../relay', /leads outside/],
    ["into the repository's own folder", '../../.git/config', /leads outside/],
    ['to a folder that holds it', '../..', /folder that holds it/],
  ])('is refused if it leads %s', async (_where, target, message) => {
    const { sandbox, shop, run } = await shopWith({
      ...marketplace('shop', { tide: skillPlugin('tide', { door: link(target) }) }),
      'relay/on': link('../../private'),
    })
    sandbox.write('private', { 'key.txt': 'Private.' })
    await run('marketplaces.add', { source: shop.folder })
    await expect(run('plugins.install', { plugin: 'tide' })).rejects.toThrow(message)
  })
})

it('installs what a plugin depends on from its own marketplace, and opens no gate for it', async () => {
  const { sandbox, shop, run, host } = await shopWith(
    marketplace('shop', {
      tide: manifest('tide', { dependencies: ['reef', 'gone', 'kelp@other'] }),
      reef: manifest('reef', { dependencies: [{ name: 'sand' }, 'tide'] }),
      sand: manifest('sand'),
    }),
  )
  const other = sandbox.write('.', under('other', marketplace('other', { kelp: manifest('kelp') })))
  for (const source of [shop.url, join(other, 'other')]) await run('marketplaces.add', { source })
  await run('plugins.install', { plugin: 'tide' })
  expect(host.workspace.status.plugins).toMatchObject(
    ['tide', 'reef', 'sand'].map((name) => ({ id: `${name}@shop`, enabled: false, trusted: false })),
  )
})
