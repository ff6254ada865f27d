import { existsSync, readdirSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { type Files, under } from '../support/files.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, marketplace, skillPlugin } from '../support/plugins.ts'
import { repository } from '../support/sandbox.ts'

async function list(files: Files, folder = 'shop') {
  const sandbox = createSandbox()
  const host = await startHost(sandbox, { role: 'one-shot' })
  const added = await host.run('marketplaces.add', { source: sandbox.write(folder, files) })
  return { sandbox, added, listings: await host.run('marketplaces.listings', {}), ...host }
}

describe('the index', () => {
  const unlisted = under('plugins/unlisted', skillPlugin('unlisted'))

  it('is read first, and an empty one prevents a scan', async () => {
    expect((await list({ ...marketplace('shop', {}), ...unlisted })).listings).toEqual([])
  })

  it('gives way to a scan when it is missing', async () => {
    const { listings } = await list({ ...unlisted, 'default-skills/plan/SKILL.md': 'Plans.' })
    expect(listings).toMatchObject([
      { id: 'unlisted@shop' },
      { name: 'default-skills', installable: true, counts: { skills: 1 } },
    ])
  })

  it('gives way to a scan when it is broken, with its file and the cause, and is left untouched', async () => {
    const { sandbox, added, listings } = await list({
      ...unlisted,
      '.claude-plugin/marketplace.json': '{\n"name": }',
    })
    expect(added.problem?.message).toMatch(/\.claude-plugin\/marketplace\.json: invalid JSON at line 2/)
    expect([listings.length, sandbox.read('shop/.claude-plugin/marketplace.json')]).toEqual([
      1,
      '{\n"name": }',
    ])
  })

  it('lists every entry, and says why one cannot be installed', async () => {
    const entries = [
      null,
      { name: 'gone', source: './gone' },
      { name: 'npm', source: { source: 'npm', package: 'x' } },
      { name: 'good', source: './plugins/good' },
    ]
    const { listings } = await list(
      marketplace('shop', { good: skillPlugin('good'), broken: { 'plugin.json': '{"name": 5}' } }, entries),
    )
    expect(listings.map(({ problem }) => problem)).toEqual([
      undefined,
      ...[
        /broken\/plugin\.json: `name`/,
        /entry is invalid/,
        /gone is missing/,
        /kind `npm`/,
        /same name/,
      ].map((cause) => expect.stringMatching(cause)),
    ])
  })

  it('takes the forms that real catalogs use', async () => {
    const sha = 'b'.repeat(40)
    const plugins = [
      { name: 'bare', source: 'one' },
      { name: 'doubled', source: './plugins/one' },
      { name: 'local', source: { type: 'local', path: './plugins/one' } },
      {
        name: 'divided',
        source: './plugins/many',
        strict: false,
        skills: ['./skills/a'],
        lspServers: { go: { command: 'gopls' } },
      },
      { name: 'hosted', source: { source: 'github', repo: 'acme/tide', sha } },
      { name: 'moved-on', source: { source: 'github', repo: 'acme/reef', sha } },
    ]
    const components = { skills: [{ name: 'x' }] }
    const { listings } = await list({
      '.claude-plugin/marketplace.json': { name: 'shop', metadata: { pluginRoot: './plugins' }, plugins },
      '.grok-plugin/plugin-index.json': {
        version: 1,
        plugins: { hosted: { sha, components }, 'moved-on': { sha: 'c'.repeat(40), components } },
      },
      ...under('plugins', {
        ...under('one', skillPlugin('other-name')),
        'many/skills/a/SKILL.md': 'A',
        'many/skills/b/SKILL.md': 'B',
      }),
    })
    expect(
      listings.map(({ installable, counts, advertised }) => installable && (counts ?? advertised)?.skills),
    ).toEqual([1, 1, 1, 1, 1, undefined])
    expect(listings[3]?.counts?.lspServers).toBe(1)
    expect(listings[4]?.remote?.url).toBe('https://github.com/acme/tide.git')
  })
})

it('reads files as people save them like clean ones', async () => {
  const { files } = fullPlugin(createSandbox(), 'tide')
  const clean = marketplace('shop', {
    tide: { ...files, 'skills/问候/SKILL.md': '---\ndescription: Use when: 你好, привет\n---\n' },
  })
  const saved = Object.entries(clean).map(([path, content]) => {
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2)
    return [path, /\.(json|md)$/.test(path) ? `\uFEFF${text.replaceAll('\n', '\r\n')}` : text]
  })
  const [plain, awkward] = [await list(clean), await list(Object.fromEntries(saved), 'my 商店 (copy)')]
  expect(awkward.listings).toEqual(plain.listings)
  const [expected, actual] = await Promise.all(
    [plain, awkward].map(({ run }) => run('plugins.install', { plugin: 'tide' })),
  )
  expect(actual!.components).toEqual(expected!.components)
  expect(actual!.components.find(({ name }) => name === '问候')?.description).toBe('Use when: 你好, привет')
})

describe('limits', () => {
  const install = async (prepare: (write: (files: Files) => string) => unknown) => {
    const sandbox = createSandbox()
    prepare((files) => sandbox.write('tide', skillPlugin('tide', files)))
    return (await startHost(sandbox, { role: 'one-shot' })).run('plugins.install', {
      plugin: sandbox.path('tide'),
    })
  }
  const many = (count: number) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`data/${index}.txt`, '']))

  it('sit far above real plugins', async () => {
    expect(
      (await install((write) => write({ ...many(1500), 'big.txt': 'x'.repeat(25_000_000) }))).fileCount,
    ).toBe(1503)
  })

  it('refuse too many files, bytes, folders or entries', async () => {
    await expect(install((write) => write(many(20_001)))).rejects.toThrow(/20,000 files/)
    await expect(install((write) => truncateSync(join(write({ big: '' }), 'big'), 2 ** 33))).rejects.toThrow(
      /256 MiB/,
    )
    await expect(install((write) => write({ [`${'d/'.repeat(33)}f`]: '' }))).rejects.toThrow(/32 deep/)
    await expect(
      list(
        marketplace(
          'shop',
          {},
          Array.from({ length: 50_001 }, () => ({})),
        ),
      ),
    ).rejects.toThrow(/50,000 plugins/)
  })
})

const corpus = join(repository, '..', 'shared', 'corpus', 'marketplaces')

// The public catalogs are other people's work, and are not part of this repository.
it.runIf(existsSync(corpus))('lists all 683 entries of seven public catalogs', async () => {
  const { run } = await startHost(createSandbox(), { role: 'one-shot' })
  const folders = readdirSync(corpus, { withFileTypes: true }).filter((entry) => entry.isDirectory())
  for (const { name } of folders) await run('marketplaces.add', { source: join(corpus, name) })
  const listings = await run('marketplaces.listings', {})
  expect([folders.length, listings.length]).toEqual([7, 683])
  expect(listings.filter(({ installable, problem }) => installable === Boolean(problem))).toEqual([])
  expect(listings.filter(({ remote, installable }) => remote && !installable)).toEqual([])
})
